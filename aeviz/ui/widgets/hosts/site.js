// The entry of a light page, in the app or the static site; see aeviz/ui/lecture/static_page.py.
import { digit, digitPixels } from "../data/digit.js";
import { fileOf } from "../lecture/links.js";
import { nameOf, showSlide } from "../lecture/slide.js";

/** @type {import("../lecture/slide.js").PageData} */
const data = JSON.parse(document.getElementById("page")?.textContent ?? "");
const query = new URLSearchParams(location.search);

// ?embed leaves out the way to other pages, and ?embed=SCENE also that to other scenes.
const alone = data.slide.scenes.filter((scene) => nameOf(scene) === query.get("embed"));
if (alone.length) data.slide.scenes = alone;

/** A page with no scenes is a Streamlit script, one folder up. @param {string} page */
const href = (page) =>
  data.outline.some((topic) => topic.page === page && !topic.scenes.length)
    ? `../${encodeURIComponent(page)}`
    : fileOf(page, data.outline);
const host = {
  href,
  go: (/** @type {string} */ page) => location.assign(href(page)),
  dark: matchMedia("(prefers-color-scheme: dark)").matches,
  isEmbedded: query.has("embed"),
  /** For `scene.js`, if that has framed this page. @param {import("../lecture/context.js").SceneContext} context */
  onScene(context) {
    const detail = { context, digit, pixels: () => digitPixels(digit.value) };
    frameElement?.dispatchEvent(new CustomEvent("scene", { detail }));
  },
};
showSlide(document, document.body, data, host, new AbortController().signal);
addEventListener("pageshow", (event) => event.persisted && location.reload()); // it was kept as it was leaving
