// Lines, dots and bars in SVG.
import { clamp, descending, everyNth, extent, linspace } from "../maths/arrays.js";
import { describe } from "./alternatives.js";
import { svg } from "./dom.js";
import { figure } from "./figure.js";
import { colours, FONT, pixelsOf, smallText } from "./theme.js";
import { linearTicks, logTicks } from "./ticks.js";

/** @typedef {{label: string, low: number, high: number, log?: boolean, ticks?: import("./ticks.js").Tick[], name?: (at: number) => string}} Axis `name` is for the CSV */
/**
 * @typedef {object} Series
 * @property {string} name
 * @property {"line" | "dots" | "bars" | "area"} kind an area lies between its points and 0
 * @property {string} colour
 * @property {number[][]} points
 * @property {boolean} [dashed] a dashed line, hollow dots or faint bars
 * @property {boolean} [thin] a thin line
 * @property {boolean} [keyed] named in the key
 * @property {string[]} [labels] one beside each point
 * @property {number} [size] a dot's radius, or a bar's width in x
 */
/** @typedef {(name: string, colour: string, points: number[][], look?: Partial<Series>) => Series} SeriesMaker */
/** @typedef {(value: number) => number} ToPixels */
/** @typedef {{x?: number, y?: number, label: string, colour?: string, start?: boolean}} Rule `start` puts a level's label on the left */
/** @typedef {{x: Axis, y: Axis, series: Series[], rules?: Rule[], table?: import("./figure.js").Table}} Plot `table` is its CSV, where the points would not say what they are */

/** @param {string} content @param {number} x @param {number} y @param {import("./dom.js").Attributes} [more] */
export const text = (content, x, y, more = {}) =>
  svg("text", { x, y, fill: colours.quiet, "text-anchor": "middle", "dominant-baseline": "central", ...more }, content);

/** @param {string} d @param {string} stroke @param {number} [width] @param {string} [dashes] */
export const stroked = (d, stroke, width, dashes) =>
  svg("path", { d, stroke, "stroke-width": width, "stroke-dasharray": dashes });

/** A figure that is an SVG drawing, with its numbers for the CSV. @param {string} title @param {Size} across @param {Size} tall */
export function drawing(title, across, tall) {
  const [width, height] = [pixelsOf(across), pixelsOf(tall)];
  const viewBox = `0 0 ${width} ${height}`;
  const root = svg("svg", { viewBox, role: "img", "font-family": FONT, "font-size": smallText });
  const made = figure(title, across, root, { svg: () => root });
  return {
    ...made,
    width,
    height,
    /** @param {(SVGElement | false | undefined)[]} children @param {() => import("./figure.js").Table} [table] @param {string} [shown] in words */
    fill(children, table, shown = "") {
      describe(root, shown);
      const background = svg("rect", { width, height, fill: colours.card });
      root.replaceChildren(background, ...children.flatMap((child) => child || []));
      made.saves.csv = table;
    },
  };
}

/** @param {Axis} axis @param {number} from @param {number} to in pixels @returns {ToPixels} */
function scaleOf({ low, high, log }, from, to) {
  const warp = (/** @type {number} */ value) => (log ? Math.log(value) : value);
  const span = warp(high) - warp(low) || 1;
  return (value) => Math.round(10 * clamp(from + ((to - from) * (warp(value) - warp(low))) / span, -1e5, 1e5)) / 10;
}

