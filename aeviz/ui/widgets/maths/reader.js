// Reads the true factors off an example, as `FactorReader` in aeviz/analysis/changes.py does.
import { limits } from "../data/limits.js";
import { linear } from "./dense.js";

/** Means of square blocks. A vector stays as it is, with 0 for a missing cell. @param {Float32Array} x @param {number[]} shape @returns {Float32Array} */
function pooled(x, [channels, height, width]) {
  if (!height) return x.map((value) => value || 0);
  const block = Math.ceil(Math.max(height, width) / limits.READ_SIDE);
  const [tall, wide] = [Math.ceil(height / block), Math.ceil(width / block)];
  const [sums, counts] = [0, 1].map(() => new Float32Array(channels * tall * wide));
  for (let line = 0; line < channels * height; line++) {
    const start = (Math.floor(line / height) * tall + Math.floor((line % height) / block)) * wide;
    for (let i = 0; i < width; i++) {
      sums[start + Math.floor(i / block)] += x[line * width + i];
      counts[start + Math.floor(i / block)]++;
    }
  }
  return sums.map((total, i) => total / counts[i]);
}

/** Gives each factor as a fraction of its range, or null if the tensors hold no reader. @param {Record<string, import("./dense.js").Tensor>} tensors @param {number[]} shape */
export function factorReader(tensors, shape) {
  /** @type {import("./dense.js").Rows[]} */
  const layers = [];
  for (let i = 0; tensors[`reader.${i}.weight`]; i++) {
    layers.push(linear(tensors[`reader.${i}.weight`], tensors[`reader.${i}.bias`]));
  }
  /** @param {Float32Array} x */
  const read = (x) => layers.reduce((h, layer, i) => layer(i > 1 ? h.map((u) => Math.max(u, 0)) : h), pooled(x, shape));
  return layers.length ? read : null;
}
