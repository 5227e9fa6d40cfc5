// A square map on a canvas: a backdrop that is drawn seldom, under marks that follow the drag.
import { describe, instruct } from "./alternatives.js";
import { contextOf, el, fixed } from "./dom.js";
import { followArrows, followPointer } from "./dragging.js";
import { figure } from "./figure.js";
import { Pen } from "./pen.js";
import { colours, pixelsOf, sharpness } from "./theme.js";
import { linearTicks } from "./ticks.js";

/** @typedef {import("./pen.js").Box} Box */
/** @typedef {(pen: Pen) => void} Drawing */

const SAVED_SIDE = 1600;

/** @param {Pen} pen @param {string[]} names */
function drawAxes(pen, names) {
  const [left, right, bottom, top] = pen.box; // a mirrored axis runs from high to low
  const count = Math.max(3, pen.side / 100);
  for (const [x, text] of linearTicks(Math.min(left, right), Math.max(left, right), count)) {
    const [at] = pen.place([x, 0]);
    if (at > 24 && at < pen.side - 50) pen.write(text, [at, pen.side - 11], colours.quiet, "center");
  }
  for (const [y, text] of linearTicks(Math.min(bottom, top), Math.max(bottom, top), count)) {
    const [, at] = pen.place([0, y]);
    if (at > 30 && at < pen.side - 24) pen.write(text, [5, at], colours.quiet, "left");
  }
  pen.write(names[0], [pen.side - 7, pen.side - 12], colours.code, "right", 15);
  pen.write(names[1], [7, 13], colours.code, "left", 15);
}

/** @param {string} title @param {Size} size */
export function plane(title, size) {
  const side = pixelsOf(size);
  const sharp = Math.min(2400, Math.round(side * sharpness()));
  const canvas = el("canvas", { class: "plane", role: "img", width: sharp, height: sharp });
  const under = el("canvas", { width: sharp, height: sharp });
  /** @type {{box: Box, names: string[] | null, backdrop: Drawing, marks: Drawing}} */
  const view = { box: [0, 1, 0, 1], names: null, backdrop: () => {}, marks: () => {} };

  /** What the backdrop and the marks show, and the point that is dragged. @type {{backdrop: string, marks: string, where?: () => ArrayLike<number>}} */
  const words = { backdrop: "", marks: "" };
  const inWords = () => {
    const [names, at] = [view.names ?? ["across", "up"], words.where?.()];
    const spans = names.map(
      (name, j) => `${name} from ${fixed(view.box[2 * j], 1)} to ${fixed(view.box[2 * j + 1], 1)}`,
    );
    const probe = at?.length ? `The probe is at ${names.map((name, j) => `${name} ${fixed(at[j])}`).join(", ")}.` : "";
    return [words.marks || probe, words.backdrop, view.names && `A map of ${spans.join(" and ")}.`]
      .filter(Boolean)
      .join(" ");
  };

  /** @param {HTMLCanvasElement} target */
  const penOn = (target) => {
    const ctx = contextOf(target);
    ctx.setTransform(target.width / side, 0, 0, target.width / side, 0, 0);
    return new Pen(ctx, view.box, side);
  };
  /** @param {Pen} pen */
  const drawBackdrop = (pen) => {
    pen.fill(view.box, colours.card);
    view.backdrop(pen);
    if (view.names) drawAxes(pen, view.names);
  };
  const repaint = () => {
    const pen = penOn(canvas);
    pen.ctx.drawImage(under, 0, 0, side, side);
    view.marks(pen);
    describe(canvas, inWords());
  };
  /** The backdrop alone, large enough to print. */
  const unmarked = () => {
    const large = el("canvas", { width: SAVED_SIDE, height: SAVED_SIDE });
    drawBackdrop(penOn(large));
    return large;
  };
  const png = () => {
    const large = unmarked();
    view.marks(penOn(large));
    return large;
  };
  /** @param {number[]} at */
  const pointAt = ([x, y]) => {
    const [left, right, bottom, top] = view.box;
    return [left + x * (right - left), top - y * (top - bottom)];
  };

  return {
    ...figure(title, size, canvas, { png, labels: () => ({}) }),
    canvas,
    unmarked,
    /** @param {Box} box @param {string[] | null} names of the axes; without them there are no ticks @param {Drawing} draw @param {string} [shown] in words */
    backdrop(box, names, draw, shown = "") {
      words.backdrop = shown;
      Object.assign(view, { box, names, backdrop: draw });
      drawBackdrop(penOn(under));
      repaint();
    },
    /** @param {Drawing} draw @param {string} [shown] in words; by default, where the dragged point is */
    marks(draw, shown = "") {
      words.marks = shown;
      view.marks = draw;
      repaint();
    },
    /** @param {() => ArrayLike<number>} where the point that the arrow keys move @param {(point: number[], starting: boolean) => void} onDrag @param {(point: number[]) => void} [onArrow] */
    drag(where, onDrag, onArrow = (point) => onDrag(point, true)) {
      followPointer(canvas, (at, starting) => onDrag(pointAt(at), starting));
      const from = () => {
        const [x, y] = penOn(canvas).place(where());
        return [x / side, y / side];
      };
      followArrows(canvas, from, (at) => onArrow(pointAt(at)));
      instruct(canvas, "Drag here, or use the arrow keys.");
      words.where = where;
    },
    /** @param {import("../data/cells.js").Cell<number[]>} cell the point that is dragged */
    dragCell(cell) {
      const where = () => cell.value;
      this.drag(where, (point) => cell.set(point));
    },
  };
}

/** @typedef {ReturnType<typeof plane>} Plane */

/** @param {number} reach @param {number[] | Float32Array} centre @returns {Box} */
export const boxAround = (reach, [x, y] = [0, 0]) => [x - reach, x + reach, y - reach, y + reach];
