// Text alternatives: what a canvas or chart shows now, and how to work it, for screen readers.
import { el } from "./dom.js";

/** @type {WeakMap<Element, {shown: string, how: string}>} */
const alternatives = new WeakMap();
const announcer = el("p", { class: "unseen", role: "status" });

/** @param {Element} node @param {{shown?: string, how?: string}} change */
function update(node, change) {
  const words = { shown: "", how: "", ...alternatives.get(node), ...change };
  alternatives.set(node, words);
  node.setAttribute("aria-description", `${words.shown} ${words.how}`.trim());
}

/** Says what it shows now. While the keyboard works it, each change is read out. @param {Element} node @param {string} shown */
export function describe(node, shown) {
  update(node, { shown });
  if (node.matches(":focus-visible")) announcer.textContent = shown;
}

/** Says how it is worked. @param {Element} node @param {string} how */
export function instruct(node, how) {
  update(node, { how });
  node.addEventListener("focus", () => node.closest("dialog, main, .aeviz")?.append(announcer));
}
