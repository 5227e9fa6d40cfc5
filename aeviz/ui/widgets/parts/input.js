// What a model is fed: the digit pad for MNIST models, and examples or an upload for any other.
import { fromBase64, toBase64, toPixels } from "../data/bytes.js";
import { loadAtlas, takesDigits } from "../data/catalog.js";
import { Cell } from "../data/cells.js";
import {
  digit,
  digitPixels,
  isUpload,
  MOST_STROKE_NUMBERS,
  replaceDigit,
  TEST_DIGITS,
  undoDigit,
} from "../data/digit.js";
import { askBytes, Problem } from "../data/server.js";
import { row } from "../maths/arrays.js";
import { DIGIT_SHAPE, PAD } from "../maths/strokes.js";
import { button, buttons, fileButton } from "./controls.js";
import { contextOf, el } from "./dom.js";
import { followPen } from "./dragging.js";
import { figure } from "./figure.js";
import { toCanvas } from "./images.js";
import { picture } from "./picture.js";

/** @typedef {import("../shell/lesson.js").Lesson} Lesson */
/**
 * @typedef {object} Input
 * @property {HTMLElement} node
 * @property {Cell<any>} cell changes with every move of the pen
 * @property {Cell<boolean>} drawing whether the pen is down
 * @property {() => Promise<Float32Array>} pixels
 */

export const INPUT_WIDTH = 13;
const MOST_IMAGE_BYTES = 64 * 2 ** 20; // see aeviz/ui/server/model_routes.py
const PAD_PIXELS = 840;
const SHORTEST_MOVE = 2; // of PAD; finer steps would only lengthen a link

/** The server reads the file, so a static site has no such button. @param {Lesson} lesson @param {string} query @param {(base64: string) => void} onRead */
function uploadButton(lesson, query, onRead) {
  /** @param {File} file */
  const read = async (file) => {
    if (file.size > MOST_IMAGE_BYTES) throw new Problem("That is too large: the limit is 64 MiB.");
    onRead(toBase64(new Uint8Array(await askBytes(`api/read${query}`, file))));
    lesson.notify("");
  };
  return lesson.catalog.server && fileButton("Upload", "image/*,.heic", (file) => lesson.attempt(() => read(file)));
}

/** @param {HTMLCanvasElement} canvas @param {import("../data/digit.js").Digit} value @param {Float32Array} pixels */
function paintPad(canvas, value, pixels) {
  const context = contextOf(canvas);
  context.setTransform(PAD_PIXELS / PAD, 0, 0, PAD_PIXELS / PAD, 0, 0);
  context.fillRect(0, 0, PAD, PAD);
  if (!Array.isArray(value)) return context.drawImage(toCanvas({ pixels, shape: DIGIT_SHAPE }), 0, 0, PAD, PAD);
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 19, lineCap: "round", lineJoin: "round" });
  context.beginPath();
  for (const stroke of value) {
    context.moveTo(stroke[0] + 0.01, stroke[1]);
    for (let i = 0; i < stroke.length; i += 2) context.lineTo(stroke[i], stroke[i + 1]);
  }
  context.stroke();
}

/** The pad, an upload or a test digit, with the 28×28 that comes of it. @param {Lesson} lesson @returns {Input} */
export function digitInput(lesson) {
  const canvas = el("canvas", { class: "pad", width: PAD_PIXELS, height: PAD_PIXELS });
  const pad = figure("Draw a digit", [INPUT_WIDTH, 11], canvas, { png: () => canvas });
  const fed = picture("Fed to the model", [4.6, 4.6]);
  const hint = el("p", { class: "hint" }, "The pad is empty. Draw here.");
  const drawing = new Cell(false);

  /** @type {import("./dragging.js").OnDrag} */
  const extend = (at, starting) => {
    const [x, y] = at.map((share) => Math.round(share * PAD));
    const strokes = Array.isArray(digit.value) ? digit.value : [];
    const last = strokes.at(-1);
    drawing.set(true);
    if (strokes.flat().length + 2 > MOST_STROKE_NUMBERS) lesson.notify("The pad is full. Clear it to draw again.");
    else if (starting || !last) replaceDigit([...strokes, [x, y]]);
    else if (Math.hypot(x - last[last.length - 2], y - last[last.length - 1]) >= SHORTEST_MOVE) {
      digit.set([...strokes.slice(0, -1), [...last, x, y]]);
    }
  };
  followPen(canvas, extend, () => drawing.set(false)).append(hint);

  const pixels = () => digitPixels(digit.value);
  lesson.watch([digit], async () => {
    const [value, x] = [digit.value, await pixels()];
    paintPad(canvas, value, x);
    fed.show(x, DIGIT_SHAPE);
    hint.hidden = !Array.isArray(value) || value.length > 0;
  });
  let tested = typeof digit.value === "number" ? digit.value : -1;
  const nextTest = () => {
    tested = (tested + 1) % TEST_DIGITS;
    replaceDigit(tested);
  };
  const tools = buttons(
    button("Clear", () => replaceDigit([])),
    button("Undo", undoDigit),
    button("Test digit", nextTest),
    uploadButton(lesson, "", replaceDigit),
  );
  fed.node.classList.add("fed");
  return {
    node: el("div", { class: "input" }, pad.node, el("div", {}, tools, fed.node)),
    cell: digit,
    drawing,
    pixels,
  };
}

/**
 * The input that suits a model. One that stores no examples starts from `otherwise`.
 * @param {Lesson} lesson @param {import("../data/catalog.js").Summary} model
 * @param {(number: number) => Promise<Float32Array>} [otherwise] @returns {Promise<Input>}
 */
export async function modelInput(lesson, model, otherwise) {
  if (takesDigits(model)) return digitInput(lesson);
  const { examples } = await loadAtlas(model);
  const size = model.shape[0] * model.shape[1] * model.shape[2];
  /** @type {Cell<number | string>} */
  const cell = lesson.cell("image", 0, (value) => (Number.isSafeInteger(value) && value >= 0) || isUpload(value, size));
  const pixels = async () => {
    if (typeof cell.value === "string") return toPixels(fromBase64(cell.value));
    return examples.length || !otherwise
      ? row(examples, cell.value % (examples.length / size), size)
      : otherwise(cell.value);
  };
  const fed = picture("Fed to the model", [INPUT_WIDTH, 11]);
  lesson.watch([cell], async () => {
    fed.rename(examples.length || typeof cell.value === "string" ? "Fed to the model" : "A decoded test code");
    fed.show(await pixels(), model.shape);
  });
  const tools = buttons(
    button("Another", () => cell.set(typeof cell.value === "number" ? cell.value + 1 : 0)),
    uploadButton(lesson, `?model=${encodeURIComponent(model.name)}`, (read) => cell.set(read)),
  );
  return {
    node: el("div", { class: "input" }, fed.node, el("div", {}, tools)),
    cell,
    drawing: new Cell(false),
    pixels,
  };
}
