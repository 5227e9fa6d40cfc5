// One interface for every model, whether the browser runs it or the server does.
import { clamp, descending, stack } from "../maths/arrays.js";
import { denseNetworks, sigmoid } from "../maths/dense.js";
import { readTensors } from "./bytes.js";
import { askBytes, askFloats, once } from "./server.js";

/** @typedef {import("./catalog.js").Summary} Summary */
/** @typedef {(rows: Float32Array) => Promise<Float32Array>} Network */

const MOST_ROWS = 64; // per request; see aeviz/ui/server/model_routes.py

/** Keeps the k largest units of one code. @param {Float32Array} h @param {number} k */
export function topK(h, k) {
  const z = new Float32Array(h.length);
  for (const j of descending(h).slice(0, k)) z[j] = h[j];
  return z;
}

export class Model {
  /** @param {Summary} summary @param {Network} encoder before the bottleneck @param {Network} decoder before the sigmoid */
  constructor(summary, encoder, decoder) {
    this.summary = summary;
    this.encoder = encoder;
    this.decoder = decoder;
    this.shape = summary.shape;
    this.latents = summary.recipe.latents;
  }

  /** The code of one image: the posterior mean for a VAE. @param {Float32Array} x */
  async encode(x) {
    const h = await this.encoder(x);
    return this.summary.recipe.k ? topK(h, this.summary.recipe.k) : h.slice(0, this.latents);
  }

  /** q(z | x) for one image. @param {Float32Array} x */
  async posterior(x) {
    const h = [...(await this.encoder(x))];
    return { mu: h.slice(0, this.latents), sigma: h.slice(this.latents).map((v) => Math.exp(0.5 * clamp(v, -20, 10))) };
  }

  /** Rows of codes to rows of pixels in [0, 1]. @param {ArrayLike<number>} z */
  async decode(z) {
    const { bottleneck, likelihood } = this.summary.recipe;
    const pixels = await this.decoder(Float32Array.from(z));
    const linear = bottleneck === "topk" && likelihood !== "bernoulli";
    for (let i = 0; i < pixels.length; i++) pixels[i] = linear ? clamp(pixels[i], 0, 1) : sigmoid(pixels[i]);
    return pixels;
  }

  /** @param {Float32Array} x */
  async reconstruct(x) {
    return this.decode(await this.encode(x));
  }
}

/** @param {Summary} summary @param {string} route */
export const routeOf = (summary, route) => `api/models/${encodeURIComponent(summary.name)}/${route}`;

/** A model on the server's device, with one request in flight at a time. @param {Summary} summary */
function served(summary) {
  /** @type {Promise<unknown>} */
  let turn = Promise.resolve();
  /** @param {string} half @param {number} width @returns {Network} */
  const network = (half, width) => async (rows) => {
    const parts = [];
    for (let start = 0; start < rows.length; start += MOST_ROWS * width) {
      const part = turn.then(() => askFloats(routeOf(summary, half), rows.subarray(start, start + MOST_ROWS * width)));
      turn = part.catch(() => {});
      parts.push(await part);
    }
    return stack(parts);
  };
  const [channels, height, width] = summary.shape;
  return new Model(summary, network("encoder", channels * height * width), network("decoder", summary.recipe.latents));
}

/** @param {Summary} summary */
export const loadModel = (summary) =>
  once(`${summary.name} ${summary.atlas}`, async () => {
    if (!summary.weights) return served(summary);
    const { encoder, decoder } = denseNetworks(summary.recipe, readTensors(await askBytes(`files/${summary.weights}`)));
    return new Model(
      summary,
      async (x) => encoder(x),
      async (z) => decoder(z),
    );
  });
