// What the points' colours stand for, and the key to them.
import { column, linspace, quantilesOf, range } from "../maths/arrays.js";
import { axisLabel } from "../models/axes.js";
import { button } from "../parts/controls.js";
import { el } from "../parts/dom.js";
import { colours, ramp } from "../parts/theme.js";

/**
 * `shades` has each point's place in the palette. Classes have `names`, and a quantity has `ends`.
 * @typedef {{shades: Uint16Array, palette: string[], names?: string[], ends?: number[]}} Colouring
 * @typedef {{key: string, name: string, make: () => Colouring}} Option
 */

const [SHADES, MAX_KEYED, SORTED] = [64, 100, 5000];

/** A value below 0 has no class. @param {Float32Array} values @param {string[]} names @returns {Colouring} */
function byClass(values, names) {
  const palette = names.slice(0, 2 ** 16 - 1).map((_, i) => colours.classes[i % colours.classes.length]);
  palette.push(colours.line);
  const shades = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i++) shades[i] = values[i] in palette ? values[i] : palette.length - 1;
  return { shades, palette, names };
}

/** The palette spans all but the outer 2% at each end. @param {Float32Array} values @returns {Colouring} */
function byValue(values) {
  const step = Math.ceil(values.length / SORTED);
  const some = values.filter((_, i) => i % step === 0);
  const [low, high] = quantilesOf(some, [0.02, 0.98]);
  const shades = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i++) {
    shades[i] = Math.max(0, Math.min(SHADES - 1, (SHADES * (values[i] - low)) / (high - low || 1)));
  }
  return { shades, palette: linspace(0, 1, SHADES).map(ramp), ends: [low, high] };
}

/** @param {DatasetEncoding} encoding @param {import("../models/names.js").Names} names @returns {Option[]} */
export function colouringsOf(encoding, names) {
  const [{ labels }, { words, splits }] = [encoding.known, encoding.about];
  const factors = encoding.columns.filter(({ key }) => key.startsWith("factor"));
  const factorsFirst = [...new Set([...factors, ...encoding.columns])];
  const splitNames = splits.map(([name]) => name);
  const splitOfEach = () => new Float32Array(encoding.count).map((_, i) => encoding.inSplit(i)[0]);
  return [
    ...(labels ? [{ key: "label", name: "label", make: () => byClass(labels, words.labels) }] : []),
    ...factorsFirst.map(({ key, name, values }) => ({ key, name, make: () => byValue(values) })),
    { key: "split", name: "split", make: () => byClass(splitOfEach(), splitNames) },
    ...range(encoding.width).map((latent) => ({
      key: `latent ${latent}`,
      name: axisLabel({ latent, names }),
      make: () => byValue(column(encoding.codes, latent, encoding.width)),
    })),
  ];
}

/** @param {number} value */
export const brief = (value) => String(Number(value.toPrecision(3))).replace("-", "−");

/** @param {Colouring} colouring @param {string} name @param {(shade: number) => void} [onPress] of a class */
export function keyOf({ palette, names, ends }, name, onPress) {
  if (ends) {
    const bar = el("i", { class: "ramp", style: `background:linear-gradient(90deg,${palette[0]},${palette.at(-1)})` });
    return [el("b", {}, name), el("span", {}, brief(ends[0])), bar, el("span", {}, brief(ends[1]))];
  }
  const entries = (names ?? []).slice(0, MAX_KEYED).map((text, shade) => {
    const attributes = { class: "entry", style: `--swatch:${palette[shade]}` };
    if (!onPress) return el("span", attributes, text);
    return button(text, () => onPress(shade), { ...attributes, title: `Select every ${text}` });
  });
  const more = (names?.length ?? 0) - entries.length;
  return more ? [...entries, el("span", {}, `and ${more} more`)] : entries;
}
