// A derivation, a line at a time, each with the reason for the step.
import { button, buttons } from "../parts/controls.js";
import { el, rich } from "../parts/dom.js";
import { formula } from "../parts/formula.js";

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  /** @type {{formula: string, reason: string}[]} */
  const lines = lesson.given.lines;
  const shown = lesson.choice("line", 0, [...lines.keys()]);
  const formulas = lines.map((line) => formula(lesson.page, line.formula));
  const items = lines.map(({ reason }, i) => el("li", {}, formulas[i].node, el("p", {}, ...rich(reason))));
  const [back, on] = [-1, 1].map((by) =>
    button(by < 0 ? "Line before" : "Next line", () => shown.set(shown.value + by), { class: by > 0 && "primary" }),
  );
  await lesson.watch([shown], () => {
    for (const [i, item] of items.entries())
      item.className = i < shown.value ? "past" : i > shown.value ? "coming" : "";
    back.disabled = shown.value === 0;
    on.disabled = shown.value === lines.length - 1;
  });
  lesson.watchSlowly([], () => Promise.all(formulas.map(({ draw }) => draw())));
  return [
    el(
      "div",
      { class: "derivation" },
      el("ol", { class: "lines", style: `--lines:${lines.length}` }, ...items),
      buttons(back, on),
    ),
  ];
}
