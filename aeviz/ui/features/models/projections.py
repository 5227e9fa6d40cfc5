"""A model's preview codes in two dimensions. t-SNE takes seconds, so that of the shipped models is stored."""

from pathlib import Path

from aeviz import paths
from aeviz.constants import MAP_POINTS
from aeviz.errors import AevizError
from aeviz.store.cards import Card

METHODS = ("pca", "tsne")


def shipped_tsne(card: Card) -> Path:
    """Where it is, if it is stored: rows of two little-endian float32. `scripts/projections.py` writes them."""
    return paths.SHIPPED / "projections" / f"{card.atlas_sha256[:16]}.tsne"


def projected(preview_codes: bytes, method: str) -> bytes:
    """The first codes of the file, by one of the `METHODS`."""
    import safetensors.torch

    from aeviz.analysis import projection

    if (codes := safetensors.torch.load(preview_codes).get("codes")) is None:
        raise AevizError("This model has too many latents for its codes to be stored.")
    rows = codes[:MAP_POINTS].float()
    return (projection.tsne(rows) if method == "tsne" else projection.pca(rows)).float().numpy().tobytes()
