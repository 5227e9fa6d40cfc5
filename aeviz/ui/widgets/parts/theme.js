// Colours and sizes. They are set here alone, so that style sheets, canvases and saved charts agree.
// A symbol's role has one colour on every page. Controls are `accent`, and a baseline is `quiet`.

const THEMES = {
  light: {
    paper: "#faf9f6",
    card: "#ffffff",
    ink: "#1c2030",
    quiet: "#5a6072",
    line: "#dcdad3",
    accent: "#30364a",
    data: "#1c2030",
    loss: "#1c2030",
    encoder: "#0a7566",
    code: "#4a42d8",
    decoder: "#b84708",
    noise: "#b3248a",
    prior: "#0b69ab",
    truth: "#876000",
    gap: "#c62433",
    entangled: "#8a25b5",
    disentangled: "#22751a",
  },
  dark: {
    paper: "#14161c",
    card: "#1e212b",
    ink: "#ecedf2",
    quiet: "#a3a9bb",
    line: "#393e4d",
    accent: "#d5d8e6",
    data: "#ecedf2",
    loss: "#ecedf2",
    encoder: "#4fd6c0",
    code: "#a19cff",
    decoder: "#ffa15e",
    noise: "#ff8fd8",
    prior: "#62b8ff",
    truth: "#ecc94b",
    gap: "#ff7c86",
    entangled: "#d89bff",
    disentangled: "#7fdc6e",
  },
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

/** The colours in force. */
export const colours = { ...THEMES.light, classes: CLASSES.light };

/** @param {HTMLElement} root @param {"light" | "dark"} name */
export function applyTheme(root, name) {
  Object.assign(colours, THEMES[name], { classes: CLASSES[name] });
  for (const [key, value] of Object.entries(THEMES[name])) root.style.setProperty(`--${key}`, value);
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
