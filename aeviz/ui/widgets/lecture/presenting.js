// The keys of a lecture, and where each press of the clicker leads. A clicker sends PageDown and PageUp, or arrows.
import { button } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { div } from "../parts/dom.js";
import { shortcutsAreOn } from "./keys.js";

/** @type {Record<string, number>} */
const STEPS = { PageDown: 1, PageUp: -1, ArrowRight: 1, ArrowLeft: -1, ArrowDown: 1, ArrowUp: -1 };
const TYPING = "textarea, [contenteditable], input:not([type=range], [type=radio], [type=file], [type=checkbox])";

/** @typedef {{isPresenting: boolean, present: (on: boolean) => void, step: (by: number) => void, reset: () => void, showMe: () => void, ask: () => void, toggleClassMap: () => void}} KeyActions */
/** A page with no scenes is one stop, and a derivation has one for each line. @typedef {{page: string, scene?: string, line: number}} Stop */

/** @param {Topic[]} outline @returns {Stop[]} */
export const stopsOf = (outline) =>
  outline.flatMap(({ page, scenes }) =>
    scenes.length
      ? scenes.flatMap(({ name, lines }) => Array.from({ length: lines }, (_, line) => ({ page, scene: name, line })))
      : { page, line: 0 },
  );

/** The page that has the keys. It keeps them until the next takes over, so that no press falls in between. @type {KeyActions | undefined} */
let actions;

/** A browser's own open list keeps the clicker's keys to itself, so a presenter gets a dialog. @param {Event} event */
function openList(event) {
  const [list] = event.composedPath();
  if (!actions?.isPresenting || !(list instanceof HTMLSelectElement) || list.disabled) return;
  event.preventDefault();
  const options = [...list.options].map((option) => {
    const pick = () => {
      dialog.close();
      option.selected = true;
      for (const kind of ["input", "change"]) list.dispatchEvent(new Event(kind, { bubbles: true }));
    };
    return button(option.text, pick, {
      "aria-pressed": String(option.selected),
      autofocus: option.selected,
      disabled: option.disabled,
    });
  });
  list.focus();
  const dialog = openDialog(list.getAttribute("aria-label") ?? "Choose", div("choices", ...options));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const path = /** @type {Element[]} */ (event.composedPath());
  if ([" ", "Enter", "F4"].includes(event.key) || (event.altKey && event.key === "ArrowDown")) return openList(event);
  if (!actions || event.ctrlKey || event.metaKey || event.altKey) return;
  const dialog = /** @type {HTMLDialogElement | undefined} */ (path.find((node) => node.localName === "dialog"));
  const key = event.key.toLowerCase();
  if (actions.isPresenting && event.key in STEPS && !event.shiftKey) {
    dialog?.close();
    actions.step(STEPS[event.key]);
  } else if (dialog) return;
  else if (key === "escape" && actions.isPresenting) actions.present(false);
  else if (path[0].matches(TYPING) || (path[0].matches("select") && !actions.isPresenting)) return;
  else if (!shortcutsAreOn()) return;
  else if (key === "p") actions.present(!actions.isPresenting);
  else if (key === "a") actions.ask();
  else if (key === "c") actions.toggleClassMap();
  else if (key === "r") actions.reset();
  else if (key === "s" || (actions.isPresenting && (key === "." || key === "b"))) actions.showMe();
  else return;
  event.preventDefault();
  event.stopPropagation();
}

/** @param {KeyActions} next */
export function followKeys(next) {
  actions = next;
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("mousedown", openList, { capture: true });
}
