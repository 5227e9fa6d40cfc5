// What Explore does differently for each kind of data.
import { toPixels } from "../data/bytes.js";

/**
 * @typedef {object} Look
 * @property {number} bytes of one number of an example, as it travels
 * @property {(bytes: Uint8Array) => Float32Array} read
 * @property {(count: number) => number} thumbnailsFrom the zoom at which a map of so many points shows thumbnails
 * @property {boolean} isOverlaid whether a reconstruction is marked on its example, and not drawn beside it
 */

/** @type {Look} */
const PICTURES = {
  bytes: 1,
  read: toPixels,
  thumbnailsFrom: (count) => Math.min(3, Math.sqrt(count / 300)),
  isOverlaid: false,
};

/** @type {Look} */
const VECTORS = {
  bytes: 4,
  read: (bytes) => new Float32Array(bytes.slice().buffer),
  thumbnailsFrom: () => 3, // so small, they say less than a point's colour
  isOverlaid: true,
};

export const LOOKS = { image: PICTURES, table: VECTORS, signal: VECTORS, vector: VECTORS };

/** A scene's sizes for this kind. Embeddings take a table's. @template T @param {DatasetEncoding} encoding @param {{image: T, table: T, signal: T}} sizes @returns {T} */
export const sizesFor = ({ summary }, sizes) => ({ ...sizes, vector: sizes.table })[summary.kind.name];
