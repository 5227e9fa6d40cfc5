// One example, or a grid of them, on a canvas. Their kind draws them.
import { asKind } from "../kinds/kind.js";
import { describe } from "./alternatives.js";
import { div, el } from "./dom.js";
import { figure } from "./figure.js";
import { enlarged } from "./images.js";
import { PHONE, pixelsOf, sharpness, UNIT, units } from "./theme.js";

/** @typedef {import("../kinds/kind.js").KindOrShape} KindOrShape */
/** @typedef {import("../kinds/kind.js").Layout} Layout */

const SAVED_SIDE = 1120;

/** @param {string} title @param {Size} width @param {Size} [height] @param {number} [columns] of a grid */
export function picture(title, width, height = width, columns = 1) {
  const style = `--height:${units(height)}`;
  const canvas = el("canvas", { class: "picture", role: "img", width: 1, height: 1, style });
  const made = figure(title, width, canvas, { png: () => enlarged(canvas, SAVED_SIDE) });
  /** @returns {Layout} */
  const layout = () => {
    const tall = Number(canvas.style.getPropertyValue("--height"));
    return { width: pixelsOf(width), height: UNIT * tall, sharp: sharpness() };
  };
  /** @param {Float32Array} rows @param {Kind} kind @param {Partial<Layout>} more */
  const paint = (rows, kind, more) => {
    const now = { ...layout(), ...more };
    const sharp = Math.ceil(SAVED_SIDE / Math.max(now.width, now.height));
    kind.paint(canvas, rows, now);
    made.saves.png = () => enlarged(kind.paint(el("canvas"), rows, { ...now, sharp }), SAVED_SIDE);
    made.saves.csv = kind.csvOf(rows);
  };
  /** @param {Float32Array} x @param {KindOrShape} of @param {Float32Array} [other] to compare with @param {number} [held] a column to light */
  const show = (x, of, other, held) => {
    const kind = asKind(of);
    const tall = PHONE.matches && kind.heightFor(pixelsOf(width));
    if (tall) canvas.style.setProperty("--height", String(tall / UNIT));
    paint(x, kind, { other, held });
    describe(canvas, kind.describe(x));
    canvas.onpointermove = ({ offsetX, offsetY }) => {
      canvas.title = kind.hint([offsetX / canvas.clientWidth, offsetY / canvas.clientHeight], layout(), x);
    };
  };
  return {
    ...made,
    canvas,
    layout,
    show,
    /** @param {import("./figure.js").Image} image */
    draw: ({ pixels, shape }) => show(pixels, shape),
    /** @param {Float32Array} rows @param {KindOrShape} of @param {number} across @param {Float32Array} [other] to compare with */
    tile(rows, of, across = columns, other = undefined) {
      const kind = asKind(of);
      paint(rows, kind, { across, other });
      made.saves.labels ??= () => ({});
      describe(canvas, describeGrid(kind, rows, across));
    },
    /** Offers it as a GIF. @param {(t: number) => Promise<Float32Array>} frameAt @param {KindOrShape} of @param {number} [frames] */
    animate: (frameAt, of, frames) =>
      Object.assign(made.saves, {
        frames,
        gif: async (/** @type {number} */ t) => asKind(of).sheet(await frameAt(t), 1),
      }),
  };
}

/** A grid's text alternative: its size and its two ends. @param {Kind} kind @param {Float32Array} rows @param {number} across */
export function describeGrid(kind, rows, across) {
  if (!rows.length) return "An empty grid.";
  const [first, last] = [rows.subarray(0, kind.size), rows.subarray(-kind.size)].map((x) => kind.describe(x));
  return `A grid of ${rows.length / kind.size}, ${across} across. First: ${first} Last: ${last}`;
}

/** A picture of `count` examples in a row. @param {string} title @param {Size} width @param {number} count @param {number} [lines] */
export const strip = (title, width, count, lines = 1) => {
  const height = (units(width) * lines) / count;
  return picture(title, width, [height, height], count);
};

/** A picture of several rows, each with its name beside it. @param {ReturnType<typeof picture>} grid @param {Size} width of the names */
export function labelledRows(grid, width) {
  const list = el("ol", { class: "row-names", style: `--width:${units(width)}` });
  /** A name, a remark, and whether the row does anything. @param {[string, string, boolean]} row */
  const item = ([text, remark, live]) =>
    el("li", { class: !live && "idle" }, el("b", {}, text), el("span", { class: "value" }, remark));
  /** @param {[string, string, boolean][]} rows */
  const name = (rows) => {
    list.replaceChildren(...rows.map(item));
    grid.saves.labels = () => ({ rows: rows.map(([text]) => text) });
  };
  return { node: div("rows", list, grid.node), name };
}
