// A derivation, a line at a time, each with the reason for the step. Other scenes call it to put a picture beside it.
import { formula } from "../lecture/formula.js";
import { button, buttons, sentence } from "../parts/controls.js";
import { div, el, rich } from "../parts/dom.js";

/**
 * Makes a picture that follows the line. `say` puts a sentence with its live numbers under the formula.
 * @typedef {(line: import("../data/cells.js").Cell<number>, say: (text: string) => void) => Promise<HTMLElement[]>} Illustration
 */

/** Of each of two charts, one above the other. @type {[Size, Size]} */
export const HALF_PICTURE = [
  [27, 23.5],
  [11, 8.5],
];

/** @param {SceneContext} context @param {Illustration} [illustrate] */
export default async function derivation(context, illustrate) {
  /** @type {{formula: string, reason: string}[]} */
  const lines = context.given.lines;
  const shown = context.settings.choice("line", 0, [...lines.keys()]);
  const formulas = lines.map((line) => formula(context.page, line.formula));
  const items = lines.map(({ reason }, i) => el("li", {}, formulas[i].node, el("p", {}, ...rich(reason))));
  const back = button("Line before", () => shown.set(shown.value - 1));
  const on = button("Next line", () => shown.set(shown.value + 1), { class: "primary" });
  const [place, told] = [el("span", { class: "value" }), sentence()];
  await context.watch([shown], () => {
    for (const [i, item] of items.entries()) {
      item.className = i < shown.value ? "past" : i > shown.value ? "coming" : "";
    }
    place.textContent = `Line ${shown.value + 1} of ${lines.length}`;
    back.disabled = shown.value === 0;
    on.disabled = shown.value === lines.length - 1;
  });
  context.watchSlowly([], () => Promise.all(formulas.map(({ draw }) => draw())));
  const picture = illustrate && div("illustration", ...(await illustrate(shown, told.say)));
  const list = el("ol", { class: "lines", "aria-live": "polite" }, ...items);
  return [div("derivation", list, picture && told.node, buttons(place, back, on)), picture];
}
