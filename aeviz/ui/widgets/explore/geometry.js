// Searching among points and codes. A search reads every row once, so nothing has to be built first.
import { closest, range, sum } from "../maths/arrays.js";

/**
 * Weights for the `count` closest points that add up to 1 and change smoothly with the place: a point's weight is all
 * on top of it, and 0 as it ceases to be among them (Franke and Nielson, 1980).
 * @param {Float32Array} points rows of two @param {ArrayLike<number>} at @param {number} count
 */
export function blendAt(points, at, count) {
  const near = closest(points, at, count + 1);
  const reach = near[near.length - 1].distance;
  const raw = near.map(({ distance }) => ((reach - distance) / (distance + 1e-9)) ** 2 + 1e-30);
  const total = sum(raw);
  return near.map(({ index }, i) => ({ index, weight: raw[i] / total }));
}

/** The mean of some rows. @param {Float32Array} rows @param {number} width @param {ArrayLike<number>} indices @param {number[]} [weights] */
export function meanOf(rows, width, indices, weights) {
  const total = new Float64Array(width);
  for (let i = 0; i < indices.length; i++) {
    const weight = weights?.[i] ?? 1 / indices.length;
    for (let j = 0; j < width; j++) total[j] += weight * rows[indices[i] * width + j];
  }
  return Float32Array.from(total);
}

/** The indices that pass a test, in order. @param {number} count @param {(index: number) => boolean} passes */
export function indicesWhere(count, passes) {
  const found = new Int32Array(count);
  let length = 0;
  for (let i = 0; i < count; i++) if (passes(i)) found[length++] = i;
  return found.slice(0, length);
}

const BANDS = 256;

/** The points that a closed line winds around. @param {Float32Array} points rows of two @param {number[]} line x, y, x, y… */
export function enclosed(points, line) {
  const heights = line.filter((_, i) => i % 2);
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  const bandOf = (/** @type {number} */ y) => Math.floor(((y - low) / (high - low)) * BANDS);
  /** The edges that reach into each horizontal band. @type {number[][]} */
  const bands = Array.from({ length: BANDS + 1 }, () => []);
  for (let a = 0; a < line.length && high > low; a += 2) {
    const ends = [bandOf(line[a + 1]), bandOf(line[(a + 3) % line.length])];
    for (let band = Math.min(...ends); band <= Math.max(...ends); band++) bands[band].push(a);
  }
  return indicesWhere(points.length / 2, (i) => {
    const x = points[2 * i];
    const y = points[2 * i + 1];
    if (y <= low || y >= high) return false;
    let winding = 0;
    for (const a of bands[bandOf(y)]) {
      const b = (a + 2) % line.length;
      if (line[a + 1] > y === line[b + 1] > y) continue;
      const crossing = line[a] + ((y - line[a + 1]) / (line[b + 1] - line[a + 1])) * (line[b] - line[a]);
      if (crossing > x) winding += Math.sign(line[b + 1] - line[a + 1]);
    }
    return winding !== 0;
  });
}

/** The place at a fraction of a line's length. @param {number[]} line x, y, x, y… @param {number} fraction */
export function along(line, fraction) {
  const corners = range(line.length / 2).map((n) => line.slice(2 * n, 2 * n + 2));
  const lengths = corners.slice(1).map(([x, y], n) => Math.hypot(x - corners[n][0], y - corners[n][1]));
  let left = fraction * sum(lengths);
  for (const [n, length] of lengths.entries()) {
    if (left < length) return corners[n].map((start, j) => start + (left / length) * (corners[n + 1][j] - start));
    left -= length;
  }
  return line.slice(-2);
}

/** Whether a setting is a line of at least so many corners. @param {any} line @param {number} corners */
export const isLine = (line, corners) =>
  Array.isArray(line) && line.length >= 2 * corners && line.length % 2 === 0 && line.every(Number.isFinite);
