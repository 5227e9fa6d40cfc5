// Pictures: a canvas pixel for each pixel of the model.
import { unpackPixels } from "../data/bytes.js";
import { meanSquaredError, stack } from "../maths/arrays.js";
import { appearance } from "../parts/appearance.js";
import { errorMap, mosaic, toCanvas } from "../parts/images.js";

// Pixels are drawn as squares in a picture of so few a side, or one that is enlarged so many times. Else they are smoothed.
const [COARSE_SIDE, COARSE_ZOOM] = [40, 2.5];

export class Pictures {
  parts = "pixels";
  /** Tiles across a sheet at which each can still be read. */
  usualGrid = 15;
  /** Tiles in a line of a preview of data; 0 if that is better read as text. */
  previewed = 12;
  /** The names of an example's parts. @type {string[]} */
  columns = [];

  /** @param {number[]} shape channels, height, width */
  constructor(shape) {
    this.shape = shape;
    this.size = shape[0] * shape[1] * shape[2];
    this.aspect = shape[2] / shape[1];
  }

  /** @param {HTMLCanvasElement} canvas @param {Float32Array} rows @param {import("./kind.js").Layout} layout */
  paint(canvas, rows, { width, height, across }) {
    toCanvas(across ? this.sheet(rows, across) : { pixels: rows, shape: this.shape }, canvas);
    const zoom = Math.min(width / canvas.width, height / canvas.height);
    canvas.classList.toggle("coarse", Math.max(canvas.width, canvas.height) <= COARSE_SIDE || zoom >= COARSE_ZOOM);
    return canvas;
  }

  /** Examples side by side, as one picture. @param {Float32Array} rows @param {number} across */
  sheet(rows, across) {
    return mosaic(rows, this.shape, across);
  }

  /** @param {Float32Array} x */
  thumbnail(x) {
    return toCanvas({ pixels: x, shape: this.shape });
  }

  /** The height that one example asks for where there is room, or 0 if any will do. */
  heightFor() {
    return 0;
  }

  /** Pixels always run from 0 to 1. */
  cover() {}

  /** The mean squared error. @param {Float32Array} x @param {Float32Array} y */
  error(x, y) {
    return meanSquaredError(x, y);
  }

  /** @param {Float32Array} x @param {Float32Array} y */
  errors(x, y) {
    return x.map((value, i) => Math.abs(value - y[i]));
  }

  /** The terms of ‖x − y‖². @param {Float32Array} x @param {Float32Array} y */
  squaredErrors(x, y) {
    return x.map((value, i) => (value - y[i]) ** 2);
  }

  /** Examples and their reconstructions, as a picture's `tile` takes them. @param {Float32Array} x @param {Float32Array} y @returns {import("./kind.js").Tiles} */
  paired(x, y) {
    return [stack([x, y]), this, x.length / this.size];
  }

  /** Examples as the server packs them. @param {string} text */
  unpack(text) {
    return unpackPixels(text);
  }

  /** Where y is off, as something to draw. @param {Float32Array} x @param {Float32Array} y @returns {[Float32Array, Kind]} */
  difference(x, y) {
    const { pixels, shape } = errorMap(x, y, this.shape);
    return [pixels, new Pictures(shape)];
  }

  /** Pixels have no names. @returns {string[]} */
  moved() {
    return [];
  }

  /** @returns {string[]} */
  changes() {
    return [];
  }

  /** @param {Float32Array} x */
  describe(x) {
    return appearance({ pixels: x, shape: this.shape });
  }

  /** @returns {string[]} */
  texts() {
    return [];
  }

  /** What the pointer is on. */
  hint() {
    return "";
  }

  /** A picture is not saved as a table. */
  csvOf() {
    return undefined;
  }
}
