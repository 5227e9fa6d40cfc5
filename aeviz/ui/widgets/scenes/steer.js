// A text continued twice from one seed: as it is, and with a feature turned up.
import { select, stepper } from "../parts/controls.js";
import { div, el, symbolOf } from "../parts/dom.js";
import { folded, openDictionary } from "../words/dictionary.js";
import { lit } from "../words/passages.js";
import { originNote, ownText } from "../words/typing.js";

/** @param {string} title */
function continuation(title) {
  const [heading, text] = [el("h2", {}, title), el("p", { "aria-live": "polite" })];
  return {
    node: el("section", { class: "continuation" }, heading, text),
    heading,
    /** @param {string} prompt @param {string} written @param {string[]} marked words @returns {number} how many of those it has */
    show(prompt, written, marked) {
      const parts = `${written.replace(/\s+/g, " ").trimEnd()}…`.split(/([\p{L}\p{N}]+)/u);
      const nodes = parts.flatMap((part) => (marked.includes(folded(part)) ? lit("mark", part, 0.8) : part));
      text.replaceChildren(el("span", { class: "value" }, prompt), ...nodes);
      return text.querySelectorAll("mark").length;
    },
  };
}

/** @param {SceneContext} context */
export default async function (context) {
  const { dictionary, picker } = await openDictionary(context);
  const { steering, features } = dictionary.recording;
  const feature = dictionary.featureCell(context, steering.features[0]);
  if (!dictionary.isLive && !steering.features.includes(feature.value)) feature.set(steering.features[0]);
  const strength = context.settings.choice("strength", 0, [0, ...steering.strengths]);
  const seed = context.seed("Another seed");
  const typed = ownText(context, dictionary, "Your own beginning", steering.prompt);
  const [plain, steered, origin] = [continuation("As it is"), continuation(""), originNote(dictionary)];

  /** The unsteered text and the steered one, if they were recorded. */
  const recorded = () => {
    const texts = steering.texts[dictionary.isLive ? seed.cell.value : seed.cell.value % steering.texts.length];
    const [i, j] = [steering.features.indexOf(feature.value), steering.strengths.indexOf(strength.value)];
    if (typed.cell.value || !texts || i < 0) return null;
    return [texts[0], texts[j < 0 ? 0 : 1 + i * steering.strengths.length + j]];
  };
  const texts = div("continuations", plain.node, symbolOf("code", steered.node));
  context.watch([feature, strength, seed.cell, typed.cell], async (isStale) => {
    const [text, amount] = [typed.cell.value || steering.prompt, strength.value * features.peaks[feature.value]];
    const found = recorded();
    /** @param {boolean} isRunning */
    const wait = (isRunning) => {
      origin.show(isRunning ? "Running…" : found ? "Recorded" : "Live");
      texts.classList.toggle("waiting", isRunning);
    };
    wait(!found);
    const message = { text, feature: feature.value, amount, seed: seed.cell.value };
    const written = found ?? (await dictionary.ask("steer", message).finally(() => wait(false)));
    if (isStale()) return;
    const words = features.varied[feature.value].map(([position]) => folded(dictionary.tokenAt(position)));
    const counts = [plain, steered].map((each, i) => each.show(text, written[i], words.filter(Boolean)));
    steered.heading.textContent = `Feature ${feature.value} ${strength.value ? "turned up" : "left alone"}`;
    context.value("code", `${strength.value} × peak`);
    context.live({ plain: counts[0], steered: counts[1] });
  });

  const named = dictionary.isLive ? Object.keys(dictionary.names.latents).map(Number) : [];
  const options = [...new Set([...steering.features, ...named, feature.value])];
  const chooser = select("Feature", feature, (each) => `${each}: ${dictionary.labelOf(each)}`, options);
  const dial = stepper("Turn it up, in multiples of its peak", strength, (value) => `${value}×`);
  dial.classList.add("large");
  const controls = div("steering", chooser, symbolOf("code", dial));
  return [div("words", texts, controls, div("word-tools", seed.node, typed.node, picker, origin.node))];
}
