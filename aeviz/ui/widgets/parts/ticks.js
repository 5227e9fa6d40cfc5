// Round numbers for axes.
import { range } from "../maths/arrays.js";
import { fixed } from "./dom.js";

/** @typedef {[number, string]} Tick */

/** About `count` steps of 1, 2 or 5 times a power of ten. @param {number} low @param {number} high @param {number} count @returns {Tick[]} */
export function linearTicks(low, high, count) {
  if (!(high > low) || !Number.isFinite(high - low)) return [];
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => 1.3 * factor * power >= rough) ?? 10);
  const [first, last] = [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)];
  const digits = Math.min(20, Math.max(0, -Math.floor(Math.log10(step) + 1e-9)));
  return range(last - first + 1).map((i) => [(first + i) * step, fixed((first + i) * step, digits)]);
}

/** @param {number} low @param {number} high @returns {Tick[]} */
export function logTicks(low, high) {
  const compact = new Intl.NumberFormat("en", { notation: "compact" });
  const first = Math.ceil(Math.log10(low) - 1e-9);
  const powers = range(Math.floor(Math.log10(high) + 1e-9) - first + 1).map((i) => 10 ** (first + i));
  return powers.map((power) => [power, compact.format(power)]);
}
