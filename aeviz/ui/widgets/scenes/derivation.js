// A derivation, a line at a time, each with the reason for the step.
import { formula } from "../lecture/formula.js";
import { button, buttons } from "../parts/controls.js";
import { div, el, rich } from "../parts/dom.js";

/** @param {SceneContext} context */
export default async function (context) {
  /** @type {{formula: string, reason: string}[]} */
  const lines = context.given.lines;
  const shown = context.settings.choice("line", 0, [...lines.keys()]);
  const formulas = lines.map((line) => formula(context.page, line.formula));
  const items = lines.map(({ reason }, i) => el("li", {}, formulas[i].node, el("p", {}, ...rich(reason))));
  const back = button("Line before", () => shown.set(shown.value - 1));
  const on = button("Next line", () => shown.set(shown.value + 1), { class: "primary" });
  await context.watch([shown], () => {
    for (const [i, item] of items.entries())
      item.className = i < shown.value ? "past" : i > shown.value ? "coming" : "";
    back.disabled = shown.value === 0;
    on.disabled = shown.value === lines.length - 1;
  });
  context.watchSlowly([], () => Promise.all(formulas.map(({ draw }) => draw())));
  const list = el("ol", { class: "lines", style: `--lines:${lines.length}` }, ...items);
  return [div("derivation", list, buttons(back, on))];
}
