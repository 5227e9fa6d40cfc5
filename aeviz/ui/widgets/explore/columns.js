// All that is known of each point, column by column: label, factors, metadata, what the model measures, and a table's
// own inputs. The user's columns are fetched when they are first needed; see aeviz/ui/features/explore/columns.py.
import { askBytes, askJson } from "../data/server.js";
import { columns } from "../maths/arrays.js";

/** A category's or a text's value is its place in `names`. A missing value is NaN. @typedef {{values: Float32Array | Float64Array, names: string[]}} Values */
/**
 * @typedef {object} Column
 * @property {string} key in links
 * @property {string} name
 * @property {"number" | "date" | "category" | "text"} type
 * @property {"known" | "metadata" | "measure" | "input"} role
 * @property {string[]} names of a category
 * @property {() => Promise<Values>} load
 */

const ROLES = ["known", "metadata", "measure", "input"];

/** @param {number} value */
export const brief = (value, digits = 3) =>
  String(Math.abs(value) < 10 ** digits ? Number(value.toPrecision(digits)) : Math.round(value)).replace("-", "−");

/** "2024-03-01", or "2024-03-01 14:30:00". @param {number} milliseconds */
export const dateText = (milliseconds) =>
  new Date(milliseconds)
    .toISOString()
    .replace(/(T00:00:00)?\.000Z$|Z$/, "")
    .replace("T", " ");

/** One value as a table holds it. @param {Column} column @param {Values} loaded @param {number} point */
export function cellOf({ type }, { values, names }, point) {
  if (Number.isNaN(values[point])) return "";
  return type === "number" ? values[point] : type === "date" ? dateText(values[point]) : names[values[point]];
}

/** @param {() => Promise<Values>} load @returns {Column["load"]} */
function loadedOnce(load) {
  /** @type {Promise<Values> | undefined} */
  let loading;
  return () => {
    loading ??= load();
    loading.catch(() => (loading = undefined));
    return loading;
  };
}

/** @param {DatasetEncoding} encoding @returns {Column[]} */
const usersColumns = ({ about, path }) =>
  about.columns.map(({ name, type, role, names }, number) => {
    const load = async () => {
      const [bytes, texts] = await Promise.all([
        askBytes(path(`columns/${number}.bin`)),
        type === "text" ? askJson(path(`columns/${number}.json`)) : names,
      ]);
      return { values: role === "input" ? new Float32Array(bytes) : new Float64Array(bytes), names: texts };
    };
    return { key: `column ${number}`, name, type, role, names, load: loadedOnce(load) };
  });

/** In the order in which they are offered. @param {DatasetEncoding} encoding @param {Record<string, Float32Array>} tensors */
export function columnsOf(encoding, tensors) {
  const { words, splits } = encoding.about;
  /** @param {string} key @param {string} name @param {Column["role"]} role @param {() => Float32Array} make @returns {Column} */
  const stored = (key, name, role, make, names = /** @type {string[]} */ ([])) => {
    const load = loadedOnce(async () => ({ values: make(), names }));
    return { key, name, role, names, type: names.length ? "category" : "number", load };
  };
  const labels = () => tensors.labels.map((label) => (label < 0 ? Number.NaN : label));
  const factors = tensors.factors ? columns(tensors.factors, words.factors.length) : [];
  const measures = Object.entries({ error: "error", kl: "KL", brightness: "brightness" });
  const splitNames = splits.map(([name]) => name);
  const splitOfEach = () => new Float32Array(encoding.count).map((_, i) => encoding.inSplit(i)[0]);
  return [
    ...(words.labels.length ? [stored("label", words.label ?? "label", "known", labels, words.labels)] : []),
    ...factors.map((values, k) => stored(`factor ${k}`, words.factors[k], "known", () => values)),
    ...measures.flatMap(([key, name]) => (tensors[key] ? [stored(key, name, "measure", () => tensors[key])] : [])),
    stored("split", "split", "measure", splitOfEach, splitNames),
    ...usersColumns(encoding),
  ].sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));
}
