// Batches are flat Float32Arrays, one row after another.

/** @type {Float32Array} */
export const EMPTY = new Float32Array();

/** @param {number} count */
export const range = (count) => Array.from({ length: count }, (_, i) => i);

/** @param {number} low @param {number} high @param {number} count */
export const linspace = (low, high, count) => range(count).map((i) => low + ((high - low) * i) / (count - 1));

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @param {Float32Array} rows @param {number} index @param {number} width */
export const row = (rows, index, width) => rows.subarray(index * width, (index + 1) * width);

/** @param {Float32Array} rows @param {number} index @param {number} width */
export function column(rows, index, width) {
  const values = new Float32Array(rows.length / width);
  for (let i = 0; i < values.length; i++) values[i] = rows[i * width + index];
  return values;
}

/** @param {Float32Array} rows @param {number} width */
export const columns = (rows, width) => range(width).map((j) => column(rows, j, width));

/** @param {ArrayLike<number>[]} rows */
export function stack(rows) {
  const flat = new Float32Array(rows.reduce((length, each) => length + each.length, 0));
  let at = 0;
  for (const each of rows) {
    flat.set(each, at);
    at += each.length;
  }
  return flat;
}

/** @param {ArrayLike<number>} values */
export function sum(values) {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

/** @param {ArrayLike<number>} a @param {ArrayLike<number>} b */
export function dot(a, b) {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/** @param {ArrayLike<number>} values */
export const mean = (values) => sum(values) / values.length;

/** @param {Float32Array} values */
export function deviation(values) {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

/** The least and the greatest value. @param {Iterable<number>} values */
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

/** The greatest absolute value. @param {Iterable<number>} values */
export const magnitude = (values) => Math.max(...extent(values).map(Math.abs));

/** @template T @param {T[]} items @param {number} n */
export const everyNth = (items, n) => items.filter((_, i) => i % n === 0);

/** Indices, from the largest value down. @param {ArrayLike<number>} values */
export const descending = (values) => range(values.length).sort((a, b) => values[b] - values[a]);

/** @param {Float32Array} a @param {Float32Array} b */
export const meanSquaredError = (a, b) => mean(a.map((value, i) => (value - b[i]) ** 2));

/** ‖a − b‖². @param {Float32Array} a @param {Float32Array} b */
export const squaredError = (a, b) => a.length * meanSquaredError(a, b);

/** @param {Float32Array} a @param {Float32Array} b @param {number} t */
export const mix = (a, b, t) => a.map((value, i) => value + t * (b[i] - value));

/** From 0 to 1 and back, as t runs from 0 to 1. @param {number} t */
export const thereAndBack = (t) => 1 - Math.abs(2 * t - 1);

/** The rows closest to a point, nearest first. @param {Float32Array} rows @param {ArrayLike<number>} point @param {number} count @param {number} [except] */
export function closest(rows, point, count, except = -1) {
  const [width, target] = [point.length, Float32Array.from(point)];
  /** @type {{index: number, squared: number}[]} */
  const found = [];
  let worst = Infinity;
  for (let index = 0, at = 0; at < rows.length; index++, at += width) {
    let squared = 0;
    for (let j = 0; j < width && squared < worst; j++) {
      const difference = rows[at + j] - target[j];
      squared += difference * difference;
    }
    if (squared >= worst || index === except) continue;
    let place = found.length;
    while (place && found[place - 1].squared > squared) place--;
    found.splice(place, 0, { index, squared });
    if (found.length > count) found.pop();
    if (found.length === count) worst = found[count - 1].squared;
  }
  return found.map(({ index, squared }) => ({ index, distance: Math.sqrt(squared) }));
}

/** The index of the closest row. @param {Float32Array} rows @param {ArrayLike<number>} point */
export const nearest = (rows, point) => closest(rows, point, 1)[0]?.index ?? 0;

/**
 * [bin centre, fraction of all values] for equal bins. Values outside the bins count toward none.
 * @param {ArrayLike<number>} values @param {number} low @param {number} high @param {number} bins
 */
export function histogram(values, low, high, bins) {
  const points = range(bins).map((i) => [low + ((i + 0.5) * (high - low)) / bins, 0]);
  for (let i = 0; i < values.length; i++) {
    const point = points[Math.floor(((values[i] - low) / (high - low)) * bins)];
    if (point) point[1] += 1 / values.length;
  }
  return points;
}

/** The values below which these fractions of all values lie. @param {Float32Array} values @param {number[]} fractions */
export function quantilesOf(values, fractions) {
  const sorted = values.slice().sort();
  return fractions.map((fraction) => sorted[Math.round(fraction * (sorted.length - 1))]);
}

/** @param {Float32Array} values */
export const median = (values) => quantilesOf(values, [0.5])[0];
