"""The conventions of the autoencoders in `diffusers`: pixels in −1..1, and codes as a diffusion model is given them."""

from typing import Any

import torch
from torch import Tensor, nn

from aeviz.model.inputs import Ends
from aeviz.wrapping.copies import Network, owner_of

PIXEL_RANGE: Ends = (-1, 1)


def is_from_diffusers(module: object) -> bool:
    return any(kind.__module__.startswith("diffusers.models.autoencoders") for kind in type(module).__mro__)


class Scaled(nn.Module):
    """An autoencoder of `diffusers`, with z = scaling_factor · (its own code − shift) / latents_std.

    The shift is `shift_factor`, or `latents_mean` for each channel. log σ² is clamped as the model itself does.
    """

    shift: Tensor
    scale: Tensor

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, config = model, model.config
        self.takes_video = any(isinstance(layer, nn.Conv3d) for layer in model.encoder.modules())
        shift = torch.tensor(config.get("latents_mean") or config.get("shift_factor") or 0.0)
        scale = (config.get("scaling_factor") or 1.0) / torch.tensor(config.get("latents_std") or 1.0)
        for name, value in (("shift", shift), ("scale", scale)):
            self.register_buffer(name, value.float().reshape(-1, 1, 1), persistent=False)

    def encode(self, x: Tensor) -> dict[str, Tensor]:
        """μ and log σ², or z alone. To a model of videos, a picture is one frame."""
        found = self.model.encode(x[:, :, None] if self.takes_video else x, return_dict=False)[0]
        is_plain = isinstance(found, Tensor)
        parts = [self._picture(each) for each in ([found] if is_plain else [found.mean, found.logvar])]
        shift, scale = self.shift.to(x), self.scale.to(x)
        z = (parts[0] - shift) * scale
        return {"z": z} if is_plain else {"mu": z, "log_variance": parts[1] + 2 * scale.log()}

    def decode(self, z: Tensor) -> Tensor:
        z = z / self.scale.to(z) + self.shift.to(z)
        return self._picture(self.model.decode(z[:, :, None] if self.takes_video else z, return_dict=False)[0])

    def _picture(self, values: Tensor) -> Tensor:
        return values[:, :, 0] if self.takes_video else values


def with_conventions(encoder: Network, decoder: Network) -> tuple[Network, Network] | None:
    """The two behind `Scaled`, if they are the methods `encode` and `decode` of an autoencoder of `diffusers`."""
    model = owner_of(encoder)
    is_whole = is_from_diffusers(model) and hasattr(model, "config")
    if not is_whole or (encoder, decoder) != (getattr(model, "encode", None), getattr(model, "decode", None)):
        return None
    scaled = Scaled(model)
    return scaled.encode, scaled.decode
