// Damage done by hand on a picture. Whatever blacks it out is outlined, since black on black cannot be seen.
import { isDrawing, MAX_STROKE_NUMBERS } from "../data/digit.js";
import { coverage, PAD } from "../maths/strokes.js";
import { button, choice } from "./controls.js";
import { contextOf, el } from "./dom.js";
import { followPen } from "./dragging.js";
import { colours } from "./theme.js";

const BRUSHES = { erase: { to: 0, width: 0.16 }, scribble: { to: 1, width: 0.06 } }; // fractions of the image

/** @param {SceneContext} context @param {HTMLCanvasElement} canvas */
export function damageOn(context, canvas) {
  const kinds = Object.keys(BRUSHES);
  const brush = context.settings.choice("brush", "none", ["none", ...kinds]);
  const marks = kinds.map((key) => context.settings.cell(key, /** @type {number[][]} */ ([]), isDrawing));
  const overlay = el("canvas", { class: "overlay", width: 1, height: 1, "aria-hidden": "true" });
  followPen(canvas, (at, starting) => {
    const cell = marks[kinds.indexOf(brush.value)];
    const point = at.map((fraction) => Math.round(fraction * PAD));
    if (!cell || cell.value.flat().length + 2 > MAX_STROKE_NUMBERS) return;
    const last = starting ? [] : (cell.value.at(-1) ?? []);
    cell.set([...(starting ? cell.value : cell.value.slice(0, -1)), [...last, ...point]]);
  }).append(overlay);
  // With no brush in hand, a finger on the picture scrolls the page.
  context.watch([brush], () => canvas.classList.toggle("draggable", brush.value !== "none"));

  /** @param {number} b which brush @param {number[]} shape */
  const inkOf = (b, [, height, width]) => {
    const strokes = marks[b].value.map((stroke) => stroke.map((value, i) => (value / PAD) * (i % 2 ? height : width)));
    return coverage(strokes, height, width, Object.values(BRUSHES)[b].width * width);
  };
  return {
    marks,
    brush: choice("Damage it by hand", brush, ["Off", "Erase", "Scribble"]),
    wipe: button("Remove my marks", () => marks.map((cell) => cell.set([]))),
    /** @param {Float32Array} x @param {number[]} shape */
    apply: (x, shape) =>
      Object.values(BRUSHES).reduce((image, { to }, b) => {
        const ink = inkOf(b, shape);
        return image.map((value, i) => value + ink[i % ink.length] * (to - value));
      }, x),
    /** Tints what was erased. @param {number[]} shape @param {Float32Array | null} kept 0 where a block covers the image */
    outline(shape, kept) {
      const [, height, width] = shape;
      const ctx = contextOf(Object.assign(overlay, { width, height }));
      ctx.fillStyle = colours.noise;
      for (const [i, ink] of inkOf(0, shape).entries()) {
        if (ink > 0.5 || kept?.[i] === 0) ctx.fillRect(i % width, Math.floor(i / width), 1, 1);
      }
    },
  };
}
