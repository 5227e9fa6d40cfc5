// Two models of one data set, with their latents matched: the right one leads and the left one follows.
import { limits } from "../data/limits.js";
import { kindOf } from "../kinds/kind.js";
import { descending, deviation, quantilesOf, range, row, stack } from "../maths/arrays.js";
import { factorClasses, information } from "../maths/scores.js";
import { withValue } from "../maths/traversal.js";
import { div, el, symbolOf } from "../parts/dom.js";
import { colours } from "../parts/theme.js";
import { byNumber, followingAxes, ladderAxes, movedFactors, sliderColumns, symbol, toCode } from "./axes.js";
import { loadPreviewCodes } from "./catalog.js";
import { loadModel } from "./model.js";
import { modelPicker } from "./picker.js";

const MAX_SLOTS = 10;
const [CLEAR_LEAD, CLEARLY_PARTED] = [0.15, 0.3]; // in MIG

/** What reads the factors off this model's pictures. An older checkpoint borrows a shipped model's. @param {Summary[]} models @param {Summary} summary */
async function readerFor(models, summary) {
  const { reader } = await loadPreviewCodes(summary);
  if (reader || !summary.data.factor_names.length) return reader;
  const twin = models.find(({ shipped, dataKey }) => shipped && dataKey === summary.dataKey) ?? summary;
  return (await loadPreviewCodes(twin)).reader;
}

/** A model as its sliders see it. @param {SceneContext} context @param {Summary} summary @param {import("./axes.js").Axis[]} axes @param {keyof typeof colours} [role] */
export async function sideOf(context, summary, axes, role = "code") {
  const [previewCodes, codes, read] = await Promise.all([
    loadPreviewCodes(summary),
    sliderColumns(summary, axes),
    readerFor(context.catalog.models, summary),
  ]);
  const classes = previewCodes.factors.map(factorClasses);
  const slots = byNumber(axes, range(Math.min(MAX_SLOTS, axes.length)));
  /** @param {number[][]} lines of slider positions */
  const toRows = (lines) => stack(lines.map((values) => toCode(axes, values)));
  /** @param {number[][]} lines */
  const decode = async (lines) => (await loadModel(summary)).decode(toRows(lines));
  /** @type {number[][]} */
  const ends = [];
  const kind = kindOf(summary);
  return {
    summary,
    kind,
    axes,
    role,
    colour: String(colours[role]),
    heading: role === "entangled" ? "Entangled" : role === "disentangled" ? "Disentangled" : summary.name,
    codes,
    previewCodes,
    classes,
    read,
    /** The sliders that carry most, in the order of their latents' numbers, and their names. */
    slots,
    symbols: slots.map((slot) => symbol(axes[slot].latent)),
    /** I(zⱼ; vₖ) / H(vₖ), as [factor][slot]. */
    fractions: () => information(codes, classes),
    /** The slider positions of a test image. @param {number} i */
    stored: (i) => codes.map((code) => code[i % code.length]),
    /** Between which a slider is swept. @param {number} slot */
    endsOf: (slot) => (ends[slot] ??= quantilesOf(codes[slot], limits.SWEEP)),
    decode,
    /** `decode`, for what must not hold up a drag. @param {number[][]} lines */
    decodeInBackground: async (lines) => (await loadModel(summary)).background.decode(toRows(lines)),
    /** The factors or columns that differ between two decoded examples, or null where none can be read. @param {number[]} from @param {number[]} to */
    async changed(from, to) {
      if (!read && !kind.columns.length) return null;
      const both = await decode([from, to]);
      const [first, second] = [0, 1].map((i) => row(both, i, kind.size));
      if (!read) return kind.moved(first, second);
      const before = read(first);
      const changes = read(second).map((fraction, k) => Math.abs(fraction - before[k]));
      return movedFactors(summary.data.factor_names, changes);
    },
    /** What sweeping one slider changes. @param {number[]} start @param {number} slot @param {number[]} [between] */
    sweeps(start, slot, between = undefined) {
      const [low, high] = between ?? this.endsOf(slot);
      return this.changed(withValue(start, slot, low), withValue(start, slot, high));
    },
  };
}

/** @typedef {Awaited<ReturnType<typeof sideOf>>} Side */

/** Test images, the most central first. @param {Side} side */
export function centralImages({ codes, previewCodes }) {
  const columns = previewCodes.factors.length ? previewCodes.factors : codes;
  const far = new Float32Array(codes[0].length);
  for (const column of columns) {
    const middle = column.slice().sort()[column.length >> 1];
    const spread = previewCodes.factors.length ? deviation(column) : 1;
    for (let i = 0; i < far.length; i++) far[i] += ((column[i] - middle) / spread) ** 2;
  }
  return descending(far).reverse();
}

/** Whether the scores say plainly that `a` parts the factors and `b` mixes them. @param {Summary} a @param {Summary} b */
const isClearer = ({ measures: a }, { measures: b }) =>
  a.mig >= Math.max(CLEARLY_PARTED, b.mig + CLEAR_LEAD) && !(a.factors_moved >= b.factors_moved);

/** A side's heading, in large type. @param {Side} side */
export function headingOf({ role, heading, summary }) {
  const label = el("span", { class: "value" }, summary.label.replace(", scheduled", ""));
  return el("div", { class: `side ${role}` }, symbolOf(role, el("h2", {}, heading)), label);
}

/** What stands in place of the left model when there is none. @param {SceneContext} context */
function noPartner(context) {
  const canTrain = context.catalog.server?.mayTrain && context.outline.some(({ page }) => page === "train");
  const words = el(
    "p",
    {},
    "This is the only model of its data, so there is nothing to compare it with. Train a second one, say with another β.",
  );
  return div("half lacking", el("h2", {}, "No second model"), words, canTrain && context.link("train", "Go to Train"));
}

/** Where the right model is the only one of its data, both sides are that one, and `lacking` says so. @param {SceneContext} context */
export async function modelPair(context) {
  const { fits } = context;
  const right = modelPicker(context, fits, { key: "right", label: "Right model", forgets: ["left"] });
  const leader = right.summary();
  /** @type {Fits} */
  const comparable = (model) => fits(model) && model.dataKey === leader.dataKey;
  const others = context.catalog.models.filter((model) => comparable(model) && model !== leader);
  const relatives = others.filter(({ ladder }) => ladder === leader.ladder);
  const offered = [relatives, others, [leader]].filter(({ length }) => length)[0];
  const usual = relatives.find(({ rung }) => rung === 1) ?? relatives.find(({ leads }) => leads) ?? offered[0];
  const list = { listed: offered.map(({ name }) => name), first: usual.name };
  const left = modelPicker(context, (model) => [...others, ...offered].includes(model), {
    key: "left",
    label: "Left model",
    ...list,
  });
  const pair = [left.summary(), leader];
  context.showing(pair[1].shipped && !pair[0].shipped ? pair[0] : leader); // the lecture's claims are of its own pairs
  const clearer = pair.findIndex((each, i) => isClearer(each, pair[1 - i]));
  const led = await ladderAxes(right.models, leader);
  const axes = [await followingAxes(pair[0], leader, led), led];
  const roleOf = (/** @type {number} */ i) => (clearer < 0 ? "code" : clearer === i ? "disentangled" : "entangled");
  const sides = await Promise.all(pair.map((each, i) => sideOf(context, each, axes[i], roleOf(i))));
  return { sides, pickers: [left.node, right.node], lacking: others.length ? undefined : noPartner(context) };
}
