"""`aeviz report`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from aeviz import paths
from aeviz.cli.data import read_for, read_part
from aeviz.cli.options import Data, Device, LabelColumn, Model, PixelRange, Size, data_changes
from aeviz.cli.terminal import bar
from aeviz.errors import AevizError
from aeviz.store.cards import find_model, read_card
from aeviz.store.names import load_names


def report(
    model: Model,
    data: Data = None,
    out: Annotated[Path, typer.Option(metavar="FILE")] = Path("report.html"),
    normal: Annotated[
        str | None, typer.Option(metavar="PATH", help="Measure oddness against these, and not the data themselves.")
    ] = None,
    false_alarms: Annotated[float, typer.Option(help="The fraction of normal rows to flag.")] = 0.01,
    device: Device = "auto",
    label_column: LabelColumn = None,
    pixel_range: PixelRange = None,
    size: Size = None,
) -> None:
    """Write one HTML file that opens offline: the map, what each latent changes, and the oddest rows."""
    from aeviz.experiments import report as reporting
    from aeviz.store.checkpoints import load

    folder, read = find_model(model), partial(read_part, split="all")
    if (card := read_card(folder)).recipe.network == "own":
        in_python = f'aeviz.report(aeviz.load("{model}", networks=(encoder, decoder)), "{out}", data)'
        raise AevizError(f"The networks of {model} are your own code, so report on it in Python: {in_python}")
    loaded, names = load(folder, device), load_names(card, paths.home(), folder).latents
    shown = read_for(loaded, data_changes(data, label_column, pixel_range, size), read)
    usual = None if normal is None else read_for(loaded, data_changes(normal, None, pixel_range, size), read)
    with bar(desc="Scoring", unit=shown.kind.noun, delay=0.5, leave=False) as progress:
        holds = reporting.report(
            loaded, out, shown, normal=usual, false_alarms=false_alarms, names=names, on_progress=progress.update
        )
    print(f"Wrote {out}. {holds}")
