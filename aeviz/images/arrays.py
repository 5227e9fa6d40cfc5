"""An array or tensor of pixels as a picture."""

import numpy as np
import torch
from PIL import Image

from aeviz.errors import AevizError


def picture_of(array: np.ndarray | torch.Tensor) -> Image.Image:
    """From (H, W), (H, W, C) or (C, H, W). Other values than 0..1 or 0..255, such as −1..1, are scaled to fit."""
    if isinstance(array, torch.Tensor):
        array = array.detach().cpu()
        array = (array.float() if array.is_floating_point() else array).numpy()
    if array.dtype.kind not in "buif":
        raise AevizError(f"A picture is an array of real numbers, not of {array.dtype}.")
    values = array[0] if array.ndim == 4 and len(array) == 1 else array
    if values.ndim == 3 and values.shape[2] > 4:
        values = np.moveaxis(values, 0, 2)
    if values.ndim not in (2, 3) or not values.size or np.atleast_3d(values).shape[2] > 4:
        shapes = "(H, W), (H, W, C) or (C, H, W), with up to 4 channels"
        raise AevizError(f"One picture has the shape {shapes}; this array has {array.shape}.")
    low, high = min(0.0, float(values.min())), float(values.max())
    if not np.isfinite([low, high]).all():
        raise AevizError("The picture has pixels that are NaN or infinite.")
    if values.dtype != np.uint8 or high < 128:
        values = ((values.astype(np.float32) - low) * (255 / (high - low or 1))).round().astype(np.uint8)
    return Image.fromarray(values[..., 0] if values.shape[2:] == (1,) else values)
