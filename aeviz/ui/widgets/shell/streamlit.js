// The entry of the Streamlit component; see aeviz/ui/component.py.
import { showSlide } from "./slide.js";

/** @typedef {{parentElement: ShadowRoot, data: Uint8Array, setTriggerValue: (name: string, value: string) => void}} Component */

/** @type {{component: Component, page: string, stopper: AbortController} | undefined} */
let shown;

/** Streamlit calls this again whenever it reruns or reconnects. A page that is already up stays as it is. @param {Component} component */
export function mount(component) {
  const { parentElement } = component;
  /** @type {import("./slide.js").PageData} */
  const data = JSON.parse(new TextDecoder().decode(component.data));
  if (shown?.component.parentElement === parentElement && shown.page === data.slide.page) {
    shown.component = component;
    return;
  }
  shown?.stopper.abort();
  shown = { component, page: data.slide.page, stopper: new AbortController() };
  const background = getComputedStyle(parentElement.host).getPropertyValue("--st-background-color").trim();
  const host = {
    href: (/** @type {string} */ page) => (page === "home" ? "/" : `/${page}`),
    go: (/** @type {string} */ page) => shown?.component.setTriggerValue("go", page),
    dark: /^#[0-7]/.test(background),
  };
  showSlide(parentElement, parentElement, data, host, shown.stopper.signal);
}
