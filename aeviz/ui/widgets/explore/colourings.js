// What the points' colours stand for, and the key to them.
import { column, linspace, quantilesOf, range } from "../maths/arrays.js";
import { axisLabel } from "../models/axes.js";
import { button } from "../parts/controls.js";
import { el, grouped } from "../parts/dom.js";
import { colours, ramp } from "../parts/theme.js";
import { brief, dateText } from "./columns.js";
import { classGroup } from "./groups.js";

/** @typedef {import("./columns.js").Column} Column */
/**
 * `shades` has each point's place in the palette, whose last colour is for a missing value. Classes have `names`, and
 * a quantity has `ends`.
 * @typedef {{column: Column, shades: Uint16Array, palette: string[], names?: string[], ends?: string[]}} Colouring
 */

const [SHADES, MAX_CLASSES, MAX_KEYED, SORTED] = [64, 1000, 100, 5000];

/** @param {import("./columns.js").Values} loaded */
function byClass({ values, names }) {
  const classes = names.slice(0, MAX_CLASSES).map((_, i) => colours.classes[i % colours.classes.length]);
  const shades = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i++) shades[i] = values[i] >= 0 ? values[i] % MAX_CLASSES : classes.length;
  return { shades, palette: [...classes, colours.line], names };
}

/** The palette spans all but the outer 2% at each end, unless that leaves one value. @param {import("./columns.js").Values} loaded @param {(value: number) => string} format */
function byValue({ values }, format) {
  const known = /** @type {Float32Array} */ (values).filter((value) => !Number.isNaN(value));
  const step = Math.ceil(known.length / SORTED);
  const some = known.filter((_, i) => i % step === 0);
  const inner = quantilesOf(some, [0.02, 0.98]);
  const [low = 0, high = 0] = inner[0] < inner[1] ? inner : quantilesOf(known, [0, 1]);
  const shades = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i++) {
    const shade = Math.max(0, Math.min(SHADES - 1, (SHADES * (values[i] - low)) / (high - low || 1)));
    shades[i] = Number.isNaN(shade) ? SHADES : shade;
  }
  return { shades, palette: [...linspace(0, 1, SHADES).map(ramp), colours.line], ends: [low, high].map(format) };
}

/** @param {Column} column @returns {Promise<Colouring>} */
export async function colouringOf(column) {
  const loaded = await column.load();
  if (column.type === "number") return { column, ...byValue(loaded, (value) => brief(value)) };
  return { column, ...(column.type === "date" ? byValue(loaded, dateText) : byClass(loaded)) };
}

/** Every column, then every latent. @param {DatasetEncoding} encoding @param {import("../models/names.js").Names} names @returns {Column[]} */
export const colourColumns = (encoding, names) => [
  ...encoding.columns,
  ...range(encoding.width).map((latent) => ({
    key: `latent ${latent}`,
    get name() {
      return axisLabel({ latent, names });
    },
    type: /** @type {const} */ ("number"),
    role: /** @type {const} */ ("measure"),
    names: [],
    load: async () => ({ values: column(encoding.codes, latent, encoding.width), names: [] }),
  })),
];

/** @param {Colouring} colouring @param {(group: Group) => void} [onPress] of a class */
export function keyOf({ column, shades, palette, names = [], ends }, onPress) {
  const look = (/** @type {number} */ shade) => ({ class: "entry", style: `--swatch:${palette[shade]}` });
  const missing = shades.includes(palette.length - 1) ? [el("span", look(palette.length - 1), "missing")] : [];
  const title = column.name === "label" ? [] : [el("b", {}, column.name)];
  if (ends) {
    const bar = el("i", { class: "ramp", style: `background:linear-gradient(90deg,${palette[0]},${palette.at(-2)})` });
    return [...title, el("span", {}, ends[0]), bar, el("span", {}, ends[1]), ...missing];
  }
  const entries = names.slice(0, MAX_KEYED).map((text, shade) => {
    if (!onPress || column.type === "text") return el("span", look(shade), text);
    return button(text, () => onPress(classGroup(column.key, shade)), {
      ...look(shade),
      title: `Select every ${text}`,
    });
  });
  const more = names.length - entries.length;
  return [...title, ...entries, ...(more ? [el("span", {}, `and ${grouped(more)} more`)] : []), ...missing];
}
