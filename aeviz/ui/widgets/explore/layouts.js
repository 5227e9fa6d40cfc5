// Where the examples lie on the map, and the way back from a place to a code. Places run from 0 to 1, with y up.
import { column, extent, nearest, row } from "../maths/arrays.js";
import { symbol } from "../models/axes.js";
import { blendAt, meanOf } from "./geometry.js";

/**
 * @typedef {object} Layout
 * @property {string} id "embedding", "pca", or the numbers of two latents
 * @property {Float32Array} points rows of two
 * @property {{name: string, low: number, span: number}[] | null} axes if they have a meaning
 * @property {(at: number[]) => {z: Float32Array, label: number}} codeAt
 * @property {string} how `codeAt` works, in words
 */

const BLENDED = 8;

/** Scales rows of two, in place, so that each column runs from 0 to 1. @param {Float32Array} points */
function fit(points) {
  return [0, 1].map((axis) => {
    let [low, high] = extent(column(points, axis, 2));
    if (high === low) [low, high] = [low - 1, low + 1];
    for (let i = axis; i < points.length; i += 2) points[i] = (points[i] - low) / (high - low);
    return { low, span: high - low };
  });
}

/**
 * The codes along two directions at right angles.
 * @param {DatasetEncoding} encoding @param {string} id @param {Float32Array[]} directions @param {string[]} names
 * @param {number[]} origins what each axis reads at the mean code @param {string} how @returns {Layout}
 */
function linear(encoding, id, directions, names, origins, how) {
  const { codes, count, width } = encoding;
  const centre = row(encoding.basis, 0, width);
  const points = new Float32Array(2 * count);
  for (const [axis, direction] of directions.entries()) {
    const used = Int32Array.from(direction.keys()).filter((j) => direction[j] !== 0);
    for (let i = 0; i < count; i++) {
      let value = origins[axis];
      for (let n = 0; n < used.length; n++)
        value += (codes[i * width + used[n]] - centre[used[n]]) * direction[used[n]];
      points[2 * i + axis] = value;
    }
  }
  const axes = fit(points).map((scale, axis) => ({ ...scale, name: names[axis] }));
  /** @param {number[]} at */
  const codeAt = (at) => {
    const [x, y] = axes.map(({ low, span }, axis) => low + span * at[axis] - origins[axis]);
    const z = centre.map((value, j) => value + x * directions[0][j] + y * directions[1][j]);
    return { z, label: encoding.known.classes ? encoding.classOf(nearest(points, at)) : 0 };
  };
  return { id, points, axes, codeAt, how };
}

/** @param {DatasetEncoding} encoding */
function principalLayout(encoding) {
  const directions = [2, 3].map((i) => row(encoding.basis, i, encoding.width));
  const how = "The pointer gives the first two principal components. The others stay at their mean.";
  return linear(encoding, "pca", directions, ["PC 1", "PC 2"], [0, 0], how);
}

/** @param {DatasetEncoding} encoding @param {number[]} latents */
function latentLayout(encoding, latents) {
  const directions = latents.map((latent) => new Float32Array(encoding.width).fill(1, latent, latent + 1));
  const [names, origins] = [latents.map(symbol), latents.map((latent) => encoding.basis[latent])];
  const rest = encoding.width > 2 ? "The other latents stay at their mean." : "That is the whole code.";
  const how = `The pointer gives ${names.join(" and ")}. ${rest}`;
  return linear(encoding, latents.join(" "), directions, names, origins, how);
}

/** @param {DatasetEncoding} encoding @param {AbortSignal} signal @param {(progress: import("./encoding.js").Progress) => void} [onProgress] @returns {Promise<Layout>} */
export async function embeddedLayout(encoding, signal, onProgress) {
  const points = (await encoding.part("embedding", signal, onProgress)).points.slice();
  fit(points);
  /** @param {number[]} at */
  const codeAt = (at) => {
    const blend = blendAt(points, at, BLENDED);
    const [near, weights] = [blend.map(({ index }) => index), blend.map(({ weight }) => weight)];
    return { z: meanOf(encoding.codes, encoding.width, near, weights), label: encoding.classOf(near[0]) };
  };
  const how = `t-SNE has no inverse, so this blends the codes of the ${BLENDED} nearest points, the nearest most.`;
  return { id: "embedding", points, axes: null, codeAt, how };
}

/** @param {DatasetEncoding} encoding @param {unknown} id */
export const isLayout = (encoding, id) =>
  id === "embedding" ||
  id === "pca" ||
  (typeof id === "string" && /^\d+ \d+$/.test(id) && id.split(" ").every((latent) => Number(latent) < encoding.width));

/** @param {DatasetEncoding} encoding @param {string} id "pca", or the numbers of two latents */
export const linearLayout = (encoding, id) =>
  id === "pca" ? principalLayout(encoding) : latentLayout(encoding, id.split(" ").map(Number));

/** @param {DatasetEncoding} encoding @param {string} id @param {AbortSignal} signal */
export const layoutOf = async (encoding, id, signal) =>
  id === "embedding" ? embeddedLayout(encoding, signal) : linearLayout(encoding, id);
