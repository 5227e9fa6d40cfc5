// A kind of data, as an object that draws, compares and describes its examples; see aeviz/recipes/kinds.py.
// Examples are in the file's own units, with a category's number for its name and NaN for a missing cell.
import { Embeddings } from "./embeddings.js";
import { Pictures } from "./pictures.js";
import { Signals } from "./signals.js";
import { Rows } from "./tables.js";

/**
 * @typedef {object} Described what the server says of a kind
 * @property {"image" | "table" | "signal" | "vector"} name
 * @property {string[]} columns
 * @property {Record<string, string[]>} categories by column
 * @property {number[]} centre of each column
 * @property {number[]} scale
 *
 * @typedef {object} Layout how examples go on a canvas
 * @property {number} width in pixels of a 1280×720 screen
 * @property {number} height
 * @property {number} sharp canvas pixels for each of those
 * @property {number} [across] tiles in a line
 * @property {Float32Array} [other] examples that are marked on the tiles, for comparison
 * @property {number} [held] the column that the keyboard holds
 *
 * @typedef {Pictures | import("./vectors.js").Vectors} Kind
 * @typedef {[rows: Float32Array, kind: Kind, across: number, others?: Float32Array]} Tiles
 * @typedef {Kind | number[]} KindOrShape a shape stands for pictures of that shape
 */

const VECTORS = { table: Rows, signal: Signals, vector: Embeddings };

/** @type {WeakMap<object, Kind>} */
const made = new WeakMap();

/** The kind of a model's summary, or of a preview of data. @param {{kind: Described, shape: number[]}} of @returns {Kind} */
export function kindOf(of) {
  const { name } = of.kind;
  const kind = made.get(of) ?? (name === "image" ? new Pictures(of.shape) : new VECTORS[name](of.kind));
  made.set(of, kind);
  return kind;
}

/** @param {KindOrShape} of */
export const asKind = (of) => (Array.isArray(of) ? new Pictures(of) : of);
