// Search a dictionary's features by a word, read one, and name it.
import { renamed } from "../models/names.js";
import { button, note } from "../parts/controls.js";
import { div, el, grouped, symbolOf } from "../parts/dom.js";
import { featureButton, featureCard, markPicked } from "../words/card.js";
import { folded, openDictionary } from "../words/dictionary.js";
import { search, searchField } from "../words/search.js";
import { originNote } from "../words/typing.js";

const LISTED = 9;

/** @param {SceneContext} context */
export default async function (context) {
  const { dictionary, picker } = await openDictionary(context);
  const { steering, vocabulary } = dictionary.recording;
  const isKnown = vocabulary.includes(` ${context.given.word}`);
  const query = searchField(
    context,
    isKnown ? context.given.word : (dictionary.wordsOf(steering.features[0])[0] ?? ""),
  );
  const best = () => search(dictionary, query.cell.value).results[0]?.feature;
  const feature = dictionary.featureCell(context, best() ?? 0);
  query.cell.listen(() => feature.set(best() ?? feature.value));
  const list = el("div", { class: "feature-list", role: "group", "aria-label": "Features found" });
  const status = note("", { role: "status" });
  feature.listen(() => markPicked(list, feature.value));

  await context.watch([query.cell, renamed], () => {
    const [{ word, results }, asked] = [search(dictionary, query.cell.value), folded(query.cell.value)];
    const shown = results.slice(0, LISTED);
    list.replaceChildren(
      ...shown.map((each) => featureButton(dictionary, each.feature, each.strength, () => feature.set(each.feature))),
    );
    markPicked(list, feature.value);
    const nearest = word && word !== asked ? `The nearest token in the text is “${word}”. ` : "";
    const count = `${nearest}${results.length} of ${grouped(dictionary.size)} features found.`;
    status.textContent = !asked ? "" : results.length ? count : "The text does not have that word. Try another.";
    context.live({ found: results.length });
  });
  const any = button("Any feature", () => {
    query.cell.set("");
    feature.set(Math.floor(Math.random() * dictionary.size));
  });
  const finder = symbolOf("code", div("finder", query.node, status, list));
  const tools = div("word-tools", any, picker, originNote(dictionary).node);
  return [div("words", div("beside-card", finder, featureCard(context, dictionary, feature)), tools)];
}
