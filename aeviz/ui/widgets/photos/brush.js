// Strokes of a soft round brush on one channel of a code.
import { clamp } from "../maths/arrays.js";

/** @typedef {import("../parts/figure.js").Image} Image */
/** The radius is in cells, and `points` are x, y, x, y… as fractions of the code. @typedef {{channel: number, value: number, radius: number, points: number[]}} Stroke */

/** Whether a link's setting is a list of strokes. @param {any} strokes */
export const areStrokes = (strokes) =>
  Array.isArray(strokes) &&
  strokes.every(
    (each) =>
      Array.isArray(each?.points) &&
      Number.isInteger(each.channel) &&
      [each.value, each.radius, ...each.points].every((number) => Number.isFinite(number) && Math.abs(number) <= 100),
  );

/** Starts a stroke. The function that it returns takes the brush to a point, and gives the code so far. @param {Image} code @param {Omit<Stroke, "points">} brush */
export function startStroke({ pixels: under, shape }, { channel, value, radius }) {
  const [, height, width] = shape;
  const cover = new Float32Array(height * width);
  /** @type {number[] | undefined} */
  let last;
  /** @param {number[]} at @returns {Image} */
  return (at) => {
    const [x, y] = [at[0] * width - 0.5, at[1] * height - 0.5];
    const [dx, dy] = last ? [last[0] - x, last[1] - y] : [0, 0];
    const pixels = under.slice();
    last = [x, y];
    for (let n = 0, i = channel * cover.length; n < cover.length && i < pixels.length; n++, i++) {
      const [right, below] = [(n % width) - x, Math.floor(n / width) - y];
      const along = clamp((right * dx + below * dy) / (dx * dx + dy * dy || 1), 0, 1);
      const distance = Math.sqrt((right - along * dx) ** 2 + (below - along * dy) ** 2);
      cover[n] = Math.max(cover[n], Math.min(1, radius + 0.5 - distance));
      pixels[i] += cover[n] * (value - under[i]);
    }
    return { pixels, shape };
  };
}

/** @param {Image} code @param {Stroke[]} strokes */
export const painted = (code, strokes) =>
  strokes.reduce((under, stroke) => {
    const moveTo = startStroke(under, stroke);
    return stroke.points.reduce((image, y, i) => (i % 2 ? moveTo([stroke.points[i - 1], y]) : image), under);
  }, code);
