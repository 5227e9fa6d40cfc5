// Two models of one data set, with their latents matched: the right one leads and the left one follows.
import { followingAxes, ladderAxes, sliderColumns, symbol, toCode } from "../data/axes.js";
import { FITS, loadAtlas } from "../data/catalog.js";
import { loadModel } from "../data/model.js";
import { descending, deviation, range, stack } from "../maths/arrays.js";
import { factorClasses, information } from "../maths/scores.js";
import { modelPicker } from "./picker.js";
import { colours } from "./theme.js";

/** @typedef {import("../data/catalog.js").Summary} Summary */
/** @typedef {import("../shell/lesson.js").Lesson} Lesson */

const MOST_SLOTS = 10;

/** A model as its sliders see it. @param {Summary} summary @param {import("../data/axes.js").Axis[]} axes @param {string} colour */
export async function sideOf(summary, axes, colour) {
  const [atlas, codes] = await Promise.all([loadAtlas(summary), sliderColumns(summary, axes)]);
  const classes = atlas.factors.map(factorClasses);
  const slots = range(Math.min(MOST_SLOTS, axes.length));
  return {
    summary,
    axes,
    colour,
    codes,
    atlas,
    classes,
    /** The first sliders, which are those shown, and their names. */
    slots,
    symbols: slots.map(symbol),
    title: `${summary.name}, ${summary.label}`,
    /** I(zⱼ; vₖ) / H(vₖ), as [factor][slider]. */
    shares: () => information(codes, classes),
    /** The slider values of a test image. @param {number} i */
    stored: (i) => codes.map((code) => code[i % code.length]),
    /** @param {number[][]} lines of slider values */
    decode: async (lines) => (await loadModel(summary)).decode(stack(lines.map((values) => toCode(axes, values)))),
  };
}

/** @typedef {Awaited<ReturnType<typeof sideOf>>} Side */

/** Test images, the most central first. @param {Side} side */
export function centralImages({ codes, atlas }) {
  const columns = atlas.factors.length ? atlas.factors : codes;
  const far = new Float32Array(codes[0].length);
  for (const column of columns) {
    const [middle, spread] = [column.slice().sort()[column.length >> 1], atlas.factors.length ? deviation(column) : 1];
    for (let i = 0; i < far.length; i++) far[i] += ((column[i] - middle) / spread) ** 2;
  }
  return descending(far).reverse();
}

/** @param {Lesson} lesson @param {import("../data/catalog.js").Fits} [fits] @param {string} [label] */
export const rightPicker = (lesson, fits = FITS.compare, label = "Model") =>
  modelPicker(lesson, fits, "threes-beta", { key: "right", label });

/** @param {Lesson} lesson */
export async function modelPair(lesson) {
  const right = rightPicker(lesson, FITS.compare, "Right model");
  const leader = right.summary();
  /** @type {import("../data/catalog.js").Fits} */
  const comparable = (model) => FITS.compare(model) && model.dataKey === leader.dataKey;
  const others = lesson.catalog.models.filter((model) => comparable(model) && model !== leader);
  const usual =
    others.find(({ ladder, recipe }) => ladder === leader.ladder && recipe.beta === 1) ??
    others.find(({ ladder }) => ladder === leader.ladder) ??
    others[0] ??
    leader;
  const left = modelPicker(lesson, comparable, usual.name, { key: "left", label: "Left model" });
  const led = await ladderAxes(right.models, leader);
  const sides = await Promise.all([
    sideOf(left.summary(), await followingAxes(left.summary(), leader, led), colours.second),
    sideOf(leader, led, colours.accent),
  ]);
  return { sides, pickers: [left.node, right.node] };
}
