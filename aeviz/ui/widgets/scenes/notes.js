// A course's page of Markdown. aeviz/ui/lecture/notes.py has made the HTML, in which the author's own tags are text.
import { el, symbolOf } from "../parts/dom.js";

/** @param {SceneContext} context */
export default function (context) {
  const notes = el("article", { class: "prose", tabindex: 0, "aria-label": "Notes" });
  notes.innerHTML = context.given.html;
  for (const group of notes.querySelectorAll("g[data-symbol]")) {
    symbolOf(group.getAttribute("data-symbol") ?? "", /** @type {SVGElement} */ (group));
  }
  return [notes];
}
