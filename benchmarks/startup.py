"""From the command to the first picture, beside an empty Streamlit app's first words. The browser's cache is empty."""

import statistics
import time

from playwright.sync_api import Browser, sync_playwright

from benchmarks.servers import streamlit
from tests.browser.driving import launch

ROUNDS = 7
EMPTY = "import streamlit as st\nst.text('ready')"
WATCH = """() => new Promise((resolve) => {
  let painted;
  const put = CanvasRenderingContext2D.prototype.putImageData;
  CanvasRenderingContext2D.prototype.putImageData = function (...given) {
    put.apply(this, given);
    if (this.canvas.ariaLabel === "Decoded") painted = this.canvas;
  };
  const isUp = () => painted?.isConnected || document.querySelector("[data-testid=stText]");
  const look = () => (isUp() ? resolve() : requestAnimationFrame(look));
  look();
})"""


def seconds(browser: Browser, script: str | None) -> float:
    """One cold start."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.add_init_script(f"window.shown = ({WATCH})()")
        start = time.perf_counter()
        with streamlit(script) as url:
            page.goto(url, wait_until="commit")
            page.evaluate("window.shown")
            return time.perf_counter() - start


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = launch(playwright)
        rounds = [(seconds(browser, None), seconds(browser, EMPTY)) for _ in range(ROUNDS)]
    ours, empty = map(statistics.median, zip(*rounds, strict=True))
    print(f"aeviz {ours:.2f} s, empty app {empty:.2f} s: {ours / empty:.2f} times")
