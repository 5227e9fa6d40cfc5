"""A model's stored test codes, seen flat. t-SNE takes seconds, so the shipped models' is stored, by their atlas."""

from pathlib import Path

from aeviz import paths
from aeviz.constants import MAP_POINTS
from aeviz.errors import AevizError

METHODS = ("pca", "tsne")


def stored_at(atlas_sha256: str) -> Path:
    """Rows of two little-endian float32. `python -m aeviz.ui.server.projections` writes those that are missing."""
    return paths.SHIPPED / "projections" / f"{atlas_sha256[:16]}.tsne"


def projected(atlas: bytes, method: str) -> bytes:
    """The first codes of an atlas in two dimensions."""
    import safetensors.torch

    from aeviz.analysis import projection

    if (codes := safetensors.torch.load(atlas).get("codes")) is None:
        raise AevizError("This model has too many latents for its codes to be stored.")
    rows = codes[:MAP_POINTS].float()
    return (projection.tsne(rows) if method == "tsne" else projection.pca(rows)).float().numpy().tobytes()


if __name__ == "__main__":
    from aeviz.files import write_file
    from aeviz.ui.lecture.course import load_course
    from aeviz.ui.server.catalog import items

    course = load_course()
    for item in items().values():
        place = stored_at(item.card.atlas_sha256)
        if item.is_shipped and "codes" in course.scenes_for(item.summary) and not place.exists():
            write_file(place, projected(item.file(item.card.atlas_sha256) or b"", "tsne"))
