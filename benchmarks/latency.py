"""Input to pixels: every scene's main control, at full speed and with the CPU throttled, and a stock st.slider.

The clock starts at the input's time stamp and stops after the frame that holds the scene's main picture is painted.
Name scenes as arguments to run only those beside Home.
"""

import sys

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from aeviz.ui.lecture.course import load_course
from benchmarks.servers import streamlit
from tests.browser.driving import launch, visit

WARM_UP, THROTTLE = 4, 4
BRIEF, LONG = (30, 50), (200, 100)  # inputs, and the milliseconds between them
PAD = "Draw a digit"
# For each scene: the slider or canvas to move, and the start of its main picture's name.
SCENES = {
    "map": (PAD, "Decoded"),
    "causes": ("rotation", "10,000 pixels"),
    "blend": ("Blend", "Blend of codes"),
    "count": ("Turn", "Each 3 as"),
    "reconstruct": (PAD, "Autoencoder: output"),
    "denoise": ("Noise level", "Denoising AE"),
    "sparsity": (PAD, "Output"),
    "topk": (PAD, "Their sum"),
    "sampling": (PAD, "Decoded"),
    "holes": ("VAE", "VAE, at the probe"),
    "samples": ("Spread", "20 latents"),
    "codes": ("Blend", "Between the two"),
    "estimate": ("Samples", "Where the samples"),
    "gap": ("The true posterior", "The true posterior"),
    "gradient": (PAD, "Decoded"),
    "reparameterize": ("σ₁", "The same ε"),
    "curves": ("Images seen", "The lower bound"),
    "sorting": ("Images seen", "The codes of"),
    "manifold": ("Every tile", "At the probe"),
    "traverse": ("z", "Decoded"),
    "latents": ("Drag one latent", "Disentangled, right"),
    "match": ("z", "Yours"),
    "factors": ("fur", "Drawn from"),
    "admitted": ("Training", "Each row"),
    "rotate": ("Angle", "The codes"),
    "style": (PAD, "Every class"),
    "tighter": ("Samples k", "The bound for"),
}
STOCK = """
import aeviz, streamlit as st, torch
model = st.cache_resource(aeviz.load)("digits-style")
z = torch.zeros(1, model.latents)
z[0, 0] = st.slider("z", -3.0, 3.0, 0.0, 0.01)
st.image(model.decode(z, labels=3)[0, 0].numpy(), width=288, output_format="PNG")
"""
STOPWATCH = """(picture) => {
  window.times = [];
  let start = null;
  for (const kind of ["keydown", "pointermove"]) addEventListener(kind, (event) => { start = event.timeStamp; }, true);
  const drawn = () => {
    if (start === null) return;
    const from = start, channel = new MessageChannel();
    start = null;
    channel.port1.onmessage = () => times.push(performance.now() - from);
    requestAnimationFrame(() => channel.port2.postMessage(null));
  };
  document.addEventListener("load", (event) => event.target.matches("img") && drawn(), true);
  const paints = [[CanvasRenderingContext2D, "putImageData"], [CanvasRenderingContext2D, "drawImage"]];
  for (const [{ prototype }, name] of [...paints, [Element, "replaceChildren"]]) {
    const original = prototype[name];
    prototype[name] = function (...given) {
      original.apply(this, given);
      if ((this.canvas ?? this).ariaLabel?.startsWith(picture)) drawn();
    };
  }
}"""


def milliseconds(page: Page, control: str, picture: str, pace: tuple[int, int] = BRIEF) -> np.ndarray:
    """The time that each of many steps of a slider, or of the pointer on a canvas, takes to show."""
    sliders = page.locator(f':is(input, [role=slider])[aria-label^="{control}"]')
    is_canvas = not sliders.count()
    target = (page.locator(f'canvas[aria-label^="{control}"]') if is_canvas else sliders).first
    box = target.bounding_box()
    assert box
    if is_canvas:
        target.hover()
        page.mouse.down()
    else:
        target.press("Home" if target.get_attribute("dir") == "rtl" else "End")  # the right-hand end
    page.wait_for_timeout(500)
    page.evaluate(STOPWATCH, picture)
    for done in range(WARM_UP + pace[0]):
        if is_canvas:
            x, y = 0.5 + 0.3 * np.array([np.cos(done / 4), np.sin(done / 7)])
            page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        else:
            page.keyboard.press("ArrowRight" if done // 8 % 2 else "ArrowLeft")
        page.wait_for_function(f"times.length > {done}", polling=30)
        page.wait_for_timeout(pace[1])
    page.mouse.up()
    return np.array(page.evaluate("times")[WARM_UP:])


def p95_of_scene(browser: Browser, url: str, scene: str) -> list[float]:
    """At full speed, then throttled."""
    slides = load_course().slides.values()
    slide, tab = next((slide, each.tab) for slide in slides for each in slide.scenes if each.key == scene)
    page, found = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce"), []
    visit(page, f"{url}/{slide.page.replace('home', '')}", tab if len(slide.scenes) > 1 else None)
    for rate in (1, THROTTLE):
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": rate})
        found.append(float(np.percentile(milliseconds(page, *SCENES[scene]), 95)))
    page.close()
    return found


if __name__ == "__main__":
    with sync_playwright() as playwright, streamlit() as ours, streamlit(STOCK) as stock:
        browser = launch(playwright)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(stock)
        page.wait_for_selector("[data-testid=stImage] img")
        page.get_by_role("slider").wait_for(state="attached")
        baseline = np.percentile(milliseconds(page, "z", "", LONG), 95)
        visit(page, f"{ours}/traverse")
        page.wait_for_timeout(5000)  # the server imports torch meanwhile
        traverse = np.percentile(milliseconds(page, *SCENES["traverse"], LONG), 95)
        page.close()
        print(f"p95: st.slider {baseline:.1f} ms, Traverse {traverse:.1f} ms: {baseline / traverse:.1f} times lower")
        p95: dict[str, list[float]] = {}
        for scene in dict.fromkeys(["map", *(sys.argv[1:] or SCENES)]):
            p95[scene] = full, slow = p95_of_scene(browser, ours, scene)
            ratios = f"{full / p95['map'][0]:.1f} and {slow / p95['map'][1]:.1f} times Home's"
            print(f"{scene}: p95 {full:.1f} ms, throttled {slow:.1f} ms; {ratios}", flush=True)
