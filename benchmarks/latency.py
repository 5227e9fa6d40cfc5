"""Input to pixels: the first slider of /traverse, beside a stock st.slider and st.image on the same model.

The clock starts at the key press's time stamp and stops after the frame that holds the new picture is painted.
"""

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.servers import streamlit
from tests.browser.driving import DESK, launch

PRESSES, WARM_UP = 200, 10
STOCK = """
import aeviz, streamlit as st, torch
model = st.cache_resource(aeviz.load)("digits-beta")
z = torch.zeros(1, model.latents)
z[0, 6] = st.slider("z", -3.0, 3.0, -3.0, 0.01)
st.image(model.decode(z)[0, 0].numpy(), width=288, output_format="PNG")
"""
STOPWATCH = """() => {
  window.times = [];
  let start = null;
  addEventListener("keydown", (event) => { start = event.timeStamp; }, true);
  const drawn = () => {
    if (start === null) return;
    const from = start, channel = new MessageChannel();
    start = null;
    channel.port1.onmessage = () => times.push(performance.now() - from);
    requestAnimationFrame(() => channel.port2.postMessage(null));
  };
  document.addEventListener("load", (event) => event.target.matches("img") && drawn(), true);
  const put = CanvasRenderingContext2D.prototype.putImageData;
  CanvasRenderingContext2D.prototype.putImageData = function (...given) {
    put.apply(this, given);
    if (this.canvas.ariaLabel === "Decoded") drawn();
  };
}"""


def milliseconds(page: Page, url: str, ready: str) -> np.ndarray:
    """The time that each of many key presses on the first slider takes to show."""
    page.goto(url)
    page.wait_for_selector(ready)
    page.get_by_role("slider", name="z").first.press("Home")
    page.wait_for_timeout(4000)
    page.evaluate(STOPWATCH)
    for done in range(WARM_UP + PRESSES):
        page.keyboard.press("ArrowRight")
        page.wait_for_function(f"times.length > {done}", polling=20)
        page.wait_for_timeout(100)
    return np.array(page.evaluate("times")[WARM_UP:])


if __name__ == "__main__":
    with sync_playwright() as playwright, streamlit() as ours, streamlit(STOCK) as stock:
        browser = launch(playwright)
        p95 = {}
        for name, url, ready in [("aeviz", f"{ours}/traverse", ".stage[aria-busy=false]"), ("st.slider", stock, "img")]:
            times = milliseconds(browser.new_page(viewport=DESK), url, ready)
            p95[name] = np.percentile(times, 95)
            print(f"{name}: p50 {np.median(times):.1f} ms, p95 {p95[name]:.1f} ms")
        print(f"p95 is {p95['st.slider'] / p95['aeviz']:.1f} times lower")
