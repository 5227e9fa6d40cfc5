// Lines, dots and bars in SVG.
import { clamp } from "../maths/arrays.js";
import { svg } from "./dom.js";
import { figure } from "./figure.js";
import { colours, FONT, smallText, UNIT, units } from "./theme.js";
import { linearTicks, logTicks } from "./ticks.js";

/** @typedef {{label: string, low: number, high: number, log?: boolean, ticks?: import("./ticks.js").Tick[], name?: (at: number) => string}} Axis `name` is for the CSV */
/**
 * @typedef {object} Series
 * @property {string} name
 * @property {"line" | "dots" | "bars"} kind
 * @property {string} colour
 * @property {number[][]} points
 * @property {boolean} [dashed] a dashed line, hollow dots or faint bars
 * @property {boolean} [keyed] named in the key
 * @property {string[]} [labels] one beside each point
 * @property {number} [size] a dot's radius, or a bar's width in x
 */
/** @typedef {{x?: number, y?: number, label: string, colour?: string, start?: boolean}} Rule `start` puts a level's label on the left */
/** @typedef {{x: Axis, y: Axis, series: Series[], rules?: Rule[], table?: import("./figure.js").Table}} Plot `table` is its CSV, where the points would not say what they are */

/** @param {string} content @param {number} x @param {number} y @param {import("./dom.js").Attributes} [more] */
export const text = (content, x, y, more = {}) =>
  svg("text", { x, y, fill: colours.quiet, "text-anchor": "middle", "dominant-baseline": "central", ...more }, content);

/** A figure that is an SVG drawing, with its numbers for the CSV. @param {string} title @param {Size} across @param {Size} tall */
export function drawing(title, across, tall) {
  const [width, height] = [units(across) * UNIT, units(tall) * UNIT];
  const root = svg("svg", {
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "font-family": FONT,
    "font-size": smallText,
  });
  const made = figure(title, across, root, { svg: () => root });
  return {
    ...made,
    width,
    height,
    /** @param {(SVGElement | false | undefined)[]} children @param {() => import("./figure.js").Table} [table] */
    fill(children, table) {
      root.replaceChildren(
        svg("rect", { width, height, fill: colours.card }),
        ...children.flatMap((child) => child || []),
      );
      made.saves.csv = table;
    },
  };
}

/** @param {Axis} axis @param {number} from @param {number} to in pixels */
function scaleOf({ low, high, log }, from, to) {
  const warp = (/** @type {number} */ value) => (log ? Math.log(value) : value);
  return (/** @type {number} */ value) =>
    Math.round(
      10 * clamp(from + ((to - from) * (warp(value) - warp(low))) / (warp(high) - warp(low) || 1), -1e5, 1e5),
    ) / 10;
}

/** @param {Series} series @param {(v: number) => number} x @param {(v: number) => number} y */
function marksOf({ kind, colour, points, dashed, labels = [], size }, x, y) {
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
  const look = { fill: "none", stroke: colour, "stroke-width": dashed ? 2 : 3, "stroke-linejoin": "round" };
  const path = points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ");
  return [svg("polyline", { points: path, "stroke-dasharray": dashed ? "6 4" : undefined, ...look }), ...named];
}

/** Crowded labels thin out. @param {import("./ticks.js").Tick[]} ticks @param {(v: number) => number} x @param {number} y */
function tickLabels(ticks, x, y) {
  const room = ticks
    .slice(1)
    .map(([at, label], i) => (x(at) - x(ticks[i][0])) / (0.3 * (label.length + ticks[i][1].length) + 0.2));
  const every = Math.max(1, Math.ceil(smallText / Math.min(...room)));
  return ticks.filter((_, i) => i % every === 0).map(([at, label]) => text(label, x(at), y));
}

/** The key, in as many lines as it needs. @param {Series[]} series @param {number} width */
function keyOf(series, width) {
  let [x, y] = [12, smallText + 1];
  const nodes = series.flatMap((each) => {
    const length = 42 + 0.58 * smallText * each.name.length;
    if (x > 12 && x + length > width + 8) [x, y] = [12, y + smallText + 5];
    const points =
      each.kind === "line"
        ? [
            [x, y],
            [x + 22, y],
          ]
        : [[x + 14, y]];
    const sample = marksOf(
      { ...each, kind: each.kind === "line" ? "line" : "dots", points, labels: [], size: 4 },
      Number,
      Number,
    );
    const name = text(each.name, x + 27, y, { fill: colours.ink, "text-anchor": "start" });
    x += length;
    return [...sample, name];
  });
  return { nodes, bottom: series.length ? y + smallText + 3 : 14 };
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
      const key = keyOf(
        series.filter((each) => each.keyed),
        width,
      );
      const left =
        (yAxis.label ? smallText + 17 : 12) + 0.6 * smallText * Math.max(0, ...yTicks.map(([, label]) => label.length));
      const [right, top, bottom] = [
        width - (xAxis.name ? 10 : 1.8 * smallText),
        key.bottom,
        height - (xAxis.label ? 2 * smallText + 16 : xTicks.length ? smallText + 13 : 10),
      ];
      const [x, y] = [scaleOf(xAxis, left, right), scaleOf(yAxis, bottom, top)];
      const inner = { x: left, y: top - 6, width: right - left + 8, height: bottom - top + 6 };
      const ruled = rules.flatMap(({ x: atX, y: atY = 0, label, colour = colours.ink, start }) => {
        const d = atX === undefined ? `M${left} ${y(atY)}H${right}` : `M${x(atX)} ${top}V${bottom}`;
        const flipped = atX === undefined ? !start : x(atX) > right - 0.62 * smallText * label.length - 8;
        const [a, b] =
          atX === undefined
            ? [start ? left + 6 : right, y(atY) - 0.8 * smallText]
            : [x(atX) + (flipped ? -6 : 6), top + 8];
        return [
          svg("path", { d, stroke: colour, "stroke-width": 1.5, "stroke-dasharray": "3 3" }),
          text(label, a, b, { fill: colour, "text-anchor": flipped ? "end" : "start", "font-weight": 600 }),
        ];
      });
      made.fill(
        [
          svg("path", {
            d: `${yTicks.map(([at]) => `M${left} ${y(at)}H${right}`).join("")}M${left} ${bottom}H${right}`,
            stroke: colours.line,
          }),
          ...yTicks.map(([at, label]) => text(label, left - 5, y(at), { "text-anchor": "end" })),
          ...tickLabels(xTicks, x, bottom + smallText),
          text(xAxis.label, (left + right) / 2, height - 12),
          text(yAxis.label, 0, 0, { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)` }),
          svg(
            "svg",
            { ...inner, viewBox: Object.values(inner).join(" ") },
            ...series.flatMap((each) => marksOf(each, x, y)),
          ),
          ...ruled,
          ...key.nodes,
        ],
        () =>
          table ?? [
            ["series", xAxis.label || "x", yAxis.label || "y"],
            ...series.flatMap(({ name, points }) => points.map(([a, b]) => [name, xAxis.name?.(a) ?? a, b])),
            ...rules.map((rule) => [rule.label, rule.x ?? "", rule.y ?? ""]),
          ],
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

/** @param {string} name @param {ArrayLike<number>} values @param {string} colour @returns {Series} */
export const bars = (name, values, colour) => ({
  name,
  kind: "bars",
  colour,
  points: Array.from(values, (value, i) => [i + 1, value]),
});
