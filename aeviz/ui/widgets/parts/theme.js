// Colours and sizes. They are set here alone, so that style sheets, canvases and saved charts agree.
// A symbol's role has one colour on every page. Controls are `accent`, and a baseline is `quiet`.
import { extent } from "../maths/arrays.js";

const PALETTE = {
  paper: { light: "#faf9f6", dark: "#14161c" },
  card: { light: "#ffffff", dark: "#1e212b" },
  ink: { light: "#1c2030", dark: "#ecedf2" },
  quiet: { light: "#5a6072", dark: "#a3a9bb" },
  line: { light: "#dcdad3", dark: "#393e4d" },
  accent: { light: "#30364a", dark: "#d5d8e6" },
  data: { light: "#1c2030", dark: "#ecedf2" },
  loss: { light: "#1c2030", dark: "#ecedf2" },
  encoder: { light: "#0a7566", dark: "#4fd6c0" },
  code: { light: "#4a42d8", dark: "#a19cff" },
  decoder: { light: "#b84708", dark: "#ffa15e" },
  noise: { light: "#b3248a", dark: "#ff8fd8" },
  prior: { light: "#0b69ab", dark: "#62b8ff" },
  truth: { light: "#876000", dark: "#ecc94b" },
  gap: { light: "#c62433", dark: "#ff7c86" },
  entangled: { light: "#8a25b5", dark: "#d89bff" },
  disentangled: { light: "#22751a", dark: "#7fdc6e" },
};
const CLASSES = {
  light: "#1f6fc4 #d95f02 #1b8a3c #d22d3c #8146c8 #8c564b #cf3f9f #5a6072 #8a8a00 #0096a8".split(" "),
  dark: "#62aaff #ffa14f #5fd47f #ff707a #be94ff #d2a08c #ff8fd8 #b6bccb #d8d84a #48d8e8".split(" "),
};

export const FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, "DejaVu Sans", sans-serif';
export const PHONE = matchMedia("(max-width: 899px)"); // as in the style sheets
export const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");
export const UNIT = 16; // pixels in one unit of layout, on a 1280×720 screen
const PHONE_WIDTH = 23.5; // units

/** @param {"light" | "dark"} name */
function themeOf(name) {
  const entries = Object.entries(PALETTE).map(([role, both]) => [role, both[name]]);
  return /** @type {Record<keyof typeof PALETTE, string>} */ (Object.fromEntries(entries));
}

/** The colours in force. */
export const colours = { ...themeOf("light"), classes: CLASSES.light };

/** @param {HTMLElement} root @param {"light" | "dark"} name */
export function applyTheme(root, name) {
  Object.assign(colours, themeOf(name), { classes: CLASSES[name] });
  for (const [key, value] of Object.entries(themeOf(name))) root.style.setProperty(`--${key}`, value);
  root.style.colorScheme = name;
  root.style.fontFamily = FONT;
}

const [TEXT, MIN_PROJECTED_TEXT] = [13, 14.1]; // pixels

/** The size of small text in charts and maps, in their own pixels. */
export let smallText = TEXT;

/** On a projector no text is under 14 screen pixels. @param {boolean} presenting */
export function fitText(presenting) {
  const unit = Math.max(11.2, Math.min(innerWidth / 80, innerHeight / 45)); // as in the style sheets
  smallText = presenting && !PHONE.matches ? Math.max(TEXT + 1, (MIN_PROJECTED_TEXT * UNIT) / unit) : TEXT;
}

/** Units on a projector, or on a projector and on a phone. @typedef {number | [number, number]} Size */

/** @param {Size} size */
export function units(size) {
  const [wide, narrow] = typeof size === "number" ? [size, Math.min(size, PHONE_WIDTH)] : size;
  return PHONE.matches ? narrow : wide;
}

/** @param {Size} size */
export const pixelsOf = (size) => units(size) * UNIT;

/** Canvas pixels for each pixel of the layout, as this screen shows it. */
export const sharpness = () => devicePixelRatio * (PHONE.matches ? 1 : Math.max(1, innerWidth / 1280));

/** Red, green and blue from 0 to 255. @param {string} colour as #rrggbb */
export const channelsOf = (colour) => [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));

/** @param {string} from @param {string} to @param {number} fraction */
export function between(from, to, fraction) {
  const ends = channelsOf(to);
  const mixed = channelsOf(from).map((start, i) => Math.round(start + fraction * (ends[i] - start)));
  return `#${mixed.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** Low to high, from dark blue to yellow. @param {number} fraction */
export const ramp = (fraction) => between("#3450e0", "#f2b705", fraction);

/** The first `count` values as colours of the ramp, which spans them all. @param {Float32Array} values @param {number} count */
export function ramped(values, count) {
  const [low, high] = extent(values);
  return Array.from(values.subarray(0, count), (value) => ramp((value - low) / (high - low || 1)));
}
