// The dialog that lists the keys, and turns the single-key shortcuts off.
import { keep, kept } from "../data/storage.js";
import { note } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { el } from "../parts/dom.js";

const SHORTCUTS = {
  P: "Presenter mode, on and off",
  S: "Show me. In presenter mode, also B and the full stop",
  R: "Reset the scene",
  A: "In a room, ask the class",
  C: "In a room, the class map, and back",
};
const ALWAYS =
  "Tab reaches every control and picture, and the arrows move it. On a pad, Space lowers and lifts the pen. " +
  "In presenter mode the arrows, PageDown and PageUp turn the scenes, and Esc leaves.";

export const shortcutsAreOn = () => kept("shortcuts") !== false;

export function openKeys() {
  const box = el("input", { type: "checkbox", checked: shortcutsAreOn() });
  box.addEventListener("change", () => keep("shortcuts", box.checked));
  const rows = Object.entries(SHORTCUTS).map(([key, does]) => el("li", {}, el("kbd", {}, key), does));
  const toggle = el("label", { class: "switch" }, box, "Single-key shortcuts");
  openDialog("Keys", toggle, el("ul", { class: "keys" }, ...rows), note(ALWAYS));
}
