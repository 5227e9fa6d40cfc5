"""An autoencoder of `diffusers` as a model with a spatial code: what `aeviz.load("hf:…")` gives."""

import contextlib
import re
from pathlib import PurePath

import safetensors
import torch
from torch import Tensor, nn

from aeviz.datasets.base import spread_rows
from aeviz.datasets.builtin.photos import SIDE, photos
from aeviz.errors import AevizError, first_line
from aeviz.model.spatial import SpatialAutoencoder
from aeviz.model.tiles import Tiling
from aeviz.recipes.schema import Recipe, Wrapping
from aeviz.wrapping import hub
from aeviz.wrapping.diffusers_models import Scaled

PROBE_SIDE = 64
# Attention and group normalization see a whole tile, so no margin makes tiles exact: they are faded into each other.
TILE_PIXELS, MARGIN_PIXELS, BLEND_PIXELS = 512, 16, 48
TEST_CROPS = 4


class Front(nn.Module):
    """Pixels in 0..1 -> all channels of μ and then of log σ², or z."""

    def __init__(self, scaled: Scaled) -> None:
        super().__init__()
        self.scaled = scaled

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat(list(self.scaled.encode(2 * x - 1).values()), 1)


class Back(Front):
    """z -> pixels, about 0..1."""

    def forward(self, z: Tensor) -> Tensor:
        return (self.scaled.decode(z) + 1) / 2


class Pretrained(SpatialAutoencoder):
    """`source` is the name that `aeviz.load` took."""

    def __init__(self, source: str, scaled: Scaled) -> None:
        channels = scaled.model.config.get("in_channels") or 3
        try:
            with torch.no_grad():
                code = list(scaled.encode(torch.zeros(1, channels, PROBE_SIDE, PROBE_SIDE)).values())
                cell = PROBE_SIDE // code[0].shape[3]
                drawn = scaled.decode(code[0][..., :2, :2])
                if drawn.shape != (1, channels, 2 * cell, 2 * cell):
                    raise ValueError("it draws at another size than it reads")
        except Exception as error:  # models of sound, or that need a mask or a time, fail in any way
            kind = type(scaled.model).__name__
            raise AevizError(f"This {kind} does not encode and decode a picture alone: {first_line(error)}") from error
        recipe = Recipe(
            name=re.sub(r"[^\w.+=-]|^\W", "_", PurePath(source.removesuffix("/vae")).name.removeprefix("hf:"))[:100],
            data="",
            examples=0,
            network="own",
            wrapping=Wrapping(),
            hidden=(),
            latents=code[0].shape[1],
            bottleneck="gaussian" if len(code) == 2 else "plain",
            likelihood="squared",
        )
        tiling = Tiling(cell, *(max(1, pixels // cell) for pixels in (MARGIN_PIXELS, BLEND_PIXELS, TILE_PIXELS)))
        super().__init__(recipe, (channels, SIDE, SIDE), (Front(scaled), Back(scaled)), tiling)
        self.source, self.scaling.is_linear = source, True
        with contextlib.suppress(AevizError):  # without scikit-image, it is measured only on data that are given
            crops = photos("test")
            self.test_data = crops[spread_rows(len(crops), TEST_CROPS)] if channels == 3 else None

    def weights(self) -> dict[str, Tensor]:
        return self.encoder.state_dict()  # which holds the whole model

    def stored_weights(self) -> dict[str, Tensor]:
        raise AevizError(f'This model is stored already, as diffusers stores it. aeviz.load("{self.source}") opens it.')


def load_pretrained(source: str, on_progress: hub.OnProgress | None = None) -> Pretrained:
    """The model "hf:OWNER/MODEL" or "hf:FOLDER", on the CPU, downloaded if need be."""
    folder = hub.model_folder(source.removeprefix("hf:"), on_progress)
    kind = hub.autoencoder_class(folder)
    try:
        model, report = kind.from_pretrained(
            folder, use_safetensors=True, local_files_only=True, low_cpu_mem_usage=False, output_loading_info=True
        )
    except (OSError, ValueError, RuntimeError, TypeError, safetensors.SafetensorError) as error:
        raise AevizError(f"The files of {source} are damaged, or do not fit each other: {first_line(error)}") from error
    if missing := report["missing_keys"]:
        raise AevizError(f"The weights of {source} lack {len(missing):,} tensors, such as {min(missing)}.")
    return Pretrained(source, Scaled(model.float().eval().requires_grad_(False))).eval()
