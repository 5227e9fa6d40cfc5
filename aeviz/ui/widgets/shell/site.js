// The entry of a static site's page; see aeviz/ui/export.py.
import { showSlide } from "./slide.js";

/** @param {string} page */
const href = (page) => (page === "home" ? "index.html" : `${page}.html`);
const host = {
  href,
  go: (/** @type {string} */ page) => location.assign(href(page)),
  dark: matchMedia("(prefers-color-scheme: dark)").matches,
};
const data = JSON.parse(document.getElementById("page")?.textContent ?? "");
showSlide(document, document.body, data, host, new AbortController().signal);
