// An example of a table, a signal or an embedding, whose values can be dragged.
import { clamp, range } from "../maths/arrays.js";
import { describe, instruct } from "./alternatives.js";
import { button } from "./controls.js";
import { ARROWS, followPointer } from "./dragging.js";

/** An example's number, or that with some cells changed. A link thus holds none of the data. @typedef {number | {example: number, of: string, cells: [number, number][]}} Edited */

const HOW = [
  "Left and right pick a value; up and down change it.",
  "Up and down pick a value; left and right change it.",
];

/**
 * @param {SceneContext} context @param {Summary} model @param {import("../kinds/vectors.js").Vectors} kind
 * @param {ReturnType<typeof import("./picture.js").picture>} view @param {(number: number) => Promise<Float32Array>} example
 */
export function editedExample(context, model, kind, view, example) {
  const of = model.dataKey.slice(0, 12);
  const isNumber = (/** @type {any} */ value) => Number.isSafeInteger(value) && value >= 0;
  const isCell = (/** @type {any} */ pair) => isNumber(pair?.[0]) && pair[0] < kind.size && Math.abs(pair[1]) < 1e30;
  /** @param {any} value */
  const isEdit = (value) =>
    value?.of === of && isNumber(value.example) && Array.isArray(value.cells) && value.cells.every(isCell);
  /** @type {import("../data/cells.js").Cell<any>} */
  const cell = context.settings.cell("image", /** @type {Edited} */ (0), (value) => isNumber(value) || isEdit(value));
  const pixels = async () => {
    const { example: number = cell.value, cells = [] } = cell.value;
    const edited = (await example(number)).slice();
    for (const [j, value] of cells) edited[j] = value;
    return edited;
  };
  /** @param {[number, number][]} changes */
  const change = (changes) => {
    const { example: number = cell.value, cells = [] } = cell.value;
    cell.set({ example: number, of, cells: [...new Map([...cells, ...changes])] });
  };

  const { canvas } = view;
  instruct(canvas, HOW[kind.along]);
  let [x, held] = [new Float32Array(kind.size), 0];
  const draw = () => {
    const isHeld = canvas.matches(":focus-visible");
    view.show(x, kind, undefined, isHeld ? held : undefined);
    if (isHeld) describe(canvas, `${kind.cellText(x, held)}.`);
  };
  context.watch([cell], async () => {
    x = await pixels();
    draw();
  });
  followPointer(canvas, (at, starting) => {
    const { column, valueFor } = kind.pointed(at, view.layout(), x);
    const from = starting ? column : held;
    if (starting || kind.along === 0) held = column; // a bar stays in hand, and a curve is drawn along
    const crossed = range(Math.abs(held - from) + 1).map((i) => Math.min(held, from) + i);
    change(crossed.map((j) => [j, valueFor(j)]));
  });
  canvas.addEventListener("keydown", (event) => {
    const direction = ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    const way = kind.along ? direction[0] : -direction[1];
    held = clamp(held + direction[kind.along] * (event.shiftKey ? 10 : 1), 0, kind.size - 1);
    if (way) change([[held, kind.nudged(x[held], held, way)]]);
    else draw();
  });
  for (const event of ["focus", "blur"]) canvas.addEventListener(event, draw);
  canvas.setAttribute("role", "application");
  canvas.tabIndex = 0;
  /** Spoils the example itself, and so undoes any drag. */
  const spoil = async () => {
    const number = cell.value.example ?? cell.value;
    cell.set({ example: number, of, cells: kind.spoilt(await example(number)) });
  };
  return { cell, pixels, tool: button("Spoil it", () => context.attempt(spoil)) };
}
