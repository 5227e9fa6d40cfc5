// A game for two kinds of unit, each picked at random: three passages excite it most, and one does not belong.
import { range } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { button, choice, note } from "../parts/controls.js";
import { div, el, percent, symbolOf } from "../parts/dom.js";
import { folded, openDictionary } from "../words/dictionary.js";
import { passage } from "../words/passages.js";
import { originNote } from "../words/typing.js";

/** @typedef {import("../words/dictionary.js").Dictionary} Dictionary */
/** @typedef {"neurons" | "features" | "random"} Kind */
/** @typedef {"strongest" | "varied"} Places */

const SHOWN = 4;
const [UNANSWERED, GIVEN_UP] = [-1, SHOWN];
const KINDS = {
  neurons: { title: "A raw neuron", noun: "Neuron", role: "data" },
  features: { title: "A learned feature", noun: "Feature", role: "code" },
  random: { title: "A feature of a random network", noun: "Feature", role: "noise" },
};

/** A unit, its passages, and one from another unit on a word that is not among its own. @param {Dictionary} dictionary @param {Kind} kind @param {Places} places @param {number} seed */
function deal(dictionary, kind, places, seed) {
  const [units, random] = [dictionary.recording[kind], new Random(3 * seed + Object.keys(KINDS).indexOf(kind))];
  /** @template T @param {T[]} options */
  const anyOf = (options) => options[Math.floor(random.uniform() * options.length)];
  const wordAt = (/** @type {import("../words/dictionary.js").Place} */ [at]) => folded(dictionary.tokenAt(at));
  const playable = range(units.peaks.length).filter((unit) => units[places][unit].length >= SHOWN - 1);
  if (!playable.length) return null;
  const unit = anyOf(playable);
  const own = units.varied[unit].map(wordAt);
  const intruder = anyOf(playable.map((other) => units[places][other][0]).filter((at) => !own.includes(wordAt(at))));
  const [shown, odd] = [units[places][unit].slice(0, SHOWN - 1), anyOf(range(SHOWN))];
  shown.splice(odd, 0, intruder);
  return intruder ? { unit, shown, odd } : null;
}

/** The fraction of the units whose strongest passages, as the game shows them, are all on one word. @param {Dictionary} dictionary @param {Kind} kind */
function onOneWord(dictionary, kind) {
  const playable = dictionary.recording[kind].strongest.filter((places) => places.length >= SHOWN - 1);
  const words = playable.map(
    (places) => new Set(places.slice(0, SHOWN - 1).map(([at]) => folded(dictionary.tokenAt(at)))),
  );
  return words.filter(({ size }) => size === 1).length / Math.max(1, words.length);
}

/** @param {SceneContext} context @param {Dictionary} dictionary @param {Kind} kind @param {import("../data/cells.js").Cell<number>} seed @param {import("../data/cells.js").Cell<Places>} places */
function side(context, dictionary, kind, seed, places) {
  const { title, noun, role } = KINDS[kind];
  const guess = context.settings.choice(`${kind}.guess`, UNANSWERED, [UNANSWERED, ...range(SHOWN), GIVEN_UP]);
  const tally = context.settings.numbers(`${kind}.tally`, [0, 0], 0, 1e6); // right, played
  places.listen(() => tally.set([0, 0]));
  for (const cell of [seed, places]) cell.listen(() => guess.set(UNANSWERED));
  const [score, verdict] = [el("span", { class: "value" }), el("p", { class: "sentence", role: "status" })];
  const list = el("div", { class: "suspects", role: "group", "aria-label": `${title}: which does not belong?` });
  const dealt = () => deal(dictionary, kind, places.value, seed.value + (context.given.firstSeed ?? 0));
  let round = dealt();

  const showGuess = () => {
    if (!round)
      return verdict.replaceChildren("This text is too plain to play with: too few units fire for enough of it.");
    const { unit, odd } = round;
    const isOpen = guess.value === UNANSWERED;
    for (const [i, node] of [...list.children].entries()) {
      node.setAttribute("aria-disabled", String(!isOpen));
      node.className = isOpen ? "" : i === odd ? "odd" : i === guess.value ? "wrong" : "";
      node.lastElementChild?.replaceChildren(isOpen ? "" : i === odd ? "intruder" : `${round.shown[i][1]}%`);
    }
    const lead = guess.value === GIVEN_UP ? "" : guess.value === odd ? "Right. " : "No. ";
    const words = el("b", {}, dictionary.wordsOf(unit, dictionary.recording[kind]).join(" · "));
    const told = [el("strong", {}, lead), `${noun} ${unit} fires most for `, words];
    verdict.replaceChildren(...(isOpen ? ["Which one does not belong?"] : told));
  };
  const showRound = () => {
    round = dealt();
    /** @param {number} i */
    const answer = (i) => {
      if (guess.value !== UNANSWERED) return;
      tally.set([tally.value[0] + Number(i === round?.odd), tally.value[1] + 1]);
      guess.set(i);
    };
    const mark = () => el("span", { class: "value" });
    const items = round?.shown.map((place, i) => button([passage(dictionary, place, true), mark()], () => answer(i)));
    list.replaceChildren(...(items ?? []));
    showGuess();
  };
  guess.listen(showGuess);
  seed.listen(showRound);
  places.follow(showRound);
  tally.follow(() => {
    const [right, played] = tally.value;
    score.textContent = played ? `${right} of ${played} right` : "";
  });

  const { measures } = dictionary.recording;
  const explained = percent(measures[kind === "random" ? "random_variance_explained" : "variance_explained"]);
  const single = percent(onOneWord(dictionary, kind));
  context.live({ [kind]: single });
  const quality = kind === "neurons" ? "" : ` The dictionary explains ${explained} of the variance.`;
  const fact = `For ${single} of them, the three strongest passages are on one word.${quality}`;
  const heading = el("h2", {}, context.given.titles?.[kind] ?? title, score);
  const node = el("section", { class: "line-up" }, heading, list, verdict, note(fact));
  return { node: symbolOf(role, node), giveUp: () => guess.value === UNANSWERED && guess.set(GIVEN_UP) };
}

/** @param {SceneContext} context */
export default async function (context) {
  const { dictionary, picker } = await openDictionary(context);
  const seed = context.seed("Another pair");
  seed.node.classList.add("primary");
  /** @type {Places[]} */
  const options = ["strongest", "varied"];
  const places = context.settings.choice("places", "strongest", options);
  /** @type {Kind[]} */
  const kinds = context.given.kinds;
  const sides = kinds.map((kind) => side(context, dictionary, kind, seed.cell, places));
  const reveal = button("Reveal", () => sides.map(({ giveUp }) => giveUp()));
  const chooser = choice("Passages", places, ["The strongest", "On different words"]);
  const tools = div("word-tools", seed.node, reveal, chooser, picker, originNote(dictionary).node);
  return [div("words", div("line-ups", ...sides.map(({ node }) => node)), tools)];
}
