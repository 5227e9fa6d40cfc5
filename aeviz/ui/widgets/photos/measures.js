// What is measured on photos and on their codes, and the two baselines.
import { clamp, dot, linspace, meanSquaredError, range, sum } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";

/** @typedef {import("../parts/figure.js").Image} Image */

const [PATCHES_ACROSS, POWER_ITERATIONS] = [32, 12];

/** The peak signal-to-noise ratio, in decibels. @param {Image} a @param {Image} b */
export const psnr = (a, b) => -10 * Math.log10(Math.max(1e-10, meanSquaredError(a.pixels, b.pixels)));

/** An image from the value at each channel, row and column. @param {number[]} shape @param {(c: number, v: number, u: number, i: number) => number} valueAt @returns {Image} */
export function imageOf(shape, valueAt) {
  const pixels = new Float32Array(shape[0] * shape[1] * shape[2]);
  for (let c = 0, i = 0; c < shape[0]; c++) {
    for (let v = 0; v < shape[1]; v++) for (let u = 0; u < shape[2]; u++, i++) pixels[i] = valueAt(c, v, u, i);
  }
  return { pixels, shape };
}

/** @param {Image} image @param {number} c @returns {Image} */
export function channelOf({ pixels, shape: [, height, width] }, c) {
  return { pixels: pixels.subarray(c * height * width, (c + 1) * height * width), shape: [1, height, width] };
}

/** @param {Image} image @param {boolean} isUpsideDown or else left and right change places */
export function mirrored({ pixels, shape }, isUpsideDown) {
  const [, height, width] = shape;
  return imageOf(shape, (_, v, u, i) => pixels[i + (isUpsideDown ? (height - 1 - 2 * v) * width : width - 1 - 2 * u)]);
}

/** Keys's kernel. @param {number} distance */
function cubic(distance) {
  const d = Math.abs(distance);
  return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : d < 2 ? ((-0.5 * d + 2.5) * d - 4) * d + 2 : 0;
}

/** Each row at another length, and then rows and columns exchanged. @param {Image} image @param {number} length */
function stretchedAndTurned({ pixels, shape: [channels, height, width] }, length) {
  const spread = Math.max(1, width / length);
  const taps = range(length).map((at) => {
    const centre = ((at + 0.5) * width) / length;
    const [first, last] = [-2, 2].map((side) => clamp(Math.round(centre + side * spread), 0, width));
    const weights = range(last - first).map((i) => cubic((first + i + 0.5 - centre) / spread));
    return { first, weights, total: sum(weights) };
  });
  return imageOf([channels, length, height], (c, at, line) => {
    const { first, weights, total } = taps[at];
    let value = 0;
    for (let i = 0; i < weights.length; i++) value += weights[i] * pixels[(c * height + line) * width + first + i];
    return value / total;
  });
}

/** A square image at another size: bicubic and without aliasing, as Pillow does it. @param {Image} image @param {number} side */
export const resized = (image, side) => stretchedAndTurned(stretchedAndTurned(image, side), side);

/** @param {Image} image @returns {Image} */
export const clamped = ({ pixels, shape }) => ({ pixels: pixels.map((value) => clamp(value, 0, 1)), shape });

/** A photo shrunk to about so many numbers, and enlarged again. @param {Image} photo @param {number} numbers */
export function throughBicubic(photo, numbers) {
  const side = Math.round(Math.sqrt(numbers / photo.shape[0]));
  return clamped(resized(clamped(resized(photo, side)), photo.shape[1]));
}

/** Makes the axes orthonormal, in place. One that adds no direction becomes 0. @param {Float32Array[]} axes */
function orthonormalize(axes) {
  for (const [j, axis] of axes.entries()) {
    const before = Math.sqrt(dot(axis, axis));
    for (const earlier of axes.slice(0, j)) addTo(axis, earlier, -dot(axis, earlier));
    const length = Math.sqrt(dot(axis, axis));
    axis.set(axis.map((value) => (length > 1e-5 * before ? value / length : 0)));
  }
  return axes;
}

/** @template {Float32Array} T @param {T} total @param {Float32Array} values @param {number} weight */
function addTo(total, values, weight) {
  for (let i = 0; i < total.length; i++) total[i] += weight * values[i];
  return total;
}

/** Each square of a photo from its first principal components, which are fitted to this photo. @param {Image} photo @param {number} cell the squares' side @param {number} components */
export function throughPatchPca({ pixels, shape }, cell, components) {
  const [colours, side] = shape;
  /** @param {number} top @param {number} left */
  const patchAt = (top, left) =>
    imageOf([colours, cell, cell], (c, v, u) => pixels[(c * side + top + v) * side + left + u]).pixels;
  const corners = linspace(0, side - cell, PATCHES_ACROSS).map(Math.round);
  const patches = corners.flatMap((top) => corners.map((left) => patchAt(top, left)));
  const blank = () => new Float32Array(colours * cell * cell);
  const mean = patches.reduce((total, patch) => addTo(total, patch, 1 / patches.length), blank());
  for (const patch of patches) addTo(patch, mean, -1);
  const random = new Random(0);
  /** @type {Float32Array[]} */
  let axes = range(components).map(() => random.normals(mean.length));
  for (const _ of range(POWER_ITERATIONS)) {
    axes = orthonormalize(
      axes.map((axis) => patches.reduce((total, each) => addTo(total, each, dot(each, axis)), blank())),
    );
  }
  const across = side / cell;
  const rebuilt = range(across * across).map((n) => {
    const patch = addTo(patchAt(cell * Math.floor(n / across), cell * (n % across)), mean, -1);
    return axes.reduce((total, axis) => addTo(total, axis, dot(patch, axis)), mean.slice());
  });
  /** @param {number} c @param {number} v @param {number} u */
  const valueAt = (c, v, u) =>
    rebuilt[Math.floor(v / cell) * across + Math.floor(u / cell)][(c * cell + (v % cell)) * cell + (u % cell)];
  return clamped(imageOf(shape, valueAt));
}

/** The correlation of each cell with the one below it, in the channel where that is highest. @param {Image} code */
export function neighbourCorrelation(code) {
  const [channels, , width] = code.shape;
  const correlations = range(channels).map((c) => {
    const { pixels } = channelOf(code, c);
    const [upper, lower] = [pixels.subarray(0, -width), pixels.subarray(width)].map((part) => {
      const centre = sum(part) / part.length;
      return part.map((value) => value - centre);
    });
    return dot(upper, lower) / Math.sqrt(dot(upper, upper) * dot(lower, lower) || 1);
  });
  return Math.max(...correlations);
}

/** The sum over the channels of |value|. @param {Image} image */
export function strength({ pixels, shape: [channels, height, width] }) {
  const area = height * width;
  return imageOf([1, height, width], (_, __, ___, i) => {
    let total = 0;
    for (let c = 0; c < channels; c++) total += Math.abs(pixels[c * area + i]);
    return total;
  });
}

/** @param {Image} a @param {Image} b */
export const difference = (a, b) => imageOf(a.shape, (_, __, ___, i) => a.pixels[i] - b.pixels[i]);
