"""What one student asks of the server for each thing that she does. A real browser shows it first."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from playwright.sync_api import Page, Request, sync_playwright

import aeviz
from benchmarks.clients import Browser, Fetch
from tests.browser.driving import PHONE, launch, settle, upload, visit
from tests.support import encoded, photo_of_seven

CONV, LATENTS, STEPS, GRID_ROWS = "conv", 32, 3, 70
MODELS = "/aeviz/api/models"


@dataclass
class Seen:
    """What a browser asked for. Times are those of one on this machine, for work that a student's own device does."""

    home: list[Fetch]
    photo: Fetch
    shrinking: float
    integrating: float


def large_photo() -> bytes:
    """A 7 on ruled paper at 12 megapixels, with a sensor's grain."""
    smooth = np.asarray(photo_of_seven(ruled=True).resize((4000, 3000), Image.Resampling.BICUBIC))
    grain = np.random.default_rng(0).normal(0, 3, (3000, 4000, 1))
    return encoded(Image.fromarray((smooth + grain).clip(0, 255).astype(np.uint8)), "JPEG", quality=92)


def _integrating(page: Page, url: str) -> float:
    """The median time from a press to the drawn posterior, when the server says that it is busy."""
    visit(page, f"{url}/aeviz/elbo.html", "Close the gap")
    page.route("**/posterior?*", lambda route: route.fulfill(status=503, json={"error": "busy"}))
    another = page.get_by_role("button", name="Another", exact=True)
    return float(np.median([another.evaluate(TIME_A_PRESS) for _ in range(9)]))


# In the page, since Playwright's own waits look only every half second.
TIME_A_PRESS = """async (button) => {
  const [start, stage] = [performance.now(), button.closest(".stage")];
  button.click();
  do await new Promise(requestAnimationFrame);
  while (stage.getAttribute("aria-busy") === "true");
  return (performance.now() - start) / 1000;
}"""


def watch(url: str) -> Seen:
    """Open the page that the QR code leads to, and upload a photo."""
    fetches: list[Fetch] = []

    def keep(request: Request) -> None:
        if request.url.startswith(url) and "/api/" not in request.url:
            fetches.append(Fetch(urlsplit(request.url).path))

    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport=PHONE, reduced_motion="reduce")
        page.on("request", keep)
        visit(page, f"{url}/aeviz/")
        page.wait_for_load_state("networkidle")
        home = list(dict.fromkeys(fetches))
        visit(page, f"{url}/aeviz/reconstruct.html")
        page.evaluate(WATCH_UPLOADS)
        upload(page, "photo.jpg", large_photo())
        path, took, body = page.wait_for_function("window.uploaded").json_value()
        settle(page)
        photo = Fetch(urlsplit(path).path, bytes(body))
        return Seen(home, photo, took / 1000, _integrating(page, url))


WATCH_UPLOADS = """() => {
  const original = fetch;
  let start;
  for (const root of [document, ...[...document.querySelectorAll("*")].flatMap((node) => node.shadowRoot ?? [])])
    root.addEventListener("change", () => (start = performance.now()), true);
  window.fetch = async (address, options) => {
    if (options?.body instanceof Blob) {
      const [took, small] = [performance.now() - start, options.body.slice(0, 1e6)];
      window.uploaded = [String(address), took, [...new Uint8Array(await small.arrayBuffer())]];
    }
    return original(address, options);
  };
}"""

# A student's part returns the seconds that her own device adds. What she asks for after her wait goes into `later`.
Later = list["asyncio.Task[None]"]
Burst = Callable[[Browser, Seen, int, Later], Awaitable[float]]


async def home(browser: Browser, seen: Seen, _student: int, _later: Later) -> float:
    """With an empty cache, until she has every file of the page."""
    page, *rest = seen.home
    await browser.fetch(page)
    await browser.fetch_all(rest)
    return 0


async def photo(browser: Browser, seen: Seen, _student: int, _later: Later) -> float:
    """From choosing the file to having its digit."""
    await browser.fetch(seen.photo)
    return seen.shrinking


DIGITS = (aeviz.load_dataset("mnist", "test")[:5000].images > 0.5).float().numpy()


async def posterior(browser: Browser, seen: Seen, student: int, _later: Later) -> float:
    """Of a digit that is hers alone. If the server is busy, her browser integrates it."""
    status = await browser.once(Fetch(f"{MODELS}/vae-2/posterior?soon", DIGITS[student % len(DIGITS)].tobytes()))
    if status not in (200, 503):
        raise RuntimeError(f"posterior: status {status}")
    return seen.integrating if status == 503 else 0


async def posterior_by_server(browser: Browser, _seen: Seen, student: int, _later: Later) -> float:
    """As for a model that no browser can run."""
    await browser.fetch(Fetch(f"{MODELS}/vae-2/posterior", DIGITS[student % len(DIGITS)].tobytes()))
    return 0


async def tsne(browser: Browser, _seen: Seen, _student: int, _later: Later) -> float:
    """Of the model that the scene opens with."""
    await browser.fetch(Fetch(f"{MODELS}/vae-20/projections/tsne"))
    return 0


def codes(rows: int, seed: int) -> Fetch:
    """A request for pictures from the convolutional model."""
    return Fetch(
        f"{MODELS}/{CONV}/decoder", np.random.default_rng(seed).standard_normal((rows, LATENTS), "f4").tobytes()
    )


async def slider(browser: Browser, _seen: Seen, student: int, later: Later) -> float:
    """Three steps with the whole grid in view, until the last step's picture. The grid follows."""

    async def grid() -> None:
        await asyncio.sleep(0.15)
        for rows in (64, GRID_ROWS - 64):
            await browser.fetch(codes(rows, student))

    for step in range(STEPS):
        await browser.fetch(codes(1, STEPS * student + step))
    later.append(asyncio.create_task(grid()))
    return 0


BURSTS: dict[str, Burst] = {
    "home": home,
    "photo": photo,
    "posterior": posterior,
    "posterior-by-server": posterior_by_server,
    "tsne": tsne,
    "slider": slider,
}
