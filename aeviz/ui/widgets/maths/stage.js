// Draws a generated data set's image from factor values, as stamped.py and cats.py in aeviz/datasets/builtin do.
import { clamp } from "./arrays.js";

/** @typedef {{name: string, low: number, high: number, levels: number | null, words: string[]}} Factor */
/** @typedef {{side: number, factors: Factor[], zoom: number, stamps: ArrayLike<number>[], strokes?: number[][]}} Stage */

const STROKE_NUMBERS = 9;

/** @param {Stage} stage @param {ArrayLike<number>} values */
function stamped({ side, zoom, factors, stamps }, values) {
  const { x, y, rotation, size = 1, shape = 0 } = Object.fromEntries(factors.map(({ name }, i) => [name, values[i]]));
  const stamp = stamps[Math.round(shape)];
  const width = Math.sqrt(stamp.length);
  const [cos, sin] = [Math.cos, Math.sin].map((part) => part((rotation * Math.PI) / 180) / (zoom * size));
  /** @param {number} i @param {number} j */
  const at = (i, j) => (i < 0 || j < 0 || i >= width || j >= width ? 0 : stamp[i * width + j]);
  return new Float32Array(side * side).map((_, pixel) => {
    const right = (pixel % side) + 0.5 - side / 2 - x;
    const down = Math.floor(pixel / side) + 0.5 - side / 2 + y;
    const u = cos * right - sin * down + width / 2 - 0.5;
    const v = sin * right + cos * down + width / 2 - 0.5;
    const i = Math.floor(v);
    const j = Math.floor(u);
    const upper = (j + 1 - u) * at(i, j) + (u - j) * at(i, j + 1);
    const lower = (j + 1 - u) * at(i + 1, j) + (u - j) * at(i + 1, j + 1);
    return (i + 1 - v) * upper + (v - i) * lower;
  });
}

/** @param {number} side @param {number[][]} terms the strokes' numbers at 0, then what each factor adds @param {ArrayLike<number>} values */
function painted(side, [base, ...slopes], values) {
  const numbers = base.map((start, i) => slopes.reduce((total, slope, k) => total + slope[i] * values[k], start));
  const image = new Float32Array(3 * side * side);
  for (let at = 0; at < numbers.length; at += STROKE_NUMBERS) {
    const [ax, ay, aRadius, bx, by, bRadius, ...colour] = numbers.slice(at, at + STROKE_NUMBERS);
    const [dx, dy, reach] = [bx - ax, by - ay, Math.max(aRadius, bRadius) + 0.5];
    const length = Math.max(dx * dx + dy * dy, 1e-9);
    const [right, bottom] = [Math.min(side, Math.max(ax, bx) + reach), Math.min(side, Math.max(ay, by) + reach)];
    for (let i = Math.max(0, Math.floor(Math.min(ay, by) - reach)); i < bottom; i++) {
      for (let j = Math.max(0, Math.floor(Math.min(ax, bx) - reach)); j < right; j++) {
        const along = clamp(((j + 0.5 - ax) * dx + (i + 0.5 - ay) * dy) / length, 0, 1);
        const distance = Math.sqrt((j + 0.5 - ax - along * dx) ** 2 + (i + 0.5 - ay - along * dy) ** 2);
        const cover = clamp(aRadius + 0.5 + along * (bRadius - aRadius) - distance, 0, 1);
        for (let c = 0, pixel = i * side + j; c < 3; c++, pixel += side * side) {
          image[pixel] += cover * (colour[c] - image[pixel]);
        }
      }
    }
  }
  return image;
}

/** @param {Stage} stage @param {ArrayLike<number>} values in the order of `stage.factors` */
export const drawFactors = (stage, values) =>
  stage.strokes ? painted(stage.side, stage.strokes, values) : stamped(stage, values);
