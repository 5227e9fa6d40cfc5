// Examples to a network's inputs, and its outputs back to examples, as in aeviz/model/scalings.py.
import { clamp } from "./arrays.js";
import { sigmoid } from "./dense.js";

/** @typedef {Record<"inputs" | "examples", import("./dense.js").Rows>} Scaling */

/** A decoder's output becomes pixels in place. @param {boolean} isLinear @returns {Scaling} */
const ofPixels = (isLinear) => ({
  inputs: (x) => x,
  examples(output) {
    for (let i = 0; i < output.length; i++) output[i] = isLinear ? clamp(output[i], 0, 1) : sigmoid(output[i]);
    return output;
  },
});

/** @param {Summary} summary @returns {Scaling} */
export const scalingOf = ({ code }) => ofPixels(code.linear);
