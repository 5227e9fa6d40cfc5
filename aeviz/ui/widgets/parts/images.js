import { magnitude } from "../maths/arrays.js";
import { contextOf, el } from "./dom.js";
import { channelsOf } from "./theme.js";

/** @typedef {import("./figure.js").Image} Image */

const GUTTER = 0.22;

/** Rows of images as one, with a line between them. @param {Float32Array} rows @param {number[]} shape @param {number} across @returns {Image} */
export function mosaic(rows, [channels, height, width], across) {
  const count = rows.length / (channels * height * width);
  const [tall, wide] = [Math.max(1, Math.ceil(count / across)) * (height + 1) - 1, across * (width + 1) - 1];
  const pixels = new Float32Array(channels * tall * wide).fill(GUTTER);
  for (let line = 0; line < count * channels * height; line++) {
    const [n, c, y] = [Math.floor(line / (channels * height)), Math.floor(line / height) % channels, line % height];
    const at = (c * tall + Math.floor(n / across) * (height + 1) + y) * wide + (n % across) * (width + 1);
    pixels.set(rows.subarray(line * width, (line + 1) * width), at);
  }
  return { pixels, shape: [channels, tall, wide] };
}

/** Values from 0 to 1 as colours from `low` to `high`. @param {Float32Array} values @param {number[]} shape @param {string} low @param {string} high @returns {Image} */
export function tinted(values, [, height, width], low, high) {
  const [from, to, area] = [channelsOf(low), channelsOf(high), height * width];
  const pixels = new Float32Array(3 * area).map((_, i) => {
    const c = Math.floor(i / area);
    return (from[c] + values[i % area] * (to[c] - from[c])) / 255;
  });
  return { pixels, shape: [3, height, width] };
}

/** A grey image over a dim blue one, which shows where it started. @param {Float32Array} now @param {Float32Array} start @param {number[]} shape @returns {Image} */
export function overGhost(now, start, shape) {
  const ghost = tinted(start, shape, "#000000", "#2c3c96");
  return { ...ghost, pixels: ghost.pixels.map((value, i) => value + now[i % now.length] * (1 - value)) };
}

/** |a − b|, the largest over the channels. @param {Float32Array} a @param {Float32Array} b @param {number[]} shape */
export function errorMap(a, b, shape) {
  const errors = new Float32Array(shape[1] * shape[2]);
  for (let i = 0; i < a.length; i++)
    errors[i % errors.length] = Math.max(errors[i % errors.length], Math.abs(a[i] - b[i]));
  return tinted(errors, shape, "#000000", "#ff9420");
}

/** Weights as greys, with 0 in the middle and the strongest at black or white. @param {Float32Array} weights */
export function centredGreys(weights) {
  const reach = magnitude(weights) || 1;
  return weights.map((weight) => 0.5 + (0.5 * weight) / reach);
}

/** @param {Image} image @param {HTMLCanvasElement} [canvas] to draw on */
export function toCanvas({ pixels, shape: [channels, height, width] }, canvas = el("canvas")) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const image = new ImageData(width, height);
  const plane = channels === 3 ? height * width : 0;
  for (let i = 0; i < height * width; i++) {
    for (let c = 0; c < 3; c++) image.data[4 * i + c] = 255 * pixels[c * plane + i];
    image.data[4 * i + 3] = 255;
  }
  contextOf(canvas).putImageData(image, 0, 0);
  return canvas;
}

/** @param {HTMLCanvasElement} canvas @returns {Image} */
export function fromCanvas(canvas) {
  const { data, width, height } = contextOf(canvas).getImageData(0, 0, canvas.width, canvas.height);
  const area = width * height;
  const pixels = new Float32Array(3 * area).map((_, i) => data[4 * (i % area) + Math.floor(i / area)] / 255);
  return { pixels, shape: [3, height, width] };
}

/** A copy in which every pixel is a whole square, at least `side` across. @param {HTMLCanvasElement} canvas @param {number} side */
export function enlarged(canvas, side) {
  const scale = Math.ceil(side / Math.max(canvas.width, canvas.height));
  const large = el("canvas", { width: canvas.width * scale, height: canvas.height * scale });
  const ctx = contextOf(large);
  ctx.imageSmoothingEnabled = false;
  ctx.drawImage(canvas, 0, 0, large.width, large.height);
  return large;
}
