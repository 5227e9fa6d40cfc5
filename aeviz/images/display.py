"""A summary with pictures, as HTML for a notebook."""

import base64
import html
import io
from collections.abc import Iterable

from PIL import Image
from torch import Tensor

from aeviz.recipes.kinds import IMAGES, Kind

SIDE = 56  # CSS pixels
TILE_STYLE = (
    f"display:inline-block;width:{SIDE}px;margin:0 4px 4px 0;vertical-align:top;"
    "font-size:11px;line-height:1.4;text-align:center;white-space:nowrap;overflow:hidden;text-overflow:ellipsis"
)


def _text(words: str) -> str:
    """Notebooks set what lies between two dollar signs as a formula, unless each is in an element of its own."""
    return html.escape(words).replace("$", "<span>$</span>")


def _picture(pixels: Tensor) -> str:
    image, file = Image.fromarray(pixels.permute(1, 2, 0).squeeze(2).numpy(force=True)), io.BytesIO()
    image.thumbnail((2 * SIDE, 2 * SIDE))
    image.save(file, "PNG")
    png, crisp = base64.b64encode(file.getvalue()).decode(), "image-rendering:pixelated" if image.width <= SIDE else ""
    return f'<img src="data:image/png;base64,{png}" alt="" width="{SIDE}" style="display:block;margin:0 0 2px;{crisp}">'


def _chart(values: Tensor, kind: Kind) -> str:
    """A curve, or bars for a table's row, over ±3 of each column's scale."""
    scaled = (values.cpu() - values.new_tensor(kind.centre, device="cpu")) / values.new_tensor(kind.scale, device="cpu")
    heights = enumerate((-scaled).nan_to_num().clamp(-3, 3).tolist())
    if kind.shares_scale:
        path = "M" + "L".join(f"{place + 0.5} {height:.2f}" for place, height in heights)
        style = 'fill="none" stroke="currentColor" vector-effect="non-scaling-stroke"'
    else:
        path, style = "".join(f"M{place} 0v{height:.2f}h.8V0z" for place, height in heights), 'fill="currentColor"'
    box = f'viewBox="0 -3 {len(values)} 6" width="{SIDE}" height="{SIDE // 2}" preserveAspectRatio="none"'
    return f'<svg {box} style="display:block;margin:0 0 2px"><path d="{path}" {style}/></svg>'


def tile(*examples: Tensor, caption: str = "", hint: str = "", kind: Kind = IMAGES) -> str:
    """Images (C, H, W) of uint8, or vectors of a kind that has its scaling, one above the other."""
    pictures = "".join(_chart(each, kind) if kind.columns else _picture(each) for each in examples)
    return f'<div title="{html.escape(hint)}" style="{TILE_STYLE}">{pictures}{_text(caption)}</div>'


def summary(title: str, facts: str, tiles: Iterable[str], notes: Iterable[str]) -> str:
    """A line, a row of `tile`s, and notes in small print."""
    small = "".join(f'<div style="font-size:12px;opacity:0.75">{_text(note)}</div>' for note in notes if note)
    line = f'<div style="margin-bottom:6px"><b>{_text(title)}</b>: {_text(facts)}</div>'
    return f"<div>{line}<div>{''.join(tiles)}</div>{small}</div>"
