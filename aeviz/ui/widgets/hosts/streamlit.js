// The entry of the Streamlit component; see aeviz/ui/hosts/streamlit/component.py.
import { recall, remember } from "../data/storage.js";
import { showSlide } from "../lecture/slide.js";

/** @typedef {{parentElement: ShadowRoot, data: Uint8Array, setTriggerValue: (name: string, value: string) => void}} Component */

/** @type {{component: Component, page: string, stopper: AbortController} | undefined} */
let shown;
/** @type {number | undefined} */
let asking;

const APP = new URL("../../../", import.meta.url).pathname;
const [ASK_AGAIN_MS, RELOAD_MS] = [2000, 30_000];

/** Streamlit drops a request made while it is disconnected, so ask until a new page is up. @param {string} page */
function go(page) {
  const ask = () => shown?.component.setTriggerValue("go", page);
  clearInterval(asking);
  asking = setInterval(ask, ASK_AGAIN_MS);
  ask();
}

/** Whether Streamlit's own theme is the dark one. @param {ShadowRoot} inside */
export const isDark = (inside) =>
  /^#[0-7]/.test(getComputedStyle(inside.host).getPropertyValue("--st-background-color").trim());

/** Streamlit reads its theme from this key when it loads, and offers no other way to set it. @param {boolean} dark */
function retheme(dark) {
  const [key, theme] = [`stActiveTheme-${location.pathname}-v2`, dark ? '"Dark"' : '"Light"'];
  localStorage.setItem(key, theme);
  if (recall("rethemed") === key + theme && performance.now() < RELOAD_MS) return; // it has just been tried
  remember("rethemed", key + theme);
  location.reload();
}

/** Streamlit may call this again for the same page. One that is already up stays as it is. @param {Component} component */
export function mount(component) {
  const { parentElement } = component;
  /** @type {import("../lecture/slide.js").PageData} */
  const data = JSON.parse(new TextDecoder().decode(component.data));
  if (shown?.component.parentElement === parentElement && shown.page === data.slide.page) {
    shown.component = component;
    return;
  }
  // Streamlit's link to its main content would lead to our menus, and lies in no landmark.
  document.querySelector("[data-testid=stSkipToContent]")?.setAttribute("style", "display: none");
  clearInterval(asking);
  shown?.stopper.abort();
  shown = { component, page: data.slide.page, stopper: new AbortController() };
  const host = {
    href: (/** @type {string} */ page) => APP + (page === data.outline[0].page ? "" : encodeURIComponent(page)),
    go,
    dark: isDark(parentElement),
    retheme,
    hasMain: true, // Streamlit's, and a page may have only one
  };
  showSlide(parentElement, parentElement, data, host, shown.stopper.signal);
}
