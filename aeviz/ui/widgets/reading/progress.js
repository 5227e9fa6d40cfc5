// How far the reader has come and what she has answered. Her browser keeps it, and it goes nowhere else.
import { keep, kept } from "../data/storage.js";
import { button, buttons, note } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { el } from "../parts/dom.js";

/** The choices that she has picked, in order, and whether one was right. @typedef {{picked: string[], isSolved: boolean}} Attempt */

/** @param {string} page @param {string} scene @returns {Attempt} */
export function attemptAt(page, scene) {
  const attempt = kept("answers")?.[`${page}/${scene}`];
  return Array.isArray(attempt?.picked) ? attempt : { picked: [], isSolved: false };
}

/** @param {string} page @param {string} scene @param {Attempt} attempt */
export const keepAttempt = (page, scene, attempt) =>
  keep("answers", { ...kept("answers"), [`${page}/${scene}`]: attempt });

/** @param {import("../lecture/presenting.js").Stop} stop */
export const keepPlace = (stop) => keep("place", stop);

/** Where she last was, if this course has that scene. @param {Topic[]} outline */
export function lastPlace(outline) {
  const stop = kept("place");
  const topic = outline.find(({ page }) => page === stop?.page);
  const scene = topic?.scenes.find(({ name }) => name === stop.scene);
  return topic && scene && { topic, scene };
}

/** "3 of 40 questions solved". @param {Topic[]} outline */
export function score(outline) {
  const attempts = outline.flatMap(({ page, scenes }) =>
    scenes.filter(({ asks }) => asks).map(({ name }) => attemptAt(page, name)),
  );
  return `${attempts.filter(({ isSolved }) => isSolved).length} of ${attempts.length} questions solved`;
}

/** @param {Attempt} attempt */
function markOf({ picked, isSolved }) {
  if (isSolved) return picked.length === 1 ? ["✓", "right at once"] : ["✓", `right after ${picked.length} tries`];
  return picked.length ? ["✗", "not yet right"] : ["", "not tried"];
}

/** Every question, as a way to its scene. @param {Topic[]} outline @param {(page: string, scene: string) => void} go @param {() => void} onForget */
export function openProgress(outline, go, onForget) {
  const rows = outline.flatMap(({ page, menu, scenes }) => {
    const ways = scenes.flatMap(({ name, tab, asks }) => {
      const [sign, meaning] = markOf(attemptAt(page, name));
      const [text, visit] = [
        `${sign} ${scenes.length > 1 ? tab : menu}`.trim(),
        () => [dialog.close(), go(page, name)],
      ];
      return asks ? button(text, visit, { "aria-label": `${text}: ${meaning}`, title: meaning }) : [];
    });
    return ways.length ? el("div", {}, el("dt", {}, menu), el("dd", {}, ...ways)) : [];
  });
  const forget = button("Forget my answers", () => {
    if (!confirm("Forget all your answers, and where you were?")) return;
    for (const key of ["answers", "place"]) keep(key, null);
    dialog.close();
    onForget();
  });
  const summary = note(`${score(outline)}. This browser keeps your answers, and sends them nowhere.`);
  const dialog = openDialog("Your progress", summary, el("dl", { class: "progress" }, ...rows), buttons(forget));
}
