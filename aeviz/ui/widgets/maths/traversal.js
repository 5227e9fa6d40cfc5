// Moving one latent while the others stay, as in aeviz/analysis/traversal.py.
import { linspace } from "./arrays.js";

export const REACH = 3;

/** @param {number[]} values @param {number} slot @param {number} value */
export const withValue = (values, slot, value) => values.map((old, i) => (i === slot ? value : old));

/** @param {number[]} values @param {number} slot @param {number} steps @param {number} reach */
export const traversal = (values, slot, steps, reach) =>
  linspace(-reach, reach, steps).map((value) => withValue(values, slot, value));

/** There and back, for t from 0 to 1. @param {number} t @param {number} reach */
export const swing = (t, reach) => reach * Math.sin(2 * Math.PI * t);
