// The corruptions of aeviz/model/noise.py, for one image. The draws do not depend on the level, so a drag is smooth.
import { clamp, range } from "./arrays.js";
import { Random } from "./gaussian.js";

/** @typedef {(x: Float32Array, shape: number[], level: number, random: Random) => Float32Array} Noise */

/** @param {(value: number, u: number, level: number) => number} change @returns {Noise} */
const perPixel = (change) => (x, shape, level, random) => {
  const draws = Array.from({ length: shape[1] * shape[2] }, () => random.uniform());
  return x.map((value, i) => change(value, draws[i % draws.length], level));
};

/** @type {Record<string, Noise>} */
const NOISES = {
  gaussian: (x, _, level, random) => x.map((value) => clamp(value + level * random.normal(), 0, 1)),
  masking: perPixel((value, u, level) => (u < level ? 0 : value)),
  salt_and_pepper: perPixel((value, u, level) => (u < level ? Number(u < level / 2) : value)),
  block: (x, [, height, width], level, random) => {
    const side = Math.sqrt(level);
    const [top, left] = [random.uniform() * (1 - side), random.uniform() * (1 - side)];
    /** @param {number} position */
    const covered = (position) => position >= 0 && position < side;
    const isRow = range(height).map((i) => covered((i + 0.5) / height - top));
    const isColumn = range(width).map((j) => covered((j + 0.5) / width - left));
    return x.map((value, i) => (isRow[Math.floor(i / width) % height] && isColumn[i % width] ? 0 : value));
  },
};

/** @type {Record<string, string>} */
export const NOISE_NAMES = {
  gaussian: "Gaussian",
  masking: "Masking",
  salt_and_pepper: "Salt & pepper",
  block: "Block",
};

/** @param {Float32Array} x @param {number[]} shape @param {string} kind @param {number} level @param {number} seed */
export const corrupt = (x, shape, kind, level, seed) => NOISES[kind](x, shape, level, new Random(seed));
