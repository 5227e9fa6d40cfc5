// Pictures: a canvas pixel for each pixel of the model.
import { mean, meanSquaredError, range } from "../maths/arrays.js";
import { percent } from "../parts/dom.js";
import { errorMap, mosaic, toCanvas } from "../parts/images.js";

const SQUARE_PIXELS_UP_TO = 40; // pixels a side; finer pictures are smoothed when they are scaled
const FULLY_READ = 16_384; // numbers; a larger picture is described from a sample of them
const NINTHS = ["top left", "top", "top right", "left", "centre", "right", "bottom left", "bottom", "bottom right"];

export class Pictures {
  part = "pixel";
  /** What an error is measured in, as it follows the number. */
  unit = "";
  /** Tiles across a sheet at which each can still be read. */
  usualGrid = 15;
  /** The names of an example's parts. @type {string[]} */
  columns = [];

  /** @param {number[]} shape channels, height, width */
  constructor(shape) {
    this.shape = shape;
    this.size = shape[0] * shape[1] * shape[2];
    this.aspect = shape[2] / shape[1];
  }

  /** @param {HTMLCanvasElement} canvas @param {Float32Array} rows @param {import("./kind.js").Layout} layout */
  paint(canvas, rows, { across }) {
    toCanvas(across ? this.sheet(rows, across) : { pixels: rows, shape: this.shape }, canvas);
    canvas.classList.toggle("coarse", Math.max(canvas.width, canvas.height) <= SQUARE_PIXELS_UP_TO);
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

  /** Where y is off, as something to draw. @param {Float32Array} x @param {Float32Array} y @returns {[Float32Array, Pictures]} */
  difference(x, y) {
    const { pixels, shape } = errorMap(x, y, this.shape);
    return [pixels, new Pictures(shape)];
  }

  /** Pixels have no names. @returns {string[]} */
  moved() {
    return [];
  }

  /** @param {Float32Array} x */
  describe(x) {
    const [, height, width] = this.shape;
    const light = range(9).map(() => 0);
    for (let i = 0; i < x.length; i += x.length > FULLY_READ ? 97 : 1) {
      const [y, along] = [Math.floor(i / width) % height, i % width];
      light[3 * Math.floor((3 * y) / height) + Math.floor((3 * along) / width)] += x[i];
    }
    const brightest = Math.max(...light);
    const where = brightest ? `, brightest at the ${NINTHS[light.indexOf(brightest)]}` : "";
    return `A picture of ${width} by ${height} pixels, ${percent(mean(x))} bright${where}.`;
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
