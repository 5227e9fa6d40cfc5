// What a model is fed: the digit pad for MNIST models, and for any other an example, an edit of one or an upload.
import { toBase64, unpackPixels } from "../data/bytes.js";
import { Cell } from "../data/cells.js";
import {
  digit,
  digitPixels,
  isUpload,
  MAX_STROKE_NUMBERS,
  ownDigit,
  replaceDigit,
  returnPad,
  setAside,
  undoDigit,
} from "../data/digit.js";
import { digitShape, limits } from "../data/limits.js";
import { askBytes } from "../data/server.js";
import { kindOf } from "../kinds/kind.js";
import { Vectors } from "../kinds/vectors.js";
import { row } from "../maths/arrays.js";
import { PAD } from "../maths/strokes.js";
import { can, loadPreviewCodes } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { modelPicker } from "../models/picker.js";
import { readPhoto, uploadButton } from "../uploads/photo.js";
import { describe } from "./alternatives.js";
import { appearance } from "./appearance.js";
import { button, buttons } from "./controls.js";
import { contextOf, el, symbolOf } from "./dom.js";
import { followPen } from "./dragging.js";
import { editedExample } from "./editing.js";
import { figure } from "./figure.js";
import { enlarged, toCanvas } from "./images.js";
import { picture } from "./picture.js";
import { sharpness, UNIT, units } from "./theme.js";

/**
 * @typedef {object} Input
 * @property {HTMLElement} node
 * @property {HTMLElement} tools its buttons; they are inside `node` unless a scene moves them
 * @property {Cell<any>} cell changes with every move of the pen
 * @property {Cell<boolean>} drawing whether the pen is down
 * @property {() => Promise<Float32Array>} pixels
 */

export const INPUT_WIDTH = 14;
const [PHONE_WIDTH, IN_ONE_ROW] = [11.3, 19];
const SAVED_SIDE = 840;
const SHORTEST_MOVE = 2; // of PAD; finer steps would only lengthen a link

/** @param {HTMLCanvasElement} canvas @param {import("../data/digit.js").Digit} value @param {Float32Array} pixels */
function paintPad(canvas, value, pixels) {
  const ctx = contextOf(canvas);
  ctx.setTransform(canvas.width / PAD, 0, 0, canvas.width / PAD, 0, 0);
  ctx.fillRect(0, 0, PAD, PAD);
  ctx.imageSmoothingEnabled = false;
  if (!Array.isArray(value)) return ctx.drawImage(toCanvas({ pixels, shape: digitShape() }), 0, 0, PAD, PAD);
  Object.assign(ctx, { strokeStyle: "#fff", lineWidth: 19, lineCap: "round", lineJoin: "round" });
  ctx.beginPath();
  for (const stroke of value) {
    ctx.moveTo(stroke[0] + 0.01, stroke[1]);
    for (let i = 0; i < stroke.length; i += 2) ctx.lineTo(stroke[i], stroke[i + 1]);
  }
  ctx.stroke();
}

/** @param {number} width @param {HTMLElement} shown @param {HTMLElement} tools */
const laidOut = (width, shown, tools) =>
  el("div", { class: "input", style: `--width:${units([width, PHONE_WIDTH])}` }, symbolOf("data", shown), tools);

/** The pad, an upload or a test digit, with the small image that comes of it. @param {SceneContext} context @returns {Input} */
export function digitInput(context, width = INPUT_WIDTH, result = "Fed to the model") {
  const side = Math.round(units([width, PHONE_WIDTH]) * UNIT * sharpness());
  const canvas = el("canvas", { class: "pad", width: side, height: side });
  const pad = figure("Draw a digit", [width, PHONE_WIDTH], canvas, { png: () => enlarged(canvas, SAVED_SIDE) });
  const fed = picture(result, 3.4);
  const hint = el("p", { class: "hint" }, "The pad is empty. Draw here.");
  const drawing = new Cell(false);

  /** @type {import("./dragging.js").OnDrag} */
  const extend = (at, starting) => {
    const [x, y] = at.map((fraction) => Math.round(fraction * PAD));
    returnPad();
    const strokes = Array.isArray(digit.value) ? digit.value : [];
    const last = strokes.at(-1);
    drawing.set(true);
    if (strokes.flat().length + 2 > MAX_STROKE_NUMBERS) context.notify("The pad is full. Clear it to draw again.", pad);
    else if (starting || !last) replaceDigit([...strokes, [x, y]]);
    else if (Math.hypot(x - last[last.length - 2], y - last[last.length - 1]) >= SHORTEST_MOVE) {
      digit.set([...strokes.slice(0, -1), [...last, x, y]]);
    }
  };
  fed.node.classList.add("fed", "bare");
  fed.node.title = result;
  const back = button("Back to yours", returnPad, { class: "return-pad" });
  setAside.follow(() => (back.hidden = setAside.value === null || typeof setAside.value === "number"), context.signal);
  followPen(canvas, extend, () => drawing.set(false)).append(hint, fed.node, back);

  const pixels = () => digitPixels(digit.value);
  context.watch([digit], async () => {
    const [value, x] = [digit.value, await pixels()];
    paintPad(canvas, value, x);
    fed.show(x, digitShape());
    describe(canvas, appearance({ pixels: x, shape: digitShape() }));
    fed.node.classList.toggle("same", !Array.isArray(value));
    hint.hidden = !Array.isArray(value) || value.length > 0;
    context.notify("", pad);
  });
  let tested = typeof digit.value === "number" ? digit.value : -1;
  const nextTest = () => {
    tested = (tested + 1) % limits.TEST_DIGITS;
    replaceDigit(tested);
  };
  const tools = buttons(
    button("Clear", () => replaceDigit([])),
    button("Undo", undoDigit),
    button("Another", nextTest),
    uploadButton(context, ownDigit, readPhoto),
  );
  tools.classList.add("input-tools", units([width, PHONE_WIDTH]) < IN_ONE_ROW ? "narrow" : "wide");
  return { node: laidOut(width, pad.node, tools), tools, cell: digit, drawing, pixels };
}

