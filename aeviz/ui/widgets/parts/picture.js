// An image, or a mosaic of them, on a canvas with one canvas pixel per model pixel.
import { el } from "./dom.js";
import { figure } from "./figure.js";
import { enlarged, mosaic, toCanvas } from "./images.js";
import { units } from "./theme.js";

const SAVED_SIDE = 1120;
const SQUARE_PIXELS_UP_TO = 40; // pixels a side; finer pictures are smoothed when they are scaled

/** @param {string} title @param {Size} width @param {Size} [height] */
export function picture(title, width, height = width) {
  const canvas = el("canvas", {
    class: "picture",
    role: "img",
    width: 1,
    height: 1,
    style: `--height:${units(height)}`,
  });
  /** @param {import("./figure.js").Image} image */
  const draw = (image) => {
    toCanvas(image, canvas);
    canvas.classList.toggle("coarse", Math.max(canvas.width, canvas.height) <= SQUARE_PIXELS_UP_TO);
  };
  return {
    ...figure(title, width, canvas, { png: () => enlarged(canvas, SAVED_SIDE) }),
    canvas,
    draw,
    /** @param {Float32Array} pixels @param {number[]} shape */
    show: (pixels, shape) => draw({ pixels, shape }),
    /** @param {Float32Array} rows @param {number[]} shape @param {number} across */
    tile: (rows, shape, across) => draw(mosaic(rows, shape, across)),
  };
}

/** A picture of `count` images in a row. @param {string} title @param {Size} width @param {number} count @param {number} [lines] */
export const strip = (title, width, count, lines = 1) => {
  const height = (units(width) * lines) / count;
  return picture(title, width, [height, height]);
};
