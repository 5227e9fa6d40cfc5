// Finding features by a word.
import { range } from "../maths/arrays.js";
import { field } from "../parts/controls.js";
import { el } from "../parts/dom.js";
import { folded } from "./dictionary.js";

/** @typedef {import("./dictionary.js").Dictionary} Dictionary */

const SHORTEST_PIECE = 3; // letters

/** The text's word for a query: itself, or the commonest that begins with it, or its longest first piece. @param {string[]} words @param {string} query */
function wordFor(words, query) {
  const pieces = words.filter((word) => word.length >= SHORTEST_PIECE && query.startsWith(word));
  const longest = pieces.sort((a, b) => b.length - a.length)[0];
  return words.includes(query) ? query : (words.find((word) => word.startsWith(query)) ?? longest);
}

/**
 * The features that are named by a word, that it excites most, or that fire for it on average: best first, each with
 * a strength from 0 to 1. @param {Dictionary} dictionary @param {string} text
 */
export function search(dictionary, text) {
  const { vocabulary, found, features, tokens } = dictionary.recording;
  const [query, words] = [folded(text), vocabulary.map(folded)];
  const word = query && wordFor(words, query);
  /** @type {Map<number, number>} */
  const scores = new Map();
  /** @param {number} feature @param {number} score */
  const add = (feature, score) => scores.set(feature, (scores.get(feature) ?? 0) + score);
  for (const feature of query ? range(dictionary.size) : []) {
    if (folded(dictionary.nameOf(feature)).includes(query)) add(feature, dictionary.names.latents[feature] ? 3 : 1);
    const place = features.varied[feature].find(([position]) => words[tokens[position]] === word);
    if (place) add(feature, place[1] / 100);
  }
  for (const [rank, feature] of (found[word ? words.indexOf(word) : -1] ?? []).entries())
    add(feature, 0.5 / (rank + 1));
  const ranked = [...scores].sort((a, b) => b[1] - a[1]);
  return { word, results: ranked.map(([feature, score]) => ({ feature, strength: score / ranked[0][1] })) };
}

/** @param {SceneContext} context @param {string} initial */
export function searchField(context, initial) {
  const cell = context.settings.cell("word", initial, (value) => typeof value === "string" && value.length <= 80);
  const input = el("input", { type: "search", placeholder: "a word", maxlength: 80, spellcheck: "false" });
  input.addEventListener("input", () => cell.set(input.value));
  cell.follow(() => {
    if (input.value !== cell.value) input.value = cell.value;
  });
  return { cell, node: field("Search by a word", input) };
}