/** @param {Series} series @param {ToPixels} x @param {ToPixels} y */
function marksOf({ kind, colour, points, dashed, thin, labels = [], size }, x, y) {
  const named = labels.map((label, i) =>
    text(label, x(points[i][0]) + 9, y(points[i][1]) - 12, { fill: colours.ink, "text-anchor": "start" }),
  );
  if (kind === "dots") {
    const look = { r: size ?? 4.5, fill: dashed ? "none" : colour, stroke: colour, "stroke-width": 2 };
    return [...points.map(([a, b]) => svg("circle", { cx: x(a), cy: y(b), ...look })), ...named];
  }
  if (kind === "bars") {
    const half = (size ?? 0.75) / 2;
    const d = points.map(([a, b]) => `M${x(a - half)} ${y(0)}V${y(b)}H${x(a + half)}V${y(0)}z`).join("");
    return [svg("path", { d, fill: colour, opacity: dashed ? 0.3 : undefined })];
  }
  const path = points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ");
  if (kind === "area" && points.length) {
    const [from, to] = [points[0], points[points.length - 1]].map(([a]) => `${x(a)},${y(0)}`);
    return [svg("polygon", { points: `${from} ${path} ${to}`, fill: colour, "fill-opacity": 0.25, stroke: colour })];
  }
  const look = {
    fill: "none",
    stroke: colour,
    "stroke-width": thin ? 1.2 : dashed ? 2 : 3,
    "stroke-linejoin": "round",
  };
  return [svg("polyline", { points: path, "stroke-dasharray": dashed ? "6 4" : undefined, ...look }), ...named];
}

/** Crowded labels thin out. @param {import("./ticks.js").Tick[]} ticks @param {ToPixels} x @param {number} y */
function tickLabels(ticks, x, y) {
  const needed = (/** @type {number} */ i) => 0.3 * (ticks[i][1].length + ticks[i + 1][1].length) + 0.2;
  const room = ticks.slice(1).map(([at], i) => (x(at) - x(ticks[i][0])) / needed(i));
  const every = Math.max(1, Math.ceil(smallText / Math.min(...room)));
  return everyNth(ticks, every).map(([at, label]) => text(label, x(at), y));
}

/** The key, in as many lines as it needs. @param {Series[]} series @param {number} width */
function keyOf(series, width) {
  let [x, y] = [12, smallText + 1];
  const keyed = series.filter((each) => each.keyed);
  const nodes = keyed.flatMap((each) => {
    const length = 42 + 0.58 * smallText * each.name.length;
    if (x > 12 && x + length > width + 8) [x, y] = [12, y + smallText + 5];
    const kind = each.kind === "line" ? "line" : "dots";
    const points = (kind === "line" ? [0, 22] : [14]).map((offset) => [x + offset, y]);
    const sample = marksOf({ ...each, kind, points, labels: [], size: 4 }, Number, Number);
    const name = text(each.name, x + 27, y, { fill: colours.ink, "text-anchor": "start" });
    x += length;
    return [...sample, name];
  });
  return { nodes, bottom: keyed.length ? y + smallText + 3 : 14 };
}

/** A plot in words: the extremes of each line, the tallest bars, and the span of the dots. @param {Plot} plot */
function inWords({ x, y, series, rules = [] }) {
  const number = (/** @type {number} */ value) => String(Number(value.toPrecision(3))).replace("-", "−");
  /** @param {number[]} point */
  const at = ([a, b]) => `${number(b)} at ${x.name?.(Math.round(a)) ?? number(a)}`;
  /** @param {Series} each */
  const summary = ({ kind, points }) => {
    if (points.length === 1) return at(points[0]);
    if (kind === "line" || kind === "area") {
      const order = descending(points.map(([, b]) => b));
      const [highest, lowest] = [order[0], order[order.length - 1]].map((i) => at(points[i]));
      return `highest ${highest}, lowest ${lowest}, last ${at(points[points.length - 1])}`;
    }
    if (kind === "dots")
      return `${points.length} dots from ${extent(points.map(([, b]) => b))
        .map(number)
        .join(" to ")}`;
    const tallest = descending(points.map(([, b]) => Math.abs(b))).slice(0, 3);
    return `the longest bars are ${tallest.map((i) => at(points[i])).join(", ")}`;
  };
  return [
    ...([y.label, x.label].some(Boolean) ? [[y.label, x.label].filter(Boolean).join(" against ")] : []),
    ...series
      .filter(({ name, points }, i) => name && points.length && name !== series[i - 1]?.name)
      .map((each) => `${each.name}: ${summary(each)}`),
    ...rules.filter(({ label }) => label).map((rule) => `A line marks ${rule.label}`),
  ].join(". ");
}

