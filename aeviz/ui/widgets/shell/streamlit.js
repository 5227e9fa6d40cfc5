// The entry of the Streamlit component; see aeviz/ui/component.py.
import { showSlide } from "./slide.js";

/** @typedef {{parentElement: ShadowRoot, data: Uint8Array, setTriggerValue: (name: string, value: string) => void}} Component */

/** @type {{component: Component, page: string, stopper: AbortController} | undefined} */
let shown;
/** @type {number | undefined} */
let asking;

const ASK_AGAIN_MS = 2000;

/** Streamlit drops a request made while it is disconnected, so ask until a new page is up. @param {string} page */
function go(page) {
  const ask = () => shown?.component.setTriggerValue("go", page);
  clearInterval(asking);
  asking = setInterval(ask, ASK_AGAIN_MS);
  ask();
}

/** Streamlit may call this again for the same page. One that is already up stays as it is. @param {Component} component */
export function mount(component) {
  const { parentElement } = component;
  /** @type {import("./slide.js").PageData} */
  const data = JSON.parse(new TextDecoder().decode(component.data));
  if (shown?.component.parentElement === parentElement && shown.page === data.slide.page) {
    shown.component = component;
    return;
  }
  clearInterval(asking);
  shown?.stopper.abort();
  shown = { component, page: data.slide.page, stopper: new AbortController() };
  const background = getComputedStyle(parentElement.host).getPropertyValue("--st-background-color").trim();
  const host = {
    href: (/** @type {string} */ page) => (page === "home" ? "/" : `/${page}`),
    go,
    dark: /^#[0-7]/.test(background),
  };
  showSlide(parentElement, parentElement, data, host, shown.stopper.signal);
}
