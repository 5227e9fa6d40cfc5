// A model's latents as sliders. A slot is a slider's place; the latent in it keeps its own number and sign.
import { limits } from "../data/limits.js";
import { once } from "../data/server.js";
import { kindOf } from "../kinds/kind.js";
import { descending, deviation, mean, range, row, stack } from "../maths/arrays.js";
import { correlation, isActive, matchLatents } from "../maths/scores.js";
import { briefly } from "../parts/dom.js";
import { isVae, ladderOf, loadPreviewCodes, loadProfiles, loadStudy } from "./catalog.js";
import { loadModel } from "./model.js";
import { loadNames } from "./names.js";

/** @typedef {import("./names.js").Names} Names */
/**
 * Slider position s stands for the latent's value `centre + scale × s`. A VAE's scale is ±1, the prior's.
 * `name` says what it was found to do, and `names` are those that the user has given to the model's latents.
 * @typedef {{latent: number, centre: number, scale: number, active: boolean, kl?: number, name?: string, names?: Names}} Axis
 */

const FOLLOWS_FROM = 0.9; // |Spearman| with a true factor
const SWEPT = 2; // standard deviations to either side, over which a latent's columns are found
const NAME_LENGTH = 24; // characters, beyond which more columns are only counted
const SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉";

/** z₁ for column 0 of the code, and so on. @param {number} latent */
export const symbol = (latent) => `z${[...String(latent + 1)].map((digit) => SUBSCRIPTS[Number(digit)]).join("")}`;

/** @param {Pick<Axis, "latent" | "name" | "names">} axis */
export const axisLabel = ({ latent, name, names }) =>
  `${symbol(latent)} ${names?.latents[latent] ?? name ?? ""}`.trim();

/** The latent's own value at a slider position. @param {Axis} axis @param {number} position */
export const valueAt = ({ centre, scale }, position) => centre + scale * position;

/** The slots, in the order of their latents' numbers. @param {Axis[]} axes @param {number[]} [slots] */
export const byNumber = (axes, slots = range(axes.length)) =>
  [...slots].sort((a, b) => axes[a].latent - axes[b].latent);

/** @param {Axis[]} axes @param {ArrayLike<number>} values one per slider */
export function toCode(axes, values) {
  const z = new Float32Array(axes.length);
  for (const [slot, axis] of axes.entries()) z[axis.latent] = valueAt(axis, values[slot]);
  return z;
}

/** @param {Axis[]} axes @param {ArrayLike<number>} z */
export const toSliders = (axes, z) => axes.map(({ latent, centre, scale }) => (z[latent] - centre) / scale);

/** The stored codes, as one column per slider. @param {Summary} model @param {Axis[]} axes */
export async function sliderColumns(model, axes) {
  const { latents } = await loadPreviewCodes(model);
  return axes.map(({ latent, centre, scale }) => latents[latent].map((value) => (value - centre) / scale));
}

/** The factors that count as changed, the most changed first. @param {string[]} names @param {ArrayLike<number>} changes fractions of their ranges */
export const movedFactors = (names, changes) =>
  descending(changes)
    .filter((k) => changes[k] > limits.MOVED_FRACTION)
    .map((k) => names[k]);

/** The codes of very few images say nothing, so the KL decides, as in aeviz/analysis/evaluation.py. @param {Summary} model @param {Float32Array} code of one latent @param {number} [kl] */
function isUsed(model, code, kl) {
  if (code.length < limits.MIN_DIAGNOSED) return kl === undefined || kl > limits.ACTIVE_VARIANCE / 2;
  return isVae(model) ? isActive(code) : deviation(code) > 0;
}

/** As many names as fit in so many characters, and a count of the rest. @param {string[]} names @param {number} length */
export const within = (names, length) =>
  briefly(names, names.filter((_, i) => !i || names.slice(0, i + 1).join(", ").length <= length).length);

/** Names each latent that has no name after the columns that it moves, from the middle of the codes. @param {Summary} summary @param {Axis[]} axes */
async function nameByColumns(summary, axes) {
  const model = await loadModel(summary);
  const ends = axes.flatMap((_, slot) =>
    [-SWEPT, SWEPT].map((end) =>
      toCode(
        axes,
        range(axes.length).map((i) => (i === slot ? end : 0)),
      ),
    ),
  );
  const decoded = await model.decode(stack(ends));
  for (const [slot, axis] of axes.entries()) {
    const [from, to] = [0, 1].map((end) => row(decoded, 2 * slot + end, model.kind.size));
    if (axis.active) axis.name ??= within(model.kind.moved(from, to), NAME_LENGTH) || undefined;
  }
}

/**
 * Ordered by KL, or by spread where there is none. A latent that follows a factor is turned to grow with it.
 * Links store slider positions, so this order and these signs must stay as they are.
 * @param {Summary} model
 */
export const ownAxes = (model) =>
  once(`axes ${model.name} ${model.atlas}`, async () => {
    const [previewCodes, profiles, readings, names] = await Promise.all([
      loadPreviewCodes(model),
      loadProfiles(model),
      loadStudy("readings"),
      loadNames(model),
    ]);
    const factors = model.data.factor_names;
    /** @type {Axis[]} */
    const axes = previewCodes.latents.map((code, latent) => ({
      latent,
      centre: isVae(model) ? 0 : mean(code),
      scale: isVae(model) ? 1 : deviation(code) || 1,
      active: isUsed(model, code, profiles.kl_per_latent?.[latent]),
      kl: profiles.kl_per_latent?.[latent],
      name: readings[model.weights ?? ""]?.[latent],
      names,
    }));
    for (const [k, latent] of (profiles.latent_per_factor ?? []).entries()) {
      if (profiles.spearman_per_factor[k] < FOLLOWS_FROM) continue;
      if (axes[latent].active) axes[latent].name = factors[k]; // all that a card without factor_changes knows
      if (correlation([previewCodes.factors[k]], [previewCodes.latents[latent]])[0][0] < 0) axes[latent].scale *= -1;
    }
    for (const axis of profiles.factor_changes ? axes : []) {
      const changes = profiles.factor_changes.slice(axis.latent * factors.length, (axis.latent + 1) * factors.length);
      axis.name = movedFactors(factors, changes).join(" + ") || undefined;
    }
    if (kindOf(model).columns.length) await nameByColumns(model, axes);
    return descending(axes.map((axis) => axis.kl ?? Math.abs(axis.scale))).map((latent) => axes[latent]);
  });

/** A model's axes in the order, and with the signs, that follow a leader's. @param {Summary} model @param {Summary} leader @param {Axis[]} led */
export async function followingAxes(model, leader, led) {
  const axes = await ownAxes(model);
  const leading = (await sliderColumns(leader, led)).slice(0, axes.length);
  const matches = matchLatents(leading, await sliderColumns(model, axes));
  return matches.flatMap((match) =>
    match ? [{ ...axes[match.latent], scale: match.sign * axes[match.latent].scale }] : [],
  );
}

/**
 * Axes that stay put along a ladder: the rung that leads it, or else the first, and each other follows its neighbour.
 * @param {Summary[]} models @param {Summary} model @returns {Promise<Axis[]>}
 */
export function ladderAxes(models, model) {
  return once(`ladder ${model.name} ${model.atlas}`, async () => {
    const ladder = ladderOf(models, model);
    const [here, leading] = [ladder.indexOf(model), ladder.findIndex(({ leads }) => leads)];
    const neighbour = ladder[here + Math.sign(Math.max(leading, 0) - here)];
    return neighbour === model ? ownAxes(model) : followingAxes(model, neighbour, await ladderAxes(models, neighbour));
  });
}
