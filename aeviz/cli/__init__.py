"""The `aeviz` command. Each command imports what it needs when it runs, so that startup is quick."""

import atexit
import gc
import os
import re
import sys
import warnings

import typer

from aeviz.cli import data, doctor, lab, library, models, output, report, training, words
from aeviz.cli.terminal import print_any_letter
from aeviz.errors import AevizError
from aeviz.recipes.schema import Reading

app = typer.Typer(
    help="See what an autoencoder has learned.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
MODEL_COMMANDS = (models.list_, data.data, training.train, training.sweep, words.words)
SCORING_COMMANDS = (models.evaluate, models.codes, models.audit, models.screen)
OUTPUT_COMMANDS = (report.report, output.figure, output.export, output.preview, lab.lab)
LIBRARY_COMMANDS = (library.rename, library.remove, library.restore, library.download, library.import_)
for command in (output.app, *MODEL_COMMANDS, *SCORING_COMMANDS, *OUTPUT_COMMANDS, *LIBRARY_COMMANDS, doctor.doctor):
    app.command(command.__name__.removesuffix("_"))(command)


def _one_line(message: object) -> str:
    """A message on one line, followed by the flag for each reading option that it names."""
    text = " ".join(str(message).split())
    flags = [f"--{name.replace('_', '-')}" for name in Reading.model_fields if re.search(rf"\b{name}=", text)]
    return text + (f" On the command line that is {' and '.join(flags)}." if flags else "")


def main() -> None:
    """Run the command line. A user's mistake gives one plain line and exit status 1."""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {_one_line(message)}\n"
    print_any_letter()
    if "OMP_WAIT_POLICY" not in os.environ:
        # On Linux, PyTorch's idle threads spin for milliseconds. Beside one busy program that makes training crawl.
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    atexit.register(gc.freeze)  # or Python would end by searching all of PyTorch for garbage, for half a second
    try:
        app()
    except AevizError as error:
        sys.exit(f"aeviz: {_one_line(error)}")
