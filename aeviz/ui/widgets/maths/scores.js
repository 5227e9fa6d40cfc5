// The measures of aeviz/analysis/disentanglement.py that must follow a drag. Codes and factors come as columns.
import { limits } from "../data/limits.js";
import { descending, deviation, dot, extent, mean, range } from "./arrays.js";

/** @param {Float32Array} values */
function equalWidthBins(values) {
  const [[low, high], { BINS }] = [extent(values), limits];
  const bins = new Uint8Array(values.length);
  for (let i = 0; i < bins.length; i++) bins[i] = Math.min(BINS - 1, ((values[i] - low) / (high - low || 1)) * BINS);
  return bins;
}

/** A discrete factor's level, or a continuous factor's bin. @param {Float32Array} values */
export function factorClasses(values) {
  const levels = [...new Set(values)];
  return levels.length > limits.MAX_LEVELS ? equalWidthBins(values) : Uint8Array.from(values, (v) => levels.indexOf(v));
}

/** @param {Uint8Array} a @param {Uint8Array} [b] for the joint entropy */
function entropy(a, b) {
  const { MAX_LEVELS, BINS } = limits;
  const counts = new Float64Array(MAX_LEVELS * BINS);
  for (let i = 0; i < a.length; i++) counts[a[i] * BINS + (b ? b[i] : 0)] += 1 / a.length;
  return counts.reduce((total, fraction) => (fraction ? total - fraction * Math.log(fraction) : total), 0);
}

/** I(zⱼ; vₖ) / H(vₖ), as [factor][latent]. @param {Float32Array[]} codes @param {Uint8Array[]} classes */
export function information(codes, classes) {
  const binned = codes.map(equalWidthBins);
  const spread = binned.map((z) => entropy(z));
  return classes.map((v) => {
    const whole = entropy(v);
    return binned.map((z, j) => Math.max(0, (whole + spread[j] - entropy(v, z)) / (whole || 1)));
  });
}

/** The mutual information gap. @param {number[][]} fractions from `information` */
export function mig(fractions) {
  const ranked = fractions.map((each) => [...each].sort((a, b) => b - a));
  return mean(ranked.map(([best, second = 0]) => best - second));
}

/** Pearson correlations, as [column of a][column of b]. @param {Float32Array[]} a @param {Float32Array[]} b */
export function correlation(a, b) {
  /** @param {Float32Array} values */
  const standard = (values) => {
    const [centre, spread] = [mean(values), deviation(values) || 1];
    return values.map((value) => (value - centre) / spread);
  };
  const others = b.map(standard);
  return a.map(standard).map((x) => others.map((y) => dot(x, y) / x.length));
}

/** @param {Float32Array} code one latent's posterior means */
export const isActive = (code) => deviation(code) ** 2 > limits.ACTIVE_VARIANCE;

/** Two coordinates after their axes are turned. @param {number} a @param {number} b @param {number} degrees */
export function turn(a, b, degrees) {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return [cos * a - sin * b, sin * a + cos * b];
}

/** @param {Float32Array[]} codes @param {number} i @param {number} j @param {number} degrees */
export function rotate(codes, i, j, degrees) {
  const [cos, sin] = turn(1, 0, degrees);
  const turned = [...codes];
  turned[i] = codes[i].map((a, n) => cos * a - sin * codes[j][n]);
  turned[j] = codes[i].map((a, n) => sin * a + cos * codes[j][n]);
  return turned;
}

/**
 * For each latent of `leader`, the latent of `codes` that follows it, and with which sign. The strongest pairs are
 * taken first, and an unused latent never takes the partner of a used one.
 * @param {Float32Array[]} leader @param {Float32Array[]} codes of the same images
 */
export function matchLatents(leader, codes) {
  const r = correlation(leader, codes);
  const [leads, follows] = [leader.map(isActive), codes.map(isActive)];
  const strength = r.flatMap((each, i) =>
    each.map((v, j) => Math.abs(v) + 2 * +follows[j] + +(follows[j] && leads[i])),
  );
  /** @type {({latent: number, sign: number} | undefined)[]} */
  const slots = leader.map(() => undefined);
  const free = new Set(range(codes.length));
  for (const pair of descending(strength)) {
    const [i, j] = [Math.floor(pair / codes.length), pair % codes.length];
    if (!slots[i] && free.delete(j)) slots[i] = { latent: j, sign: r[i][j] < 0 ? -1 : 1 };
  }
  return [...slots, ...[...free].map((latent) => ({ latent, sign: 1 }))];
}
