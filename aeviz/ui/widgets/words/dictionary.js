// A dictionary as the page knows it: its recording, which docs/words.md describes, and its features' names.
import { askBytes, askJson, once } from "../data/server.js";
import { descending } from "../maths/arrays.js";
import { loadNames } from "../models/names.js";
import { select } from "../parts/controls.js";

/** Its position in the text, its percentage of the unit's peak, and a digit for each token around it. @typedef {[number, number, string]} Place */
/** @typedef {Record<"peaks" | "firings", number[]> & Record<"strongest" | "varied" | "spread", Place[][]>} Units */
/** @typedef {{text: string, features: number[], values: number[], input: string, output: string, explained: number}} Token */
/**
 * @typedef {Record<"layer" | "layers" | "k" | "before" | "context", number> & Record<"model" | "text" | "weights", string>
 *   & Record<"features" | "neurons" | "random", Units> & Record<"tokens" | "map", number[]> & Record<"found" | "promoted", number[][]>
 *   & {vocabulary: string[], sentences: Token[][], measures: Record<string, number>, names?: Record<string, string>, isWhole: boolean,
 *   steering: {prompt: string, features: number[], strengths: number[], texts: string[][]}}} Recording
 */

const SHIPPED = ""; // in place of a name
const [EARLY, OFTEN] = [8, 0.05]; // tokens, and a fraction of all: some features only say where in a passage a token is

/** @param {string} text */
export const folded = (text) => text.trim().toLowerCase();

export class Dictionary {
  /** @param {Recording} recording @param {Summary} summary @param {import("../models/names.js").Names} names @param {boolean} isLive */
  constructor(recording, summary, names, isLive) {
    this.recording = recording;
    /** Of its saved model. The shipped recording has none, and this only says where its names are kept. */
    this.summary = summary;
    this.names = names;
    /** Whether the server can run its language model. */
    this.isLive = isLive;
    this.size = recording.features.peaks.length;
    this.modelName = recording.model.split(/[\\/]/).at(-1);
  }

  /** @param {number} position */
  tokenAt = (position) => this.recording.vocabulary[this.recording.tokens[position]];

  /** The words that excite a unit most, strongest first. @param {number} unit @param {Units} units */
  wordsOf = (unit, units = this.recording.features) =>
    units.varied[unit].filter(([, percent]) => percent >= 50).map(([position]) => this.tokenAt(position).trim() || "␣");

  /** The user's name for a feature, or else the one that it came with. @param {number} feature */
  nameOf = (feature) => this.names.latents[feature] ?? this.recording.names?.[feature] ?? "";

  /** Its name, or else what it fires for. @param {number} feature */
  labelOf(feature) {
    const { features, context } = this.recording;
    const places = features.strongest[feature].map(([position]) => position % context);
    const words = this.wordsOf(feature).slice(0, 3);
    const isEarly =
      places.length > 3 && words.length > 2 && Math.max(...places) < EARLY && this.rateOf(feature) > OFTEN;
    return this.nameOf(feature) || (isEarly ? "(early in a passage)" : words.join(" · ") || "(never fires)");
  }

  /** The fraction of the tokens that it fires for. @param {number} feature */
  rateOf = (feature) => this.recording.features.firings[feature] / this.recording.tokens.length;

  /** A token's features, the most telling first: those that are near their peak here and rare elsewhere. @param {Token} token */
  telling({ features, values }) {
    const weights = features.map(
      (feature, i) => -values[i] * this.strengthOf(feature, values[i]) * Math.log(this.rateOf(feature) + 1e-3),
    );
    return descending(weights).map((i) => ({ feature: features[i], value: values[i] }));
  }

  /** A fraction of the most that the text ever excited it. @param {number} feature @param {number} value */
  strengthOf = (feature, value) => Math.min(1, value / (this.recording.features.peaks[feature] || value || 1));

  get origin() {
    return `${this.modelName}, layer ${this.recording.layer}`;
  }

  /** Runs the language model. @param {"read" | "steer"} what @param {object} message */
  ask = (what, message) => askJson(`${routeOf(this.summary.name)}/${what}`, JSON.stringify(message));

  /** A setting that holds one of its features. @param {SceneContext} context @template T @param {T} initial */
  featureCell = (context, initial) =>
    context.settings.cell(
      "feature",
      /** @type {number | T} */ (initial),
      (value) => value === initial || (Number.isInteger(value) && value >= 0 && value < this.size),
    );
}

/** @param {string} name */
const routeOf = (name) => `api/models/${encodeURIComponent(name)}/words`;

/** @param {string} path @returns {Promise<Recording>} */
async function fetchRecording(path) {
  const packed = new Blob([await askBytes(path)]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** The page's dictionary, and the control that picks another. `?dictionary=` names the first. @param {SceneContext} context */
export async function openDictionary(context) {
  const { own, isLive } = await askJson("words/index.json");
  const models = context.catalog.models.filter(({ name }) => own.includes(name));
  const options = [SHIPPED, ...models.map(({ name }) => name)];
  const asked = new URLSearchParams(location.search).get("dictionary") ?? SHIPPED;
  const isOption = (/** @type {string} */ name) => options.includes(name);
  const chosen = context.settings.cell("dictionary", isOption(asked) ? asked : SHIPPED, isOption, true);
  const picker = select("Dictionary", chosen, (name) => name || "Jane Austen", options);
  picker.hidden = !models.length;
  context.pickers.push(picker);
  chosen.listen(context.restart);

  // A feature's number means nothing in another dictionary.
  const seen = context.settings.cell("of", chosen.value, (name) => typeof name === "string");
  if (seen.value !== chosen.value) context.settings.forgetAll((key) => key === "dictionary");
  seen.set(chosen.value);
  context.settings.keep("of");

  const model = models.find(({ name }) => name === chosen.value);
  if (model) context.showing(model);
  const path = model ? routeOf(model.name) : "words/shipped.bin";
  const recording = await once(`${path} ${model?.atlas} ${model?.weights}`, () => fetchRecording(path));
  const key = `words ${recording.tokens.length} ${recording.features.firings.slice(0, 4)}`;
  const summary = model ?? /** @type {Summary} */ ({ atlas: key });
  return { dictionary: new Dictionary(recording, summary, await loadNames(summary), Boolean(model && isLive)), picker };
}
