// A scene's prediction, answered alone. A wrong choice gives its reason, and she may try again.
import { button } from "../parts/controls.js";
import { el, rich } from "../parts/dom.js";
import { attemptAt, keepAttempt } from "./progress.js";

/** @typedef {{choices: string[], reasons: string[], right: number}} Question see aeviz/ui/lecture/reading.py */

/**
 * @param {SceneContext} context @param {{predict: string, answer: string}} words @param {Question} question
 * @param {(verdict: HTMLElement, isRight: boolean) => void} onPick
 */
export function quiz({ page, scene }, { predict, answer }, { choices, reasons, right }, onPick) {
  const verdict = el("p", { class: "why", role: "status" });
  const picked = attemptAt(page, scene).picked.filter((choice) => choices.includes(choice));
  /** @param {number} last the choice whose reason is told */
  const show = (last) => {
    for (const [i, node] of options.entries()) {
      const mark = picked.includes(choices[i]) ? (i === right ? "right" : "wrong") : "";
      Object.assign(node, { className: mark });
      node.setAttribute("aria-pressed", String(i === last));
      node.firstElementChild?.replaceChildren({ right: "✓", wrong: "✗", "": String.fromCharCode(65 + i) }[mark]);
    }
    if (last < 0) return;
    const [lead, text] = last === right ? ["Right. ", answer] : ["Not so. ", reasons[last]];
    verdict.replaceChildren(el("span", {}, el("strong", {}, lead), ...rich(text)));
  };
  /** @param {number} i */
  const pick = (i) => {
    if (!picked.includes(choices[i]) && !picked.includes(choices[right])) picked.push(choices[i]);
    const isSolved = picked.includes(choices[right]);
    if (isSolved || !attemptAt(page, scene).isSolved) keepAttempt(page, scene, { picked, isSolved });
    show(i);
    onPick(verdict, i === right);
  };
  const options = choices.map((text, i) => button([el("b"), el("span", {}, ...rich(text))], () => pick(i)));
  show(choices.indexOf(picked.at(-1) ?? ""));
  const asked = el("p", { id: "asked" }, ...rich(predict));
  const group = el("div", { class: "options", role: "group", "aria-labelledby": "asked" }, ...options);
  return el("div", { class: "quiz" }, el("h2", {}, "Test yourself"), asked, group, verdict);
}
