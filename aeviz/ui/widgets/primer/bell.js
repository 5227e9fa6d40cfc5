// A Gaussian on a line, with its two sliders, and the layout that the primer's scenes share.
import { linspace } from "../maths/arrays.js";
import { LOG_ROOT_TWO_PI } from "../maths/gaussian.js";
import { chart } from "../parts/chart.js";
import { slider } from "../parts/controls.js";
import { beside, symbolOf } from "../parts/dom.js";

/** @typedef {[initial: number, min: number, max: number]} Range */

const POINTS = 321;

/** log 𝒩(z; μ, σ²). @param {number} z */
export const logDensity = (z, mu = 0, sigma = 1) => -0.5 * ((z - mu) / sigma) ** 2 - Math.log(sigma) - LOG_ROOT_TWO_PI;

/** @param {number} low @param {number} high @param {(z: number) => number} height */
export const curve = (low, high, height) => linspace(low, high, POINTS).map((z) => [z, height(z)]);

/** The width of bars that fill the area under a `curve`. @param {number} low @param {number} high */
export const stepOf = (low, high) => (high - low) / (POINTS - 1);

/** @param {SceneContext} context @param {string} role @param {Range} means @param {Range} widths */
export function bell({ settings }, role, means, widths) {
  const mu = settings.number("mu", means[0], { min: means[1], max: means[2] });
  const sigma = settings.number("sigma", widths[0], { min: widths[1], max: widths[2] });
  return {
    mu,
    sigma,
    sliders: [slider("Mean μ", mu), slider("Standard deviation σ", sigma)].map((node) => symbolOf(role, node)),
    /** @param {number} z */
    logDensity: (z) => logDensity(z, mu.value, sigma.value),
    /** @param {number} z */
    density: (z) => Math.exp(logDensity(z, mu.value, sigma.value)),
  };
}

/** One large chart, with a column beside it. @param {string} title */
export function largeChart(title) {
  const made = chart(title, [54, 23.5], [28, 14]);
  return { draw: made.draw, with: (/** @type {HTMLElement[]} */ ...parts) => [made.node, beside(20, ...parts)] };
}
