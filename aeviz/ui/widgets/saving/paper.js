// A map or a grid as a figure for a paper: with its title, the names of its axes and rows, and its key.
import { contextOf, el, svg } from "../parts/dom.js";
import { colours, FONT } from "../parts/theme.js";

/**
 * @typedef {object} Labels
 * @property {HTMLCanvasElement | SVGElement} [body] in place of the PNG: without the pointer, or as shapes with a viewBox
 * @property {string} [across]
 * @property {string} [up]
 * @property {string[]} [rows] a name for each row of a grid
 * @property {string} [keyTitle]
 * @property {[string, string][]} [key] names and their colours
 */

const [SIDE, TEXT, LINE, MARGIN, SWATCH] = [640, 15, 22, 14, 12];
const [MAX_POINTS, MAX_KEYED, RAMP_STEPS] = [20_000, 84, 5];

/** @param {string[]} texts */
function widthOf(texts) {
  const ctx = Object.assign(contextOf(el("canvas")), { font: `700 ${TEXT}px ${FONT}` });
  return Math.ceil(Math.max(0, ...texts.map((each) => ctx.measureText(each).width)));
}

/** @param {string} words @param {number} x @param {number} y @param {import("../parts/dom.js").Attributes} [more] */
const text = (words, x, y, more = {}) => svg("text", { x, y: y + 0.35 * TEXT, ...more }, words);

/** @param {HTMLCanvasElement | SVGElement} body @returns {[SVGElement, number, number]} with its width and height */
function sized(body) {
  const isCanvas = body instanceof HTMLCanvasElement;
  const own = isCanvas ? [body.width, body.height] : (body.getAttribute("viewBox") ?? "").split(" ").slice(2);
  const [width, height] = own.map((side) => Math.round((SIDE * Number(side)) / Math.max(...own.map(Number))));
  return [isCanvas ? svg("image", { href: body.toDataURL() }) : body, width, height];
}

/** @param {string} title @param {Labels & {body: HTMLCanvasElement | SVGElement}} labels */
export function labelledFigure(title, { body, across = "", up = "", rows = [], keyTitle = "", key = [] }) {
  const [picture, width, height] = sized(body);
  const [x, y] = [MARGIN + (up ? LINE : 0) + (rows.length ? widthOf(rows) + 8 : 0), MARGIN + LINE + 6];
  for (const [name, value] of Object.entries({ x, y, width, height })) picture.setAttribute(name, String(value));
  const keyed = key.length > MAX_KEYED ? [...key.slice(0, MAX_KEYED - 1), ["and others", "none"]] : key;
  const perColumn = Math.max(8, Math.floor(height / LINE) - 1);
  const [keyLeft, columnWidth] = [x + width + MARGIN, widthOf(keyed.map(([name]) => name)) + 3 * SWATCH];
  const entries = keyed.flatMap(([name, fill], i) => {
    const [left, middle] = [keyLeft + Math.floor(i / perColumn) * columnWidth, y + ((i % perColumn) + 1.5) * LINE];
    const swatch = svg("rect", { x: left, y: middle - SWATCH / 2, width: SWATCH, height: SWATCH, fill });
    return [swatch, text(name, left + 1.5 * SWATCH, middle)];
  });
  const keyWidth = Math.max(widthOf([keyTitle]), Math.ceil(keyed.length / perColumn) * columnWidth);
  const wide = Math.max(keyLeft + keyWidth, x + widthOf([title])) + (keyWidth ? MARGIN : 0);
  const tall = y + Math.max(height, Math.min(keyed.length + 1, perColumn + 1) * LINE) + (across ? LINE : 0) + MARGIN;
  const turned = `rotate(-90 ${MARGIN + 6} ${y + height / 2})`;
  return svg(
    "svg",
    { viewBox: `0 0 ${wide} ${tall}`, "font-family": FONT, "font-size": TEXT, fill: colours.ink },
    svg("rect", { width: wide, height: tall, fill: colours.card }),
    text(title, x, MARGIN + LINE / 2, { "font-weight": 700 }),
    picture,
    ...rows.map((name, i) => text(name, x - 8, y + ((i + 0.5) * height) / rows.length, { "text-anchor": "end" })),
    across && text(across, x + width / 2, y + height + 0.8 * LINE, { "text-anchor": "middle" }),
    up && text(up, MARGIN + 6, y + height / 2, { "text-anchor": "middle", transform: turned }),
    keyTitle && text(keyTitle, keyLeft, y + LINE / 2, { "font-weight": 700 }),
    ...entries,
  );
}

/**
 * Points as shapes in a frame, taken evenly if there are very many.
 * @param {number[]} size @param {number} count
 * @param {(n: number) => {at: number[], colour: string, isFaded?: boolean}} pointOf `at` is in pixels of that size
 * @param {[number, string][][]} [ticks] along each axis, a pixel and its text
 */
export function pointCloud([width, height], count, pointOf, [across, up] = [[], []]) {
  const drawn = Math.min(count, MAX_POINTS);
  const r = Math.max(1.1, Math.min(4, 150 / Math.sqrt(drawn))).toFixed(1);
  const dots = Array.from({ length: drawn }, (_, n) => pointOf(Math.floor((n * count) / drawn)))
    .filter(({ at: [x, y] }) => x >= 0 && x <= width && y >= 0 && y <= height)
    .map(({ at: [x, y], colour, isFaded }) =>
      svg("circle", { cx: x.toFixed(1), cy: y.toFixed(1), r, fill: colour, "fill-opacity": isFaded ? 0.12 : 0.8 }),
    );
  const small = { "font-size": TEXT - 3, fill: colours.quiet };
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}` },
    svg("rect", { width, height, fill: "none", stroke: colours.quiet }),
    ...dots,
    ...across.map(([at, words]) => text(words, at, height - 12, { ...small, "text-anchor": "middle" })),
    ...up.map(([at, words]) => text(words, 5, at, small)),
  );
}

/** The key to a quantity: a few of its colours, of which the ends are named. @param {string[]} palette @param {string[]} ends @returns {[string, string][]} */
export const rampKey = (palette, [low, high]) =>
  Array.from({ length: RAMP_STEPS }, (_, i) => [
    [high, ...Array(RAMP_STEPS - 2).fill(""), low][i],
    palette[Math.round((1 - i / (RAMP_STEPS - 1)) * (palette.length - 1))],
  ]);