/** @param {string} title @param {Size} across @param {Size} tall */
export function chart(title, across, tall) {
  const made = drawing(title, across, tall);
  const { width, height } = made;
  return {
    ...made,
    /** @param {Plot} plot */
    draw({ x: xAxis, y: yAxis, series, rules = [], table }) {
      /** @param {Axis} axis @param {number} count */
      const ticksOf = ({ low, high, log, ticks }, count) =>
        ticks ?? (log ? logTicks(low, high) : linearTicks(low, high, count));
      const [xTicks, yTicks] = [ticksOf(xAxis, Math.max(3, width / 90)), ticksOf(yAxis, Math.max(3, height / 70))];
      const key = keyOf(series, width);
      const longestTick = Math.max(0, ...yTicks.map(([, label]) => label.length));
      const left = (yAxis.label ? smallText + 17 : 12) + 0.6 * smallText * longestTick;
      const [right, top] = [width - (xAxis.name ? 10 : 1.8 * smallText), key.bottom];
      const bottom = height - (xAxis.label ? 2 * smallText + 16 : xTicks.length ? smallText + 13 : 10);
      const [x, y] = [scaleOf(xAxis, left, right), scaleOf(yAxis, bottom, top)];
      const inner = { x: left, y: top - 6, width: right - left + 8, height: bottom - top + 6 };
      const ruled = rules.flatMap(({ x: atX, y: atY = 0, label, colour = colours.ink, start }) => {
        const isLevel = atX === undefined;
        const d = isLevel ? `M${left} ${y(atY)}H${right}` : `M${x(atX)} ${top}V${bottom}`;
        const flipped = isLevel ? !start : x(atX) > right - 0.62 * smallText * label.length - 8;
        const a = isLevel ? (start ? left + 6 : right) : x(atX) + (flipped ? -6 : 6);
        const b = isLevel ? y(atY) - 0.8 * smallText : top + 8;
        return [
          stroked(d, colour, 1.5, "3 3"),
          text(label, a, b, { fill: colour, "text-anchor": flipped ? "end" : "start", "font-weight": 600 }),
        ];
      });
      const levels = [...yTicks.map(([at]) => y(at)), bottom];
      const axes = [
        stroked(levels.map((level) => `M${left} ${level}H${right}`).join(""), colours.line),
        ...yTicks.map(([at, label]) => text(label, left - 5, y(at), { "text-anchor": "end" })),
        ...tickLabels(xTicks, x, bottom + smallText),
        text(xAxis.label, (left + right) / 2, height - 12),
        text(yAxis.label, 0, 0, { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)` }),
      ];
      const marks = series.flatMap((each) => marksOf(each, x, y));
      const clipped = svg("svg", { ...inner, viewBox: Object.values(inner).join(" ") }, ...marks);
      const pointTable = () => [
        ["series", xAxis.label || "x", yAxis.label || "y"],
        ...series.flatMap(({ name, points }) => points.map(([a, b]) => [name, xAxis.name?.(a) ?? a, b])),
        ...rules.map((rule) => [rule.label, rule.x ?? "", rule.y ?? ""]),
      ];
      made.fill(
        [...axes, clipped, ...ruled, ...key.nodes],
        () => table ?? pointTable(),
        inWords({ x: xAxis, y: yAxis, series, rules }),
      );
    },
  };
}

/** An axis for bars at 1, 2, 3… @param {string} label @param {number} count @param {(i: number) => string} name @returns {Axis} */
export function barAxis(label, count, name = (i) => String(i + 1)) {
  const every = Math.ceil(count / 12);
  /** @type {import("./ticks.js").Tick[]} */
  const ticks = Array.from({ length: Math.ceil(count / every) }, (_, i) => [i * every + 1, name(i * every)]);
  return { label, low: 0.4, high: count + 0.6, ticks, name: (at) => name(at - 1) };
}

/** @param {Series["kind"]} kind @returns {SeriesMaker} */
const seriesOf = (kind) => (name, colour, points, look) => ({ name, kind, colour, points, ...look });
export const [line, dots, bars, area] = [seriesOf("line"), seriesOf("dots"), seriesOf("bars"), seriesOf("area")];

/** The points of a function along an axis. @param {(x: number) => number} f @param {{low: number, high: number}} axis */
export const graphOf = (f, { low, high }, count = 120) => linspace(low, high, count).map((x) => [x, f(x)]);
