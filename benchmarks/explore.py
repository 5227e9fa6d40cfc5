"""Explore at scale, without a GPU: a frame while panning, beside Plotly's scattergl, and the server's memory.

The images are MNIST's first 1,000, all its 70,000, and ten shifted copies of each. `vae-20` encodes them, and both
libraries draw its first two principal components, coloured by label, on 576×376 pixels. Chromium's frame rate is not
capped. One pointer move is sent per frame, and a frame lasts from one animation frame to the next. Give counts as
arguments to run only those beside 1,000, and `--all` to have the memory include the rankings and t-SNE.
"""

import contextlib
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import psutil
import torch
from playwright.sync_api import Browser, Page, sync_playwright

import aeviz
from aeviz.analysis.projection import pca
from aeviz.datasets import Dataset
from aeviz.store.checkpoints import describe
from aeviz.ui.features.models.entry import LiveModel
from aeviz.ui.hosts.streamlit.launch import launch
from tests.browser.driving import DESK, canvas, find_browser, open_with
from tests.support import HOST_COOKIE, free_port, serving

COUNTS, ZOOM = (1_000, 70_000, 700_000), 6
SECONDS = 4.25  # of a pan, which also has at least 8 frames
UNCAPPED = ["--disable-frame-rate-limit", "--disable-gpu-vsync", "--enable-unsafe-swiftshader"]
PAN = """async (target, seconds) => {
  const box = target.getBoundingClientRect(), times = [], [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const isOurs = target.localName === "canvas";
  const move = (clientX, clientY) => {
    const about = { clientX, clientY, pointerId: 1, buttons: 1, bubbles: true };
    if (isOurs) target.dispatchEvent(new PointerEvent("pointermove", about));
    else document.dispatchEvent(new MouseEvent("mousemove", about));
  };
  const drawn = isOurs ? target : document.querySelector(".gl-canvas-context"), pixel = new Uint8Array(4);
  const gl = !isOurs && drawn.getContext("webgl");
  // Reading a pixel back waits until the frame is really drawn. It is taken from a copy, to leave the canvas as it is.
  const probe = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const finish = () => gl ? gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel)
    : (probe.drawImage(drawn, 0, 0, 1, 1, 0, 0, 1, 1), probe.getImageData(0, 0, 1, 1));
  let [bare, isBare] = [0, false];
  const { drawImage } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.drawImage = function (image, left, top, width, height, ...rest) {
    const covers = left <= 0 && top <= 0 && left + width >= drawn.width && top + height >= drawn.height;
    if (image instanceof ImageBitmap) isBare = !covers;
    drawImage.call(this, image, left, top, width, height, ...rest);
  };
  const start = performance.now();
  for (let i = 1, last = start; i <= 11 || last - start < 1000 * seconds; i++) {
    const angle = (2 * Math.PI * (last - start)) / 2000; // a figure of eight in 2 s, at up to 1,000 pixels a second
    move(x + 200 * Math.sin(angle) + i % 2, y + 120 * Math.sin(2 * angle));
    await new Promise(requestAnimationFrame);
    finish();
    times.push(-last + (last = performance.now()));
    bare += isBare;
  }
  return [times.slice(3), bare];
}"""


