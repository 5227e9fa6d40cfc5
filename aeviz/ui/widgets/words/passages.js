// Passages, a line each, with the word that excites the unit in one column. The text only ever goes in as text.
import { el } from "../parts/dom.js";

/** @typedef {import("./dictionary.js").Dictionary} Dictionary */
/** @typedef {import("./dictionary.js").Place} Place */

/** @param {"span" | "b" | "mark"} tag @param {string} token @param {number} strength from 0 to 1 */
export function lit(tag, token, strength) {
  const [, space, word] = token.match(/^(\s*)(.*)$/s) ?? [];
  return [space, el(tag, { class: "lit-word", style: `--strength:${strength.toFixed(2)}` }, word)];
}

/** With `isBlind`, only the one word is lit, and alike in every passage. @param {Dictionary} dictionary @param {Place} place */
export function passage(dictionary, [position, percent, digits], isBlind = false) {
  const { before, context, tokens, isWhole } = dictionary.recording;
  const [start, length] = isWhole ? [0, tokens.length] : [position - (position % context), context];
  const sides = [el("span", { class: "before" }), el("span", { class: "after" })];
  for (const [i, digit] of [...digits].entries()) {
    const at = position - before + i;
    if (at < start || at >= start + length) continue; // the next passage may be from elsewhere
    const token = dictionary.tokenAt(at);
    if (i === before) sides[1].append(...lit("mark", token, isBlind ? 0.7 : percent / 100));
    else sides[Number(i > before)].append(...(isBlind || digit === "0" ? [token] : lit("span", token, +digit / 12)));
  }
  return el("span", { class: "passage" }, el("span", { class: "cut" }, sides[0]), sides[1]);
}

/** @param {Dictionary} dictionary @param {Place[]} places */
export const passageList = (dictionary, places) =>
  el(
    "ul",
    { class: "passages" },
    ...places.map((place) => el("li", {}, passage(dictionary, place), el("span", { class: "value" }, `${place[1]}%`))),
  );
