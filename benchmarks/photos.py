"""Models with a spatial code: quality beside bicubic shrinking, time to decode, memory, and the brush.

python -m benchmarks.photos [--model NAME] [--side PIXELS] [--brush] [PHOTO...]
Without photos it takes the four that the shipped model never saw. --side shrinks the middle square of each first.
"""

import argparse
import math
import statistics
import tempfile
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

import aeviz
from aeviz.datasets.builtin.photos import HELD_OUT, photograph
from aeviz.model.memory import peak_bytes
from aeviz.model.spatial import SpatialAutoencoder
from benchmarks.training import seconds_of

ROUNDS, MEMORY_SIDES = 3, (512, 2048)
# From each move of the pointer until the canvas holds the picture. A move crosses a cell, as a quick hand does.
BRUSH = """async (canvas) => {
  const [box, times] = [canvas.getBoundingClientRect(), []];
  const { putImageData } = CanvasRenderingContext2D.prototype;
  let drawn;
  canvas.getContext("2d").putImageData = function (...given) { putImageData.apply(this, given); drawn?.(); };
  for (let i = 0; i < 160; i++) {
    const [turn, radius] = [i / 10, 0.42 - i / 1000];
    const at = [0.5 + radius * Math.cos(turn), 0.5 + radius * Math.sin(turn)];
    const [start, done] = [performance.now(), new Promise((resolve) => (drawn = resolve))];
    const place = { clientX: box.left + at[0] * box.width, clientY: box.top + at[1] * box.height, pointerId: 1 };
    canvas.dispatchEvent(new PointerEvent("pointermove", place));
    await done;
    times.push(performance.now() - start);
    await new Promise(requestAnimationFrame);
  }
  return times;
}"""


def as_batch(picture: Image.Image) -> Tensor:
    return torch.from_numpy(np.array(picture)).permute(2, 0, 1)[None] / 255


def psnr(a: Tensor, b: Tensor) -> float:
    return -10 * math.log10(float((a - b).square().mean()))


def against_bicubic(model: aeviz.Autoencoder, picture: Image.Image) -> tuple[float, float]:
    """The PSNR of the model, and of shrinking the picture to as many numbers as its code has."""
    x, scale = as_batch(picture), math.sqrt(model.recipe.latents / 3) / model.cell
    small = picture.resize((round(scale * picture.width), round(scale * picture.height)), Image.Resampling.BICUBIC)
    return psnr(x, model.reconstruct(x)), psnr(x, as_batch(small.resize(picture.size, Image.Resampling.BICUBIC)))


def decode_time(model: SpatialAutoencoder, side: int) -> None:
    """For a model of diffusers, in turns with its own `decode` on a copy that it loaded itself."""
    z = torch.randn(1, model.recipe.latents, side // model.cell, side // model.cell, device=model.device)
    works = {"aeviz": lambda: model.decode(z)}
    if source := getattr(model, "source", None):
        from aeviz.wrapping import hub

        folder = hub.model_folder(source.removeprefix("hf:"))
        theirs = hub.autoencoder_class(folder).from_pretrained(folder, low_cpu_mem_usage=False).to(model.device)
        works["diffusers"] = torch.no_grad()(lambda: theirs.decode(z).sample)
    rounds = [[seconds_of(work, model.device) for work in works.values()] for _ in range(ROUNDS)]
    for name, times in zip(works, zip(*rounds, strict=True), strict=True):
        print(f"Decoding {side}×{side}, {name}: {statistics.median(times):.3f} s", flush=True)


def memory(model: SpatialAutoencoder) -> None:
    """The most that tensors hold at once in a round trip, without the weights. Only their sizes are computed."""
    model.to("meta")
    for side in MEMORY_SIDES:
        x = torch.empty(1, 3, side, side, device="meta")
        peak = peak_bytes(lambda x=x: model.reconstruct(x))  # type: ignore[misc]
        print(f"A round trip at {side}×{side}: {peak / 2**20:.0f} MiB, of which {x.nbytes / 2**20:.0f} are the result")


def brush() -> None:
    from playwright.sync_api import sync_playwright

    from tests.browser.driving import DESK, canvas, launch, light, visit
    from tests.support import app_server

    with tempfile.TemporaryDirectory() as home, app_server(Path(home)) as url, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport=DESK)
        visit(page, light(url, "photos"), "Paint")
        canvas(page, "The picture").hover(position={"x": 350, "y": 190})
        page.mouse.down()
        times = canvas(page, "The picture").evaluate(BRUSH)
    print(f"The brush: a median of {statistics.median(times):.1f} ms, and {np.percentile(times, 95):.1f} for 95%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="*", type=Path)
    parser.add_argument("--model", default="photos")
    parser.add_argument("--side", type=int)
    parser.add_argument("--brush", action="store_true", help="time the brush in a browser instead")
    given = parser.parse_args()
    if given.brush:
        return brush()
    model, leads = aeviz.load(given.model), []
    assert isinstance(model, SpatialAutoencoder)
    pictures = {path.name: Image.open(path).convert("RGB") for path in given.photos}
    for name, picture in (pictures or {name: photograph(file) for name, file in HELD_OUT.items()}).items():
        ours, bicubic = against_bicubic(model, ImageOps.fit(picture, (given.side,) * 2) if given.side else picture)
        leads.append(ours - bicubic)
        print(f"{name}: {ours:.2f} dB; bicubic {bicubic:.2f}", flush=True)
    print(f"On average {statistics.mean(leads):.2f} dB above bicubic")
    decode_time(model, given.side or 256)
    return memory(model)


if __name__ == "__main__":
    main()
