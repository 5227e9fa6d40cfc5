// Pen strokes as pixels. A stroke is a flat list x, y, x, y… of whole numbers on a square of side PAD.
import { limits } from "../data/limits.js";
import { clamp, extent, sum } from "./arrays.js";

export const PAD = 255;
const SMALLEST_DIGIT = 0.2 * PAD; // anything smaller is the start of a stroke, and is not blown up to fill the box

/**
 * How much of each pixel the strokes cover.
 * @param {number[][]} strokes in pixels @param {number} height @param {number} width @param {number} thickness
 */
export function coverage(strokes, height, width, thickness) {
  const ink = new Float32Array(height * width);
  const reach = thickness / 2 + 0.5;
  for (const stroke of strokes) {
    for (let k = 0; k < stroke.length; k += 2) {
      const [ax, ay, bx = ax, by = ay] = stroke.slice(k, k + 4);
      const length = (bx - ax) ** 2 + (by - ay) ** 2 || 1;
      const [right, bottom] = [Math.min(width, Math.max(ax, bx) + reach), Math.min(height, Math.max(ay, by) + reach)];
      for (let i = Math.max(0, Math.floor(Math.min(ay, by) - reach)); i < bottom; i++) {
        for (let j = Math.max(0, Math.floor(Math.min(ax, bx) - reach)); j < right; j++) {
          const t = clamp(((j + 0.5 - ax) * (bx - ax) + (i + 0.5 - ay) * (by - ay)) / length, 0, 1);
          const distance = Math.hypot(j + 0.5 - ax - t * (bx - ax), i + 0.5 - ay - t * (by - ay));
          ink[i * width + j] = Math.max(ink[i * width + j], Math.min(1, reach - distance));
        }
      }
    }
  }
  return ink;
}

/** A drawing the way MNIST has its digits: fitted to 20×20, with MNIST's stroke, centred by mass. @param {number[][]} strokes */
export function digitFrom(strokes) {
  const { DIGIT_SIDE: SIDE, DIGIT_BOX: BOX, DIGIT_STROKE: STROKE } = limits;
  if (!strokes.length) return new Float32Array(SIDE * SIDE);
  const spans = [0, 1].map((axis) => extent(strokes.flatMap((stroke) => stroke.filter((_, i) => i % 2 === axis))));
  const scale = (BOX - STROKE) / Math.max(SMALLEST_DIGIT, ...spans.map(([low, high]) => high - low));
  /** @param {number[]} centre */
  const drawnAt = (centre) => {
    const placed = strokes.map((stroke) =>
      stroke.map((value, i) => centre[i % 2] + scale * (value - sum(spans[i % 2]) / 2)),
    );
    return coverage(placed, SIDE, SIDE, STROKE);
  };
  const ink = drawnAt([SIDE / 2, SIDE / 2]);
  const mass = [
    sum(ink.map((value, i) => value * (i % SIDE))),
    sum(ink.map((value, i) => value * Math.floor(i / SIDE))),
  ];
  return drawnAt(mass.map((moment) => SIDE - moment / sum(ink)));
}
