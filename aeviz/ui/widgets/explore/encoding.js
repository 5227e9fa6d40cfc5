// What a model makes of every image. A point is an image's index in the encoding, which may hold only a sample.
import { readTensors } from "../data/bytes.js";
import { ask, askBytes, stored } from "../data/server.js";
import { columns, row } from "../maths/arrays.js";

/** @typedef {{working: string, fraction: number | null}} Progress */
/**
 * @typedef {object} About
 * @property {string} key changes with the weights or the images
 * @property {string} images the same for encodings of the same images
 * @property {number} count of points
 * @property {number} total of images, which is more if the points are a sample
 * @property {string} name of built-in data
 * @property {[string, number][]} splits how many images each has, in the order of the rows
 * @property {Record<"labels" | "factors", string[]>} words
 * @property {string} warning
 * @property {boolean} hasFiles
 * @property {number[]} thumbnail its shape
 * @property {boolean} [reports] whether Python is told what is selected
 * @property {{folder: string, size: number}} [blocks] in a static site, where the images are
 */

const MAX_KEPT = 3; // encodings in this tab

/** @param {{name: string}} summary @param {string} file */
export const pathOf = (summary, file) => `explore/${encodeURIComponent(summary.name)}/${file}`;

/**
 * A file that the server may first have to compute. The server works on it only while it is polled.
 * @param {string} path @param {AbortSignal} signal @param {(progress: Progress) => void} onProgress
 */
export async function whenComputed(path, signal, onProgress) {
  for (;;) {
    const response = await ask(path);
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

  /** @param {Summary} summary @param {About} about @param {Record<string, Float32Array>} tensors */
  constructor(summary, about, tensors) {
    this.summary = summary;
    this.about = about;
    this.count = about.count;
    this.width = summary.recipe.latents;
    this.codes = tensors.codes;
    /** The mean code, each latent's spread, and two principal axes. */
    this.basis = tensors.basis;
    /** @type {Record<"labels" | "rows" | "order" | "classes", Float32Array | undefined>} */
    this.known = { labels: tensors.labels, rows: tensors.rows, order: tensors.order, classes: tensors.classes };
    const factors = tensors.factors ? columns(tensors.factors, about.words.factors.length) : [];
    /** A number for each point. @type {{key: string, name: string, values: Float32Array}[]} */
    this.columns = [
      { key: "error", name: "error", values: tensors.error },
      { key: "kl", name: "KL", values: tensors.kl },
      { key: "brightness", name: "brightness", values: tensors.brightness },
      ...factors.map((values, k) => ({ key: `factor ${k}`, name: about.words.factors[k], values })),
    ].filter(({ values }) => values);
  }

  /** @param {number} point */
  code = (point) => row(this.codes, point, this.width);

  /** The class that its decoder is told, if it takes one. @param {number} point */
  classOf = (point) => this.known.classes?.[point] ?? 0;

  /** Its row among all the images, of which the points may be a sample. The training images come first. @param {number} point */
  rowOf = (point) => this.known.rows?.[point] ?? point;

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
  path = (file) => pathOf(this.summary, `${file}?key=${this.about.key}`);

  /** Where each image came from. Those that came from no file go by their row. @returns {Promise<(point: number) => string>} */
  async fileNames() {
    const { hasFiles, name } = this.about;
    if (!hasFiles && name) return (point) => `${name}/${this.splitOf(point)}[${this.inSplit(point)[1]}]`;
    if (!hasFiles) return (point) => `row ${this.rowOf(point)}`;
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

/** @param {Summary} summary @param {About} about */
export async function loadEncoding(summary, about) {
  const key = `${summary.name} ${about.key}`;
  const encoding =
    kept.get(key) ??
    new DatasetEncoding(summary, about, valuesOf(await askBytes(pathOf(summary, `survey.bin?key=${about.key}`))));
  encoding.about = about;
  kept.delete(key);
  kept.set(key, encoding);
  for (const old of [...kept.keys()].slice(0, -MAX_KEPT)) kept.delete(old);
  return encoding;
}
