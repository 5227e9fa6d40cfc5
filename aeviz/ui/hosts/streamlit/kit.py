"""What `aeviz.ui.kit` offers."""

import base64
import json
from typing import TYPE_CHECKING, Any

import streamlit as st

from aeviz.constants import DIGIT_SIDE, FIRST_DIGIT
from aeviz.errors import AevizError
from aeviz.ui.features.models.catalog import visible_now
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.features.pages import assets
from aeviz.ui.hosts.streamlit.component import mount
from aeviz.ui.hosts.streamlit.running import current_visit, running_app

if TYPE_CHECKING:
    from PIL import Image
    from torch import Tensor

    from aeviz.model.autoencoder import Autoencoder


def models(can: str | None = None) -> dict[str, ModelEntry]:
    """This visitor's models by name, each with its `.card`. `can` keeps those with one ability, such as "sample"."""
    found = visible_now(current_visit())
    return {name: entry for name, entry in found.items() if can is None or can in entry.summary["can"]}


def pick_item(label: str = "Model", *, can: str | None = None, default: str | None = None) -> ModelEntry:
    """A list of models, and the one that is picked. It opens on what `aeviz.show` was given, else on `default`."""
    offered = models(can)
    if not offered:
        st.info("None of the models here fits this page.")
        st.stop()
    names = list(offered)
    is_default_first = default in offered and not offered[names[0]].live  # a model on show is first in the list
    return offered[st.selectbox(label, names, names.index(str(default)) if is_default_first else 0)]


def pick_model(label: str = "Model", *, can: str = "run", default: str | None = None) -> "Autoencoder":
    """`pick_item`, loaded on the server's device. All visitors share the model: use it, and do not change it."""
    return pick_item(label, can=can, default=default).model()


def _digit(sent: object) -> "Tensor":
    """From the base64 that the browser sent. Until it has, the digit that pages open with."""
    import torch

    size = DIGIT_SIDE**2
    pixels = base64.b64decode(sent) if isinstance(sent, str) else b""
    if len(pixels) != size:
        pixels = assets.digits_file()[FIRST_DIGIT * size :][:size]
    return torch.frombuffer(bytearray(pixels), dtype=torch.uint8).view(1, DIGIT_SIDE, DIGIT_SIDE) / 255


def current_digit(*, pad: bool = True) -> "Tensor":
    """The digit (1, 28, 28) that follows the visitor from page to page, with a pad to change it unless `pad` is off."""
    return _digit(mount("pad", "aeviz-pad", {"pad": pad}, "pixels").get("pixels"))


def scene(name: str, *, key: str = "", **settings: Any) -> dict[str, Any]:
    """Show a scene, named "SCENE" or "PAGE/SCENE", and return its settings, with the pad's `digit` (1, 28, 28).

    `settings` set its controls, at first and whenever their values change. Until the browser has answered, only they
    and `digit` are returned. To show one scene twice, give each a `key`.
    """
    running_app().course().scene_slide(name)  # a misspelt name is an error of the script, with the nearest names
    settings = json.loads(json.dumps(settings, default=lambda array: array.tolist()))
    data = {"name": name, "key": key, "settings": settings}
    sent = mount("scene", f"aeviz-scene-{name}-{key}".replace("_", "-"), data, "report").get("report")
    report = json.loads(sent or "{}")
    state = report.get("state", settings)
    for setting, value in report.get("refused", {}).items():
        if setting in settings and settings[setting] == value:
            problem = f"cannot be {value!r}" if setting in state else f"is not one of {', '.join(state)}"
            raise AevizError(f"In the scene {name}, the setting {setting} {problem}.")
    return {**state, "digit": _digit(report.get("pixels"))}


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
