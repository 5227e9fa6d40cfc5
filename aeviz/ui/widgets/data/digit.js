// The visitor's digit. It belongs to the tab, not to a page.
import { digitFrom, PAD } from "../maths/strokes.js";
import { fromBase64, toPixels, unpackPixels } from "./bytes.js";
import { Cell } from "./cells.js";
import { limits } from "./limits.js";
import { askBytes, once } from "./server.js";
import { recall, remember } from "./storage.js";

/** A test digit's number, a drawing, or an upload's bytes in base64. @typedef {number | number[][] | string} Digit */

export const MAX_STROKE_NUMBERS = 20_000;
const size = () => limits.DIGIT_SIDE ** 2;

/** @param {unknown} value @returns {value is number[][]} */
export const isDrawing = (value) =>
  Array.isArray(value) &&
  value.every((stroke) => Array.isArray(stroke) && stroke.length > 0 && stroke.length % 2 === 0) &&
  value.flat().length <= MAX_STROKE_NUMBERS &&
  value.flat().every((number) => Number.isInteger(number) && number >= 0 && number <= PAD);

/** @param {unknown} value @param {number} bytes @returns {value is string} */
export const isUpload = (value, bytes) =>
  typeof value === "string" &&
  value.length % 4 === 0 &&
  /^[A-Za-z0-9+/]*={0,2}$/.test(value) &&
  fromBase64(value).length === bytes;

/** @param {any} value @returns {value is Digit} */
export const isDigit = (value) =>
  (Number.isInteger(value) && value >= 0 && value < limits.TEST_DIGITS) || isDrawing(value) || isUpload(value, size());

/** @type {Cell<Digit>} */
export const digit = new Cell(/** @type {Digit} */ (0));

/** The visitor's own digit while Show me has the pad. What Show me draws is never stored. @type {Cell<Digit | null>} */
export const setAside = new Cell(null);
digit.listen(() => remember("digit", ownDigit()));

export const ownDigit = () => setAside.value ?? digit.value;

/** Shows a digit until `returnPad`. @param {Digit} shown */
export function borrowPad(shown) {
  setAside.set(ownDigit());
  digit.set(shown);
}

export function returnPad() {
  digit.set(ownDigit());
  setAside.set(null);
}

/** Takes up the digit that this tab had, once the limits are known. */
export function restoreDigit() {
  const kept = recall("digit");
  digit.set(isDigit(kept) ? kept : limits.FIRST_DIGIT);
}

/** @type {Digit[]} */
const earlier = [];

/** Changes the digit in a way that `undoDigit` takes back. @param {Digit} next */
export function replaceDigit(next) {
  returnPad();
  if (next === digit.value) return;
  earlier.push(digit.value);
  digit.set(next);
}

/** The history does not outlive a reload, but a drawing still loses its last stroke. */
export function undoDigit() {
  if (setAside.value !== null) return returnPad();
  digit.set(earlier.pop() ?? (Array.isArray(digit.value) ? digit.value.slice(0, -1) : digit.value));
}

/** What a model is fed. @param {Digit} value */
export async function digitPixels(value) {
  if (typeof value === "string") return unpackPixels(value);
  if (typeof value !== "number") return digitFrom(value);
  return toPixels(new Uint8Array(await once("digits", () => askBytes("digits.bin")), value * size(), size()));
}
