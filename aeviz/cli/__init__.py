"""The `aeviz` command. Each command imports what it needs when it runs, so that none waits for another's libraries."""

import sys

import typer

from aeviz.cli import models, output, training
from aeviz.errors import AevizError

app = typer.Typer(
    help="See what an autoencoder has learned.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("app")(output.app)
app.command("list")(models.list_)
app.command()(training.train)
app.command()(models.evaluate)
app.command()(models.codes)
app.command()(training.sweep)
app.command()(output.figure)
app.command()(output.export)
app.command()(training.study)


def main() -> None:
    """Run the command line. A user's mistake gives one plain line and exit status 1."""
    try:
        app()
    except AevizError as error:
        sys.exit(f"aeviz: {' '.join(str(error).split())}")
