// Codes on a plane. A class is a letter or digit as well as a colour, so that it can be told without colour.
import { columns, mean, quantilesOf, range, row } from "../maths/arrays.js";
import { placeName } from "./appearance.js";
import { counted, el, grouped } from "./dom.js";
import { boxAround } from "./plane.js";
import { colours, FONT, smallText } from "./theme.js";

const GLYPHS = [..."ABCDEFGHJKLMNPQRSTUVWXYZabdefghmnqrt"];
const MAX_POINTS = 2000;

/** @param {string[]} names */
const glyphsOf = (names) => (names.every((name) => name.length <= 2) ? names : names.map((_, i) => GLYPHS[i] ?? "·"));

/** @param {number} label */
const colourOf = (label) => colours.classes[label % colours.classes.length];

/** What the letters stand for, in their colours, if the classes have longer names. @param {string[]} names */
export function classKey(names) {
  const glyphs = glyphsOf(names);
  const entries = (glyphs === names ? [] : names.slice(0, GLYPHS.length)).map((name, i) => {
    const glyph = el("b", { style: `border-color:${colourOf(i)}` }, glyphs[i]);
    return el("li", {}, glyph, ` ${name}`);
  });
  const rest = names.length > GLYPHS.length && entries.length > 0;
  const others = rest && el("li", {}, `· ${counted(names.length - GLYPHS.length, "other")}`);
  return el(
    "ul",
    { class: "class-names", "aria-label": "Classes", tabindex: 0, hidden: !entries.length },
    ...entries,
    others,
  );
}

/**
 * Draws as many as there is room for, from all over the rows, which may be sorted by class. Returns how many.
 * @param {Pen} pen @param {Float32Array} points rows of two @param {ArrayLike<number> | undefined} labels @param {string[]} names
 */
export function drawCodes(pen, points, labels, names) {
  const glyphs = glyphsOf(names);
  const size = pen.side > 380 || smallText > 13 ? smallText : 11;
  Object.assign(pen.ctx, { font: `700 ${size}px ${FONT}`, textAlign: "center", textBaseline: "middle" });
  const count = Math.min(points.length / 2, MAX_POINTS, Math.round((pen.side / size) ** 2 * 1.1));
  pen.faded(labels ? 0.85 : 0.45, () => {
    for (const i of range(count).map((n) => Math.floor((n * points.length) / 2 / count))) {
      if (!labels || labels[i] < 0) pen.dot(row(points, i, 2), colours.quiet);
      else {
        pen.ctx.fillStyle = colourOf(labels[i]);
        pen.ctx.fillText(glyphs[labels[i]], ...pen.place(row(points, i, 2)));
      }
    }
  });
  return count;
}

/** A square that holds all but the farthest few points. @param {Float32Array} points rows of two */
function boxOf(points) {
  const spans = columns(points, 2).map((values) => quantilesOf(values, [0.005, 0.995]));
  const reach = 0.56 * Math.max(...spans.map(([low, high]) => high - low)) || 1;
  return boxAround(reach, spans.map(mean));
}

/** Where each class lies in the box. @param {Float32Array} points rows of two @param {ArrayLike<number> | undefined} labels @param {string[]} names @param {number[]} box */
function classPlaces(points, labels, names, [left, right, bottom, top]) {
  const rows = range(Math.min(points.length / 2, MAX_POINTS)).map((n, _, all) =>
    Math.floor((n * points.length) / 2 / all.length),
  );
  const places = names.slice(0, GLYPHS.length).flatMap((name, label) => {
    const own = rows.filter((i) => labels?.[i] === label);
    const [x, y] = [0, 1].map((j) => mean(own.map((i) => points[2 * i + j])));
    return own.length ? [`${name} ${placeName((x - left) / (right - left), (top - y) / (top - bottom))}`] : [];
  });
  return `${grouped(points.length / 2)} codes${places.length ? `. By class: ${places.join(", ")}` : ""}.`;
}

/**
 * Makes the codes a plane's backdrop, and its CSV.
 * @param {import("./plane.js").Plane} map @param {Float32Array} points @param {ArrayLike<number> | undefined} labels
 * @param {string[]} names @param {{box?: number[], axes?: string[]}} [options]
 */
export function showCodes(map, points, labels, names, { box = boxOf(points), axes = ["z₁", "z₂"] } = {}) {
  /** @param {Pen} pen */
  const draw = (pen) => {
    const count = drawCodes(pen, points, labels, names);
    map.remark(count < points.length / 2 || count === MAX_POINTS ? `(a sample of ${grouped(count)})` : "");
  };
  map.backdrop(box, axes, draw, classPlaces(points, labels, names, box));
  map.saves.labels = () => {
    const glyphs = glyphsOf(names);
    const named = labels && glyphs !== names ? names : [];
    return { body: map.unmarked(), key: named.map((name, i) => [`${glyphs[i]} ${name}`, colourOf(i)]) };
  };
  map.saves.csv = () => {
    const lines = range(points.length / 2).map((i) => [...row(points, i, 2)]);
    return labels ? [[...axes, "label"], ...lines.map((z, i) => [...z, names[labels[i]] ?? ""])] : [axes, ...lines];
  };
}
