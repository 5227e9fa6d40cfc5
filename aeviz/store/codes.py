"""A model's codes as a table."""

import os
from collections.abc import Sequence
from pathlib import Path

from aeviz.datasets import Data
from aeviz.model.autoencoder import Autoencoder
from aeviz.store.checkpoints import held_out
from aeviz.store.overwriting import require_not_input
from aeviz.store.spreadsheets import write_table


def export_codes(model: Autoencoder, path: str | os.PathLike[str], data: Data | None = None) -> None:
    """Write a CSV with a row for each image, by default the test images: its code, label, true factors and file."""
    out, data = Path(path).expanduser(), held_out(model, data)
    require_not_input(out, model.recipe.data, data.origin.source if data.origin else "")
    codes = model.encode(data.values).flatten(1).T.tolist()
    columns: list[tuple[str, Sequence[object]]] = [(f"z{j}", column) for j, column in enumerate(codes, 1)]
    if data.labels is not None:
        columns.append(("label", data.label_texts()))
    if data.factors is not None:
        names = data.factor_names or [f"factor {k + 1}" for k in range(data.factors.shape[1])]
        columns += zip(names, data.factors.T.tolist(), strict=True)
    if data.files:
        columns.append(("file", data.files))
    write_table(out, zip(*([name, *values] for name, values in columns), strict=True))
