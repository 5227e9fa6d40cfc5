// The keys of a lecture, and where each press of the clicker leads. A clicker sends PageDown and PageUp, or arrows.

/** @type {Record<string, number>} */
const STEPS = { PageDown: 1, PageUp: -1, ArrowRight: 1, ArrowLeft: -1, ArrowDown: 1, ArrowUp: -1 };
const TYPING = "textarea, [contenteditable], input:not([type=range], [type=radio], [type=file], [type=checkbox])";

/** @typedef {{isPresenting: boolean, present: (on: boolean) => void, step: (by: number) => void, reset: () => void, showMe: () => void, ask: () => void}} KeyActions */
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

/** @param {KeyboardEvent} event */
function onKey(event) {
  const path = /** @type {Element[]} */ (event.composedPath());
  if (!actions || event.ctrlKey || event.metaKey || event.altKey) return;
  const dialog = /** @type {HTMLDialogElement | undefined} */ (path.find((node) => node.localName === "dialog"));
  const key = event.key.toLowerCase();
  if (actions.isPresenting && event.key in STEPS && !event.shiftKey) {
    dialog?.close();
    actions.step(STEPS[event.key]);
  } else if (dialog) return;
  else if (key === "escape" && actions.isPresenting) actions.present(false);
  else if (path[0].matches(TYPING) || (path[0].matches("select") && !actions.isPresenting)) return;
  else if (key === "p") actions.present(!actions.isPresenting);
  else if (key === "a") actions.ask();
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
}
