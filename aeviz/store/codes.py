"""A model's codes as a table."""

import os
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
    header = [f"z{j + 1}" for j in range(model.latents)]
    rows: list[list[object]] = model.encode(data.pixels).tolist()
    if data.labels is not None:
        header.append("label")
        for row, label in zip(rows, data.labels.tolist(), strict=True):
            row.append("" if label < 0 else data.label_names[label] if data.label_names else label)
    if data.factors is not None:
        header += data.factor_names or [f"factor {k + 1}" for k in range(data.factors.shape[1])]
        for row, factors in zip(rows, data.factors.tolist(), strict=True):
            row.extend(factors)
    if data.files:
        header.append("file")
        for row, file in zip(rows, data.files, strict=True):
            row.append(file)
    write_table(out, [header, *rows])
