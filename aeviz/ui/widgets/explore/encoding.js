// What a model makes of every example. A point is an example's index in the encoding, which may hold only a sample.
import { readTensors } from "../data/bytes.js";
import { ask, askBytes, stored } from "../data/server.js";
import { kindOf } from "../kinds/kind.js";
import { row } from "../maths/arrays.js";
import { columnsOf } from "./columns.js";
import { LOOKS } from "./looks.js";

/** @typedef {{working: string, fraction: number | null}} Progress */
/**
 * @typedef {object} About
 * @property {string} key changes with the weights or the examples
 * @property {string} images the same for encodings of the same examples
 * @property {number} count of points
 * @property {number} total of examples, which is more if the points are a sample
 * @property {string} name of built-in data
 * @property {[string, number][]} splits how many examples each has, in the order of the rows
 * @property {{label?: string, labels: string[], factors: string[]}} words
 * @property {Pick<import("./columns.js").Column, "name" | "type" | "role" | "names">[]} columns the user's own
 * @property {number} metadataBlock how many points' metadata share a file
 * @property {string} warning
 * @property {boolean} hasFiles
 * @property {number[]} thumbnail its shape
 * @property {boolean} [reports] whether Python is told what is selected
 * @property {{folder: string, size: number}} [blocks] in a static site, where the examples are
 */

const MAX_KEPT = 3; // encodings in this tab
const NOUNS = { image: "image", table: "row", signal: "signal", vector: "vector" };

/** The query for a model's encoding of an upload. @param {string} upload its key, or nothing for the model's own examples */
export const onUpload = (upload) => (upload ? `data=${encodeURIComponent(upload)}` : "");

/** @param {Summary} summary @param {About} about @param {string} upload @param {string} file */
const keyedPath = (summary, about, upload, file) =>
  pathOf(summary, `${file}?key=${about.key}${upload && "&"}${onUpload(upload)}`);

/** @param {{name: string}} summary @param {string} file */
export const pathOf = (summary, file) => `explore/${encodeURIComponent(summary.name)}/${file}`;

/**
 * A file that the server may first have to compute. The server works on it only while it is polled.
 * @param {string} path @param {AbortSignal} signal @param {(progress: Progress) => void} onProgress @param {BodyInit} [body]
 */
export async function whenComputed(path, signal, onProgress, body) {
  for (;;) {
    const response = await ask(path, body);
    if (response.status !== 202) return response;
    const progress = await response.json();
    onProgress(progress);
    signal.throwIfAborted();
  }
}

export class DatasetEncoding {
  /** @type {Map<string, Record<string, Float32Array>>} */
  #parts = new Map();
  /** Those that have arrived, by point; see thumbnails.js. @type {Map<number, HTMLCanvasElement>} */
  thumbnails = new Map();

  /** @param {Summary} summary @param {About} about @param {Record<string, Float32Array>} tensors @param {string} upload */
  constructor(summary, about, tensors, upload) {
    this.upload = upload;
    this.kind = kindOf(summary);
    this.look = LOOKS[summary.kind.name];
    /** For one example. */
    this.noun = /\d$/.test(summary.noun) || !about.name ? NOUNS[summary.kind.name] : summary.noun;
    this.summary = summary;
    this.about = about;
    this.count = about.count;
    this.width = summary.recipe.latents;
    this.codes = tensors.codes;
    /** The mean code, each latent's spread, and two principal axes. */
    this.basis = tensors.basis;
    /** @type {Record<"labels" | "rows" | "order" | "classes", Float32Array | undefined>} */
    this.known = { labels: tensors.labels, rows: tensors.rows, order: tensors.order, classes: tensors.classes };
    /** @type {import("./columns.js").Column[]} */
    this.columns = columnsOf(this, tensors);
  }

  /** @param {string} key of a column that it has */
  column = (key) => this.columns.filter((column) => column.key === key)[0];

  /** "70,000 digits". @param {number} count */
  counted = (count) => `${count.toLocaleString("en")} ${this.noun}${count === 1 ? "" : "s"}`;

  /** @param {number} point */
  code = (point) => row(this.codes, point, this.width);

  /** The class that its decoder is told, if it takes one. @param {number} point */
  classOf = (point) => this.known.classes?.[point] ?? 0;

  /** Its row among all the examples, of which the points may be a sample. The training examples come first. @param {number} point */
  rowOf = (point) => this.known.rows?.[point] ?? point;

  /** Its row in the user's own data. @param {number} point */
  givenRowOf = (point) => this.known.order?.[point] ?? this.rowOf(point);

  /** @param {number} point */
  labelOf = (point) => this.about.words.labels[this.known.labels?.[point] ?? -1] ?? "";

  /** The number of its split, and its row there. @param {number} point */
  inSplit(point) {
    let [split, at] = [0, this.rowOf(point)];
    while (at >= this.about.splits[split][1]) at -= this.about.splits[split++][1];
    return [split, at];
  }

  /** @param {number} point */
  splitOf = (point) => this.about.splits[this.inSplit(point)[0]][0];

  /** @param {string} file */
  path = (file) => keyedPath(this.summary, this.about, this.upload, file);

  /** The text of each column of metadata. @param {number} point @returns {Promise<string[]>} */
  async metadataOf(point) {
    const size = this.about.metadataBlock;
    return (await stored(this.path(`metadata/${Math.floor(point / size)}.json`)))[point % size];
  }

  /** Where each example came from. Those that came from no file go by their row. @returns {Promise<(point: number) => string>} */
  async fileNames() {
    const { hasFiles, name } = this.about;
    if (!hasFiles && name) return (point) => `${name}/${this.splitOf(point)}[${this.inSplit(point)[1]}]`;
    if (!hasFiles) return (point) => `row ${this.givenRowOf(point)}`;
    const files = await stored(this.path("files.json"));
    return (point) => files[point];
  }

  /** Tensors that are computed in the background. @param {string} name @param {AbortSignal} signal @param {(progress: Progress) => void} onProgress */
  async part(name, signal, onProgress = () => {}) {
    const part =
      this.#parts.get(name) ??
      valuesOf(await (await whenComputed(this.path(`${name}.bin`), signal, onProgress)).arrayBuffer());
    this.#parts.set(name, part);
    return part;
  }
}

/** @param {ArrayBuffer} file */
const valuesOf = (file) =>
  Object.fromEntries(Object.entries(readTensors(file)).map(([name, { values }]) => [name, values]));

/** The latest last. @type {Map<string, DatasetEncoding>} */
const kept = new Map();

/** @param {Summary} summary @param {About} about @param {string} upload */
export async function loadEncoding(summary, about, upload) {
  const [key, path] = [`${summary.name} ${about.key} ${upload}`, keyedPath(summary, about, upload, "survey.bin")];
  const encoding = kept.get(key) ?? new DatasetEncoding(summary, about, valuesOf(await askBytes(path)), upload);
  encoding.thumbnails.clear(); // vectors are drawn in the colours of the theme
  encoding.about = about;
  kept.delete(key);
  kept.set(key, encoding);
  for (const old of [...kept.keys()].slice(0, -MAX_KEPT)) kept.delete(old);
  return encoding;
}