def digits(count: int) -> Dataset:
    """Past MNIST's own, each further copy is moved by up to 2 pixels."""
    own = aeviz.load_dataset("mnist", "all")[:count]
    assert own.labels is not None
    pixels = torch.empty(count, *own.shape, dtype=torch.uint8)
    for i, part in enumerate(pixels.split(len(own))):
        part.copy_(own.pixels[: len(part)].roll(((i + 1) % 3 - 1, (i + 4) // 3 - 1), (2, 3)))
    return Dataset("digits", pixels, own.labels[torch.arange(count) % len(own)], label_names=own.label_names)


def serve(count: int, port: int) -> None:
    """`aeviz.show`, but for the other pages it measures the model on a few images only."""
    model, data = aeviz.load("vae-20", "cpu"), digits(count)
    card, preview_codes = describe(model, data[:1000])
    launch(port=port, browser=False, shown=[LiveModel("shown", card, model, preview_codes, data, [])])


@contextlib.contextmanager
def shown(count: int) -> Iterator[tuple[str, list[list[int]]]]:
    """The address of the app on so many digits, and readings of its memory and then of each worker's."""
    with tempfile.TemporaryDirectory() as home:
        port, memory, is_over = free_port(), list[list[int]](), threading.Event()
        with serving([sys.executable, "-m", "benchmarks.explore", "serve", count, port], port, Path(home)) as url:
            server = next(each for each in psutil.Process().children() if str(port) in each.cmdline())

            def watch() -> None:
                while not is_over.wait(0.1):
                    with contextlib.suppress(psutil.Error):
                        memory.append([each.memory_info().rss for each in [server, *server.children()]])

            threading.Thread(target=watch, daemon=True).start()
            yield url, memory
            is_over.set()


def pan(page: Page, selector: str) -> tuple[float, str]:
    """The p95 of a frame, and a line about it."""
    target = page.locator(selector).first
    target.hover()
    page.mouse.down()
    before = page.screenshot(clip=target.bounding_box())
    times, bare = target.evaluate(PAN, SECONDS)
    assert page.screenshot(clip=target.bounding_box()) != before, "the map did not move"
    page.mouse.up()
    p95 = float(np.percentile(times, 95))
    return p95, f"p95 {p95:.1f} ms, median {np.median(times):.1f} ms, {len(times)} frames, {bare} with a bare edge"


def ours(browser: Browser, count: int) -> dict[str, tuple[float, str]]:
    """The whole map, and close up among thumbnails."""
    found = {}
    with shown(count) as (url, memory):
        page, start = browser.new_page(viewport=DESK), time.monotonic()  # type: ignore[arg-type]
        page.context.add_cookies([{"name": HOST_COOKIE[0], "value": HOST_COOKIE[1], "url": url}])
        page.set_default_timeout(600_000)
        for name, zoom in {"points": 1, "thumbnails": ZOOM}.items():
            open_with(page, url, "explore", layout="pca", view=[0.5, 0.5, zoom])
            if zoom == 1:
                print(f"{count:,}: surveyed and drawn after {time.monotonic() - start:.1f} s")
            assert f"{count:,} images" in canvas(page, "Map").locator("xpath=../..").inner_text()
            page.wait_for_timeout(500)
            found[name] = pan(page, 'canvas[aria-label="Map"]')
        if "--all" in sys.argv:
            open_with(page, url, "explore", scene="ranked")
            page.locator(".status").wait_for(state="hidden", timeout=3_600_000)
            print(f"{count:,}: ranked and embedded after {time.monotonic() - start:.0f} s")
        page.close()
    alone, whole = ((max(map(of, memory)) - count * 784) / 1e6 for of in (lambda sizes: sizes[0], sum))
    print(f"{count:,}: the server's peak memory is its pixels and {alone:.0f} MB; with its workers, {whole:.0f} MB")
    return found


def plotly(browser: Browser, count: int) -> tuple[float, str]:
    """One trace, without hover labels, which is its fastest."""
    data = digits(count)
    assert data.labels is not None
    x, y = pca(aeviz.load("vae-20", "cpu").encode(data.pixels)).T.numpy()
    marker = {"color": data.labels.numpy(), "size": 6 if count <= 1000 else 2 if count <= 70_000 else 1}
    figure = go.Figure(go.Scattergl(x=x, y=y, mode="markers", marker=marker, hoverinfo="skip"))
    figure.update_layout(width=576, height=376, margin=dict.fromkeys("lrtb", 0), dragmode="pan", hovermode=False)
    page = browser.new_page(viewport=DESK)  # type: ignore[arg-type]
    page.set_default_timeout(600_000)
    page.set_content(figure.to_html(config={"plotGlPixelRatio": 1}))
    page.wait_for_selector(".gl-canvas-context")
    page.wait_for_timeout(500)
    found = pan(page, ".nsewdrag")
    page.close()
    return found


if __name__ == "__main__" and sys.argv[1:2] == ["serve"]:
    serve(int(sys.argv[2]), int(sys.argv[3]))
elif __name__ == "__main__":
    with sync_playwright() as playwright:
        flags = [*UNCAPPED, "--disable-background-networking", "--disable-component-update", "--disable-sync"]
        chromium, first = playwright.chromium.launch(executable_path=find_browser(), args=flags), dict[str, float]()
        for points in dict.fromkeys([COUNTS[0], *([int(each) for each in sys.argv[1:] if each.isdecimal()] or COUNTS)]):
            for what, (slowest, line) in (ours(chromium, points) | {"scattergl": plotly(chromium, points)}).items():
                print(
                    f"{points:,}, {what}: {line}; {slowest / first.setdefault(what, slowest):.2f} times 1,000's",
                    flush=True,
                )