/**
 * The input that suits a model. One that stores no examples starts from `otherwise`.
 * @param {SceneContext} context @param {Summary} model
 * @param {{width?: number, result?: string, otherwise?: (number: number) => Promise<Float32Array>}} [options]
 * @returns {Promise<Input>}
 */
export async function modelInput(context, model, options = {}) {
  const { width = INPUT_WIDTH, result = "Fed to the model", otherwise } = options;
  if (can("digits")(model)) return digitInput(context, width, result);
  const [{ examples }, kind] = [await loadPreviewCodes(model), kindOf(model)];
  /** @param {number} number */
  const example = async (number) =>
    otherwise && !examples.length
      ? otherwise(number)
      : row(examples, number % (examples.length / kind.size), kind.size);
  const fed = picture(result, [width, PHONE_WIDTH]);
  if (!examples.length) fed.rename("A decoded test code");
  const { cell, pixels, tool } =
    kind instanceof Vectors
      ? editedExample(context, model, kind, fed, example)
      : exampleOrUpload(context, model, fed, example, result);
  const another = () => cell.set(typeof cell.value === "string" ? 0 : (cell.value.example ?? cell.value) + 1);
  const tools = buttons(button("Another", another), tool);
  tools.classList.add("input-tools");
  return { node: laidOut(width, fed.node, tools), tools, cell, drawing: new Cell(false), pixels };
}

/**
 * @param {SceneContext} context @param {Summary} model @param {ReturnType<typeof picture>} fed
 * @param {(number: number) => Promise<Float32Array>} example @param {string} title of an upload
 */
function exampleOrUpload(context, model, fed, example, title) {
  const [kind, usualTitle] = [kindOf(model), fed.saves.title()];
  /** An example's number, or an upload, which outlasts a change of model. @type {Cell<any>} */
  const cell = context.settings.cell("image", 0, (v) => (Number.isSafeInteger(v) && v >= 0) || isUpload(v, kind.size));
  const pixels = async () => (typeof cell.value === "string" ? unpackPixels(cell.value) : example(cell.value));
  context.watch([cell], async () => {
    fed.rename(typeof cell.value === "string" ? title : usualTitle);
    fed.show(await pixels(), kind);
  });
  /** @type {import("../uploads/photo.js").Reader} */
  const read = async (file, isWanted) => {
    const bytes = await askBytes(`api/read?model=${encodeURIComponent(model.name)}`, file);
    if (!isWanted()) return;
    cell.set(toBase64(new Uint8Array(bytes)));
    context.settings.keep("image");
    if (context.signal.aborted) context.restart(); // the scene was rebuilt meanwhile, with a cell of its own
  };
  return { cell, pixels, tool: uploadButton(context, () => cell.value, read, Math.max(...model.shape)) };
}

/**
 * How most scenes start: a picker, its model, and the input that suits it.
 * @param {SceneContext} context @param {string[]} forgets the settings that belong to one model
 * @param {{width?: number, result?: string}} [options] of the input
 */
export async function modelWithInput(context, forgets = [], options = {}) {
  const picker = modelPicker(context, context.fits, { forgets });
  const summary = picker.summary();
  const [model, input] = await Promise.all([loadModel(summary), modelInput(context, summary, options)]);
  return { picker, summary, model, input };
}
