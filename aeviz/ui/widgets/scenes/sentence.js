// The k-sparse autoencoder with a word going in. Picking one of its features unfolds that feature in place.
import { fromBase64 } from "../data/bytes.js";
import { Cell } from "../data/cells.js";
import { renamed } from "../models/names.js";
import { button, integers, sentence } from "../parts/controls.js";
import { div, down, el, grouped, percent, symbolOf } from "../parts/dom.js";
import { hourglass } from "../parts/hourglass.js";
import { featureButton, featureCard, markPicked } from "../words/card.js";
import { cellBlock } from "../words/cells.js";
import { openDictionary } from "../words/dictionary.js";
import { originNote, ownText } from "../words/typing.js";

/** @typedef {import("../words/dictionary.js").Token} Token */

const [LISTED, MAX_TOKENS, LONG] = [5, 64, 100]; // features, tokens and letters

/** Bytes with 0 at 128, as shades. @param {string} drawn */
const shadesOf = (drawn) =>
  Array.from(fromBase64(drawn), (byte) => Math.min(1, Math.max(0, 0.35 + (byte - 128) / 190)));

/** @param {Token[]} tokens */
const longest = (tokens) =>
  tokens.reduce((best, { text }, i) => (text.length > tokens[best].text.length ? i : best), 0);

/** @param {SceneContext} context */
export default async function (context) {
  const { dictionary, picker } = await openDictionary(context);
  const { sentences, neurons, measures } = dictionary.recording;
  const width = neurons.peaks.length;
  const which = context.settings.number("sentence", 0, integers(0, sentences.length - 1));
  const typed = ownText(context, dictionary, "Your own sentence", "Type one, and press Enter");
  const at = context.settings.choice("word", -1, [-1, ...Array(MAX_TOKENS).keys()]);
  const feature = dictionary.featureCell(context, null);
  for (const cell of [which, typed.cell]) cell.listen(() => at.set(-1));
  const another = button("Another sentence", () => {
    typed.cell.set("");
    which.set((which.value + 1) % sentences.length);
  });

  const [tokens, origin] = [new Cell(sentences[which.value]), originNote(dictionary)];
  const picked = () => (tokens.value[at.value] ? at.value : longest(tokens.value));
  const line = el("div", { class: "word-line", role: "group", "aria-label": "The sentence: pick a word" });
  /** @type {HTMLElement[]} */
  let words = [];
  tokens.follow(() => {
    words = tokens.value.map(({ text }, i) =>
      button(text.trim() || "␣", () => at.set(i), { class: `lit-word${/^\s/.test(text) ? "" : " joined"}` }),
    );
    line.replaceChildren(...words);
    line.classList.toggle("long", line.textContent.length + words.length > LONG);
  });
  /** By one feature, or else each word by its first. @param {number | null} by */
  const light = (by) => {
    for (const [i, token] of tokens.value.entries()) {
      const found = dictionary.telling(token).find((each) => by === null || each.feature === by);
      const strength = found ? dictionary.strengthOf(found.feature, found.value) : 0;
      words[i].style.setProperty("--strength", strength.toFixed(2));
      words[i].title = found ? `${dictionary.labelOf(found.feature)}: ${percent(strength)} of its peak` : "";
      words[i].setAttribute("aria-pressed", String(i === picked()));
    }
  };

  const input = cellBlock("The word's activation", [14, 11.3], [12, 8.5], "data");
  const output = cellBlock("The activation, rebuilt", [14, 11.3], [12, 8.5], "decoder");
  const code = cellBlock("The code", [23, 17.5], [9.4, 7], "code");
  const [list, told] = [el("div", { class: "feature-list", role: "group", "aria-label": "Its features" }), sentence()];
  const size = sentence();
  size.say(`is {data|${grouped(width)} numbers}`);
  const diagram = hourglass(
    down(14, symbolOf("data", input.node), size.node),
    symbolOf("code", div("word-code", code.node, list)),
    down(14, symbolOf("decoder", output.node), told.node),
    { half: [13, 3], height: [12, 8], neck: [20.4, 18] },
  );
  const close = button("Close", () => {
    /** @type {HTMLElement | null} */ (list.querySelector("[aria-pressed=true]"))?.focus();
    feature.set(null);
  });
  const card = featureCard(context, dictionary, feature, close);
  const scene = div("word-diagram", diagram.node, card);

  const showPicked = () => {
    scene.classList.toggle("with-card", feature.value !== null);
    card.hidden = feature.value === null;
    markPicked(list, feature.value);
    light(feature.value);
  };
  feature.listen(showPicked);
  await context.watch([tokens, at, renamed], () => {
    const { text, features, values, explained, ...drawn } = tokens.value[picked()];
    const [word, shades] = [`“${text.trim()}”`, new Float32Array(dictionary.size)];
    for (const [i, each] of features.entries()) shades[each] = 0.3 + (0.7 * values[i]) / values[0];
    input.rename("The word's activation", word);
    input.show(shadesOf(drawn.input), `${width} numbers for ${word}, with no pattern that the eye can read.`);
    code.rename("The code", `${features.length} of ${grouped(dictionary.size)} features fire`);
    code.show(
      shades,
      `${features.length} of ${dictionary.size} squares are lit. The most telling are listed below.`,
      0.45,
    );
    output.rename("The activation, rebuilt", `Rebuilt from those ${features.length}`);
    output.show(shadesOf(drawn.output), `It explains ${percent(explained)} of the word's activation.`);
    told.say(features.length ? `{decoder|${percent(explained)}} of it is explained` : "It is huge, and is left alone.");
    const listed = dictionary.telling(tokens.value[picked()]).slice(0, LISTED);
    const items = listed.map(({ feature: each, value }) => {
      const pick = () => feature.set(feature.value === each ? null : each);
      const node = featureButton(dictionary, each, value / values[0], pick);
      node.addEventListener("pointerenter", () => light(each));
      node.addEventListener("pointerleave", () => light(feature.value));
      return node;
    });
    list.replaceChildren(...items);
    showPicked();
    context.value("code", `${features.length} of ${grouped(dictionary.size)}`);
    const [whole, pca] = [measures.variance_explained, measures.pca_variance_explained].map((each) => percent(each));
    context.live({ active: features.length, explained: percent(explained), whole, pca });
  });
  context.watch([which, typed.cell], async (isStale) => {
    const text = typed.cell.value;
    tokens.set(sentences[which.value]);
    origin.show(text ? "Running…" : "Recorded");
    if (!text) return;
    const read = await dictionary.ask("read", { text }).finally(() => origin.show("Recorded"));
    if (isStale()) return;
    tokens.set(read);
    origin.show("Live");
  });
  return [div("words", symbolOf("code", line), scene, div("word-tools", another, typed.node, picker, origin.node))];
}
