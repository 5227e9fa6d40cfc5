// One interface for every model, whether the browser runs it or the server does.
import { readTensors } from "../data/bytes.js";
import { limits } from "../data/limits.js";
import { askBytes, askFloats, once, pause } from "../data/server.js";
import { startWorker } from "../data/workers.js";
import { kindOf } from "../kinds/kind.js";
import { clamp, descending, stack } from "../maths/arrays.js";
import { denseNetworks } from "../maths/dense.js";
import { scalingOf } from "../maths/scalings.js";

/** @typedef {(rows: Float32Array) => Promise<Float32Array>} Network */
/** From examples up to the bottleneck; from codes to the raw output; and from codes to examples. @typedef {Record<"encoder" | "decoder" | "examples", Network>} Networks */

const REST_MS = 150;

/** Keeps the k largest units of one code. @param {Float32Array} h @param {number} k */
export function topK(h, k) {
  const z = new Float32Array(h.length);
  for (const j of descending(h).slice(0, k)) z[j] = h[j];
  return z;
}

export class Model {
  /** The same model in a worker or at low priority, for work that must not hold up a drag. @type {Model} */
  background = this;

  /** @param {Summary} summary @param {Networks} networks @param {ReturnType<typeof denseNetworks>} [layers] if it runs here */
  constructor(summary, { encoder, decoder, examples }, layers) {
    this.summary = summary;
    this.encoder = encoder;
    this.decoder = decoder;
    this.examples = examples;
    this.layers = layers;
    this.shape = summary.shape;
    this.kind = kindOf(summary);
    this.scaling = scalingOf(summary);
    this.latents = summary.recipe.latents;
  }

  /** The code, q(z | x) and the class of one example, as far as it has them, and its hidden activations. @param {Float32Array} x */
  async read(x) {
    /** @type {Float32Array[]} */
    const hidden = [];
    const h = this.layers ? this.layers.encoder.run(this.scaling.inputs(x), hidden) : await this.encoder(x);
    const { keeps, classes } = this.summary.code;
    const z = keeps ? topK(h, keeps) : h.slice(0, this.latents);
    const logVariances = [...h.subarray(this.latents, 2 * this.latents)];
    const sigma = logVariances.map((value) => Math.exp(0.5 * clamp(value, ...limits.LOG_VARIANCE_RANGE)));
    return { z, q: { mu: [...z], sigma }, label: classes ? descending(h.subarray(-classes))[0] : 0, hidden };
  }

  /** The code of one example: the posterior mean for a VAE. @param {Float32Array} x */
  async encode(x) {
    return (await this.read(x)).z;
  }

  /** q(z | x) for one example. @param {Float32Array} x */
  async posterior(x) {
    return (await this.read(x)).q;
  }

  /** Rows of codes, each followed by its class if the decoder takes one. @param {ArrayLike<number>} z @param {number | number[]} labels */
  #withClasses(z, labels) {
    const [rows, { classes }] = [Float32Array.from(z), this.summary.code];
    if (!classes) return rows;
    const width = this.latents + classes;
    const joined = new Float32Array((rows.length / this.latents) * width);
    for (let n = 0; n < rows.length / this.latents; n++) {
      joined.set(rows.subarray(n * this.latents, (n + 1) * this.latents), n * width);
      joined[n * width + this.latents + (Array.isArray(labels) ? labels[n] : labels)] = 1;
    }
    return joined;
  }

  /** Rows of codes to examples: pixels in [0, 1], or values in the file's units. @param {ArrayLike<number>} z @param {number | number[]} [labels] */
  decode(z, labels = 0) {
    return this.examples(this.#withClasses(z, labels));
  }

  /** One code's example, and the hidden activations on the way. @param {ArrayLike<number>} z */
  async draw(z, label = 0) {
    /** @type {Float32Array[]} */
    const hidden = [];
    if (!this.layers) return { pixels: await this.decode(z, label), hidden };
    const output = this.layers.decoder.run(this.#withClasses(z, label), hidden);
    return { pixels: this.scaling.examples(output), hidden };
  }

  /** @param {Float32Array} x */
  async reconstruct(x) {
    const { z, label } = await this.read(x);
    return this.decode(z, label);
  }
}

/** @param {Summary} summary @param {string} route */
export const routeOf = (summary, route) => `api/models/${encodeURIComponent(summary.name)}/${route}`;

/** One request in flight at a time. @param {Summary} summary @param {() => Promise<unknown>} [due] when the next may go */
function overTheNetwork(summary, due) {
  /** @type {Promise<unknown>} */
  let turn = Promise.resolve();
  /** @param {string} half @param {number} width @returns {Network} */
  const network = (half, width) => async (rows) => {
    const most = limits.MAX_ROWS * width;
    const parts = [];
    for (let start = 0; start < rows.length; start += most) {
      const part = turn.then(due).then(() => askFloats(routeOf(summary, half), rows.subarray(start, start + most)));
      turn = part.catch(() => {});
      parts.push(await part);
    }
    return stack(parts);
  };
  const encoder = network("encoder", kindOf(summary).size);
  const decoder = network("decoder", summary.recipe.latents + summary.code.classes);
  const { examples } = scalingOf(summary);
  /** @type {Float32Array[]} */
  let [asked, heads] = [new Float32Array(), new Float32Array()];
  const model = new Model(summary, {
    async encoder(x) {
      if (x.length !== asked.length || x.some((value, i) => !Object.is(value, asked[i]))) {
        [asked, heads] = [x.slice(), await encoder(x)];
      }
      return heads.slice();
    },
    decoder,
    examples: async (z) => examples(await decoder(z)),
  });
  return { model, last: () => turn };
}

/** A model on the server's device. Its main picture comes first: grids wait until that has come to rest. @param {Summary} summary */
function served(summary) {
  const { model, last } = overTheNetwork(summary);
  /** @type {unknown} */
  let rested;
  const atRest = async () => {
    while (rested !== last()) {
      rested = last();
      await rested;
      await pause(REST_MS);
    }
  };
  return Object.assign(model, { background: overTheNetwork(summary, atRest).model });
}

/** @type {ReturnType<typeof startWorker> | undefined} */
let worker;

/** A model on a thread of its own, which starts when it is first asked. @param {Summary} summary @param {ArrayBuffer} file */
function onWorker(summary, file) {
  /** The worker that has been sent the weights. @type {typeof worker} */
  let loadedIn;
  /** @param {keyof Networks} job @returns {Network} */
  const network = (job) => (rows) => {
    worker ??= startWorker(new URL("worker.js", import.meta.url));
    const answer = worker({ summary, file: loadedIn === worker ? undefined : file, job, rows: rows.slice() });
    loadedIn = worker;
    answer.catch(() => (worker = undefined)); // the next try starts another
    return answer;
  };
  return new Model(summary, {
    encoder: network("encoder"),
    decoder: network("decoder"),
    examples: network("examples"),
  });
}

/** @param {Summary} summary */
export const loadModel = (summary) =>
  once(`${summary.name} ${summary.atlas}`, async () => {
    if (!summary.layers) return served(summary);
    const file = await askBytes(`files/${summary.weights}`);
    const layers = denseNetworks(summary.layers, readTensors(file));
    const { inputs, examples } = scalingOf(summary);
    /** @type {Networks} */
    const networks = {
      encoder: async (x) => layers.encoder.run(inputs(x)),
      decoder: async (z) => layers.decoder.run(z),
      examples: async (z) => examples(layers.decoder.run(z)),
    };
    return Object.assign(new Model(summary, networks, layers), { background: onWorker(summary, file) });
  });
