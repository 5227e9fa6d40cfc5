"""For a Streamlit script in `pages/`: the visitor's models, and the digit that the visitor has drawn.

model = kit.pick_model(can="digits")
st.image(kit.picture(model.reconstruct(kit.current_digit()[None])))
"""

import base64
from typing import TYPE_CHECKING

import streamlit as st
from starlette.requests import Request

from aeviz.constants import DIGIT_SIDE, FIRST_DIGIT
from aeviz.ui.hosts.streamlit.component import mount
from aeviz.ui.server import access, assets
from aeviz.ui.server.catalog import Item

if TYPE_CHECKING:
    from PIL import Image
    from torch import Tensor

    from aeviz.model.autoencoder import Autoencoder


def visit() -> Request:
    """The request with which this visitor opened the page, for `aeviz.ui.server.access`."""
    headers = [(name.lower().encode(), value.encode()) for name, value in st.context.headers.items()]
    return Request({"type": "http", "path": "/", "headers": headers})


def models(can: str | None = None) -> dict[str, Item]:
    """This visitor's models by name, each with its `.card`. `can` keeps those with one ability, such as "sample"."""
    found = access.visible(visit())
    return {name: item for name, item in found.items() if can is None or can in item.summary["can"]}


def pick_item(label: str = "Model", *, can: str | None = None, default: str | None = None) -> Item:
    """A list of models, and the one that is picked. It opens on what `aeviz.show` was given, else on `default`."""
    offered = models(can)
    if not offered:
        st.info("None of the models here fits this page.")
        st.stop()
    first = next(
        name for name in (*(each.name for each in access.featured(visit())), default, *offered) if name in offered
    )
    return offered[st.selectbox(label, list(offered), list(offered).index(str(first)))]


def pick_model(label: str = "Model", *, can: str = "run", default: str | None = None) -> "Autoencoder":
    """`pick_item`, loaded on the server's device. All visitors share the model: use it, and do not change it."""
    return pick_item(label, can=can, default=default).model()


def current_digit(*, pad: bool = True) -> "Tensor":
    """The digit (1, 28, 28) that follows the visitor from page to page, with a pad to change it unless `pad` is off."""
    import torch

    size, sent = DIGIT_SIDE**2, mount("pad", "aeviz-pad", {"pad": pad}, "pixels").get("pixels")
    pixels = base64.b64decode(sent) if isinstance(sent, str) else b""
    if len(pixels) != size:  # the browser has not answered yet
        pixels = assets.digits_file()[FIRST_DIGIT * size :][:size]
    return torch.frombuffer(bytearray(pixels), dtype=torch.uint8).view(1, DIGIT_SIDE, DIGIT_SIDE) / 255


def picture(images: "Tensor", across: int = 8, width: int = 900) -> "Image.Image":
    """One image (C, H, W), or a sheet of many (N, C, H, W), enlarged for `st.image`."""
    import torch
    from PIL import Image

    tiles = images.detach().cpu().reshape(-1, *images.shape[-3:]).clamp(0, 1)
    across = min(across, len(tiles))
    tiles = torch.nn.functional.pad(tiles, (0, 0, 0, 0, 0, 0, 0, -len(tiles) % across))
    sheet = tiles.unflatten(0, (-1, across)).permute(0, 3, 1, 4, 2).flatten(2, 3).flatten(0, 1).squeeze(2)
    small = Image.fromarray((255 * sheet).round().byte().numpy())
    zoom = max(1, min(width // small.width, 8))
    return small.resize((zoom * small.width, zoom * small.height), Image.Resampling.NEAREST)
