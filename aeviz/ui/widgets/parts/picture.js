// An image, or a mosaic of them, on a canvas with one canvas pixel per model pixel.
import { div, el } from "./dom.js";
import { figure } from "./figure.js";
import { enlarged, mosaic, toCanvas } from "./images.js";
import { units } from "./theme.js";

const SAVED_SIDE = 1120;
const SQUARE_PIXELS_UP_TO = 40; // pixels a side; finer pictures are smoothed when they are scaled

/** @param {string} title @param {Size} width @param {Size} [height] @param {number} [columns] of a mosaic */
export function picture(title, width, height = width, columns = 1) {
  const style = `--height:${units(height)}`;
  const canvas = el("canvas", { class: "picture", role: "img", width: 1, height: 1, style });
  const made = figure(title, width, canvas, { png: () => enlarged(canvas, SAVED_SIDE) });
  /** @param {import("./figure.js").Image} image */
  const draw = (image) => {
    toCanvas(image, canvas);
    canvas.classList.toggle("coarse", Math.max(canvas.width, canvas.height) <= SQUARE_PIXELS_UP_TO);
  };
  return {
    ...made,
    canvas,
    draw,
    /** @param {Float32Array} pixels @param {number[]} shape */
    show: (pixels, shape) => draw({ pixels, shape }),
    /** @param {Float32Array} rows @param {number[]} shape @param {number} across */
    tile: (rows, shape, across = columns) => draw(mosaic(rows, shape, across)),
    /** Offers it as a GIF. @param {(t: number) => Promise<Float32Array>} frameAt @param {number[]} shape @param {number} [frames] */
    animate: (frameAt, shape, frames) =>
      Object.assign(made.saves, {
        frames,
        gif: async (/** @type {number} */ t) => ({ pixels: await frameAt(t), shape }),
      }),
  };
}

/** A picture of `count` images in a row. @param {string} title @param {Size} width @param {number} count @param {number} [lines] */
export const strip = (title, width, count, lines = 1) => {
  const height = (units(width) * lines) / count;
  return picture(title, width, [height, height], count);
};

/** A picture of several rows, each with its name beside it. @param {{node: HTMLElement}} grid @param {Size} width of the names */
export function labelledRows(grid, width) {
  const list = el("ol", { class: "row-names", style: `--width:${units(width)}` });
  /** A name, a remark, and whether the row does anything. @param {[string, string, boolean]} row */
  const item = ([text, remark, live]) =>
    el("li", { class: !live && "idle" }, el("b", {}, text), el("span", { class: "value" }, remark));
  /** @param {[string, string, boolean][]} rows */
  const name = (rows) => list.replaceChildren(...rows.map(item));
  return { node: div("rows", list, grid.node), name };
}
