// The keys of a lecture. A clicker sends PageDown and PageUp, or arrows.

/** @type {Record<string, number>} */
const STEPS = { PageDown: 1, PageUp: -1, ArrowRight: 1, ArrowLeft: -1, ArrowDown: 1, ArrowUp: -1 };
const TYPING = "select, textarea, input:not([type=range], [type=radio], [type=file])";

/**
 * @param {HTMLElement} root @param {AbortSignal} signal
 * @param {{isOn: () => boolean, turn: (on: boolean) => void, step: (by: number) => void, reset: () => void}} talk
 */
export function followKeys(root, signal, talk) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const target = /** @type {Element} */ (event.composedPath()[0]);
    if (event.ctrlKey || event.metaKey || event.altKey || root.querySelector("dialog")) return;
    const paging = talk.isOn() && event.key.startsWith("Page");
    if (target.matches(TYPING) && !paging) return;
    const key = event.key.toLowerCase();
    if (key === "p" || (key === "escape" && talk.isOn())) talk.turn(!talk.isOn());
    else if (key === "r") talk.reset();
    else if (paging || (talk.isOn() && event.key in STEPS && !target.matches("input, [role=application]")))
      talk.step(STEPS[event.key]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("keydown", onKey, { capture: true, signal });

  // A control that the mouse has just used would keep the arrows from the clicker.
  const letGo = () => {
    const focused = /** @type {HTMLElement | null} */ (root.querySelector(":focus"));
    if (talk.isOn() && focused && !focused.matches(TYPING) && !focused.closest("dialog")) focused.blur();
  };
  root.addEventListener("pointerup", () => setTimeout(letGo), { signal });
}
