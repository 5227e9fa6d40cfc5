// A code as bars, one for each latent. They can be dragged.
import { digit } from "../data/digit.js";
import { clamp } from "../maths/arrays.js";
import { symbol } from "../models/axes.js";
import { describe, instruct } from "./alternatives.js";
import { contextOf, el, fixed, listed, symbolOf } from "./dom.js";
import { followArrows, followPointer } from "./dragging.js";
import { figure } from "./figure.js";
import { between, colours, FONT, pixelsOf, sharpness, smallText } from "./theme.js";

const MAX_DESCRIBED = 32;
const HOW_TO_DRAG = "Drag a bar. With the keyboard, up and down pick one, left and right move it.";

/** @param {string} title @param {"code" | "encoder" | "noise"} role @param {Size} across @param {Size} tall @param {(latent: number) => string} [nameOf] */
export function codeBars(title, role, across, tall, nameOf = symbol) {
  const [width, height] = [pixelsOf(across), pixelsOf(tall)];
  const sharp = sharpness();
  const canvas = el("canvas", { class: "plane", role: "img", width: sharp * width, height: sharp * height });
  /** @type {{values: ArrayLike<number>, reach: number, spreads?: number[]}} */
  let shown = { values: [], reach: 1 };
  const made = figure(title, across, canvas, {
    png: () => canvas,
    csv: () => [["latent", title], ...Array.from(shown.values, (value, j) => [`z${j + 1}`, value])],
  });
  symbolOf(role, made.node).classList.add("centred");
  let held = 0;
  return {
    ...made,
    /** @param {ArrayLike<number>} values @param {number} reach at either edge @param {number[]} [spreads] drawn as a band about each value */
    show(values, reach, spreads) {
      shown = { values, reach, spreads };
      const isHeld = canvas.matches(":focus-visible");
      const first = `${listed(Array.from(values).slice(0, MAX_DESCRIBED))}${values.length > MAX_DESCRIBED ? ", …" : "."}`;
      describe(canvas, isHeld ? `${nameOf(held)} = ${fixed(values[held] ?? 0)}.` : first);
      const [ctx, step] = [contextOf(canvas), height / values.length];
      /** @param {number} value */
      const x = (value) => (width / 2) * (1 + clamp(value / reach, -1, 1));
      ctx.setTransform(sharp, 0, 0, sharp, 0, 0);
      ctx.fillStyle = colours.card;
      ctx.fillRect(0, 0, width, height);
      ctx.fillStyle = between(colours.card, colours.accent, 0.2);
      if (isHeld) ctx.fillRect(0, held * step, width, Math.max(2, step));
      ctx.fillStyle = colours.line;
      ctx.fillRect(width / 2 - 0.5, 0, 1, height);
      const thick = Math.min(22, Math.max(0.72 * step, 0.6));
      for (let j = 0; j < values.length; j++) {
        const [top, at] = [(j + 0.5) * step - thick / 2, x(values[j])];
        const [from, to] = spreads ? [x(values[j] - spreads[j]), x(values[j] + spreads[j])] : [width / 2, at];
        ctx.fillStyle = spreads ? between(colours.card, colours[role], 0.45) : colours[role];
        ctx.fillRect(from, top, to - from, thick);
        ctx.fillStyle = colours[role];
        ctx.fillRect(at - 1, top - (spreads ? 3 : 0), 2, thick + (spreads ? 6 : 0));
        if (role !== "code" || step < smallText + 2 || width < 6 * smallText) continue;
        Object.assign(ctx, { font: `${smallText}px ${FONT}`, textBaseline: "middle", fillStyle: colours.quiet });
        Object.assign(ctx, { strokeStyle: colours.card, lineWidth: 4, lineJoin: "round" });
        ctx.strokeText(nameOf(j), 5, top + thick / 2);
        ctx.fillText(nameOf(j), 5, top + thick / 2);
      }
    },
    /** @param {(z: number[]) => void} onMove */
    drag(onMove) {
      instruct(canvas, HOW_TO_DRAG);
      const redraw = () => this.show(shown.values, shown.reach, shown.spreads);
      /** @param {number} fraction */
      const rowAt = (fraction) => Math.min(shown.values.length - 1, Math.floor(fraction * shown.values.length));
      /** @param {number} fraction */
      const move = (fraction) =>
        onMove(Array.from(shown.values, (value, j) => (j === held ? (2 * fraction - 1) * shown.reach : value)));
      followPointer(canvas, ([right, below], starting) => {
        if (starting) held = rowAt(below);
        move(right);
      });
      const from = () => [(shown.values[held] / shown.reach + 1) / 2, (held + 0.5) / shown.values.length];
      followArrows(canvas, from, ([right, below]) => {
        const turn = Math.sign(Math.round(1e6 * (below - from()[1])));
        held = clamp(held + turn, 0, shown.values.length - 1);
        if (turn) redraw();
        else move(right);
      });
      for (const event of ["focus", "blur"]) canvas.addEventListener(event, redraw);
    },
  };
}

/** A code that the visitor has set by hand. It lasts until the input changes. @param {SceneContext} context @param {import("../data/cells.js").Cell<any>[]} inputs */
export function draggedCode(context, inputs) {
  /** @param {any} list */
  const valid = (list) => list === null || (Array.isArray(list) && list.every((value) => Math.abs(value) < 1e4));
  const cell = context.settings.cell("code", /** @type {number[] | null} */ (null), valid);
  const drop = () => cell.set(null);
  if (inputs.includes(digit)) context.settings.onOtherInput(digit, drop);
  for (const input of inputs) input.listen(drop, context.signal);
  /** @param {ArrayLike<number>} z the encoder's own */
  const or = (z) => (cell.value?.length === z.length ? cell.value : z);
  return { cell, or };
}
