// What depends on the language model being at hand.
import { field, note } from "../parts/controls.js";
import { el } from "../parts/dom.js";

const MAX_TYPED = 400; // letters

/** A field for the user's own text, or else a note on how to get one. The cell is set on Enter. @param {SceneContext} context @param {import("./dictionary.js").Dictionary} dictionary @param {string} label @param {string} placeholder */
export function ownText(context, dictionary, label, placeholder) {
  /** @param {unknown} value */
  const valid = (value) => dictionary.isLive && typeof value === "string" && value.length <= MAX_TYPED;
  const cell = context.settings.cell("typed", "", valid);
  if (!dictionary.isLive) {
    const how = dictionary.summary.name ? "pip install transformers" : "aeviz words MODEL TEXT";
    const node = note("To type your own, run ");
    node.append(el("code", {}, how));
    return { cell, node };
  }
  const input = el("input", { type: "text", placeholder, maxlength: MAX_TYPED, enterkeyhint: "go" });
  input.addEventListener("change", () => cell.set(input.value.trim()));
  cell.follow(() => (input.value = cell.value));
  return { cell, node: Object.assign(field(label, input), { className: "field typed" }) };
}

/** Says whether what is shown was recorded. @param {import("./dictionary.js").Dictionary} dictionary */
export function originNote(dictionary) {
  const node = note("", { role: "status", class: "note origin" });
  /** @param {"Recorded" | "Live" | "Running…"} state */
  const show = (state) => node.replaceChildren(el("b", {}, state), ` ${dictionary.origin}`);
  node.title = `The dictionary was trained on ${dictionary.recording.text}`;
  show("Recorded");
  return { node, show };
}
