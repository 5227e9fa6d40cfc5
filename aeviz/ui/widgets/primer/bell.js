// A Gaussian on a line, with its two sliders, and the layout that the primer's scenes share.
import { logNormal } from "../maths/gaussian.js";
import { chart } from "../parts/chart.js";
import { slider } from "../parts/controls.js";
import { beside, symbolOf } from "../parts/dom.js";

/** @typedef {[initial: number, min: number, max: number]} Range */

/** Enough points for the narrowest bell. */
export const POINTS = 321;

/** @param {SceneContext} context @param {string} role @param {Range} means @param {Range} widths */
export function bell({ settings }, role, means, widths) {
  const mu = settings.number("mu", means[0], { min: means[1], max: means[2] });
  const sigma = settings.number("sigma", widths[0], { min: widths[1], max: widths[2] });
  return {
    mu,
    sigma,
    sliders: [slider("Mean μ", mu), slider("Standard deviation σ", sigma)].map((node) => symbolOf(role, node)),
    /** @param {number} z */
    logDensity: (z) => logNormal(z, mu.value, sigma.value),
    /** @param {number} z */
    density: (z) => Math.exp(logNormal(z, mu.value, sigma.value)),
  };
}

/** One large chart, with a column beside it. @param {string} title */
export function largeChart(title) {
  const made = chart(title, [54, 23.5], [28, 14]);
  return { draw: made.draw, with: (/** @type {HTMLElement[]} */ ...parts) => [made.node, beside(20, ...parts)] };
}
