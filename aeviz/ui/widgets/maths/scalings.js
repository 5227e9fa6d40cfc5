// Examples to a network's inputs, and its outputs back to examples, as in aeviz/model/scalings.py.
import { clamp, descending, sum } from "./arrays.js";
import { sigmoid } from "./dense.js";

/**
 * `examples` takes a decoder's output, and `fromInputs` what is laid out as the encoder's inputs are.
 * @typedef {Record<"inputs" | "examples" | "fromInputs", import("./dense.js").Rows>} Scaling
 */

const MAX_STANDARDIZED = 1e6;

/** A decoder's output becomes pixels in place. @param {boolean} isLinear @returns {Scaling} */
const ofPixels = (isLinear) => ({
  inputs: (x) => x,
  examples(output) {
    for (let i = 0; i < output.length; i++) output[i] = isLinear ? clamp(output[i], 0, 1) : sigmoid(output[i]);
    return output;
  },
  fromInputs: (inputs) => inputs.map((value) => clamp(value, 0, 1)),
});

/** A number goes in standardized, a category as one 1 among 0s, and a missing cell as 0. @param {import("../kinds/kind.js").Described} kind @returns {Scaling} */
function ofVectors({ columns, categories, centre, scale }) {
  /** How many names each column has; a column of numbers has none. */
  const counts = columns.map((name) => (Object.hasOwn(categories, name) ? categories[name].length : 0));
  const [size, width] = [columns.length, sum(counts.map((count) => count || 1))];
  /** @param {Float32Array} x */
  const inputs = (x) => {
    const scaled = new Float32Array((x.length / size) * width);
    for (let i = 0, at = 0; i < x.length; at += counts[i++ % size] || 1) {
      const j = i % size;
      if (!counts[j]) scaled[at] = clamp((x[i] - centre[j]) / scale[j], -MAX_STANDARDIZED, MAX_STANDARDIZED) || 0;
      else if (Number.isInteger(x[i]) && x[i] >= 0 && x[i] < counts[j]) scaled[at + x[i]] = 1;
    }
    return scaled;
  };
  /** @param {Float32Array} output */
  const examples = (output) => {
    const x = new Float32Array((output.length / width) * size);
    for (let i = 0, at = 0; i < x.length; at += counts[i++ % size] || 1) {
      const j = i % size;
      x[i] = counts[j] ? descending(output.subarray(at, at + counts[j]))[0] : centre[j] + scale[j] * output[at];
    }
    return x;
  };
  return { inputs, examples, fromInputs: examples };
}

/** @param {Summary} summary @returns {Scaling} */
export const scalingOf = ({ kind, code }) => (kind.columns.length ? ofVectors(kind) : ofPixels(code.linear));
