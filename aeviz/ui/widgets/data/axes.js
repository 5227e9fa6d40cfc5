// A model's latents as the sliders show them: in order, with a sign, a scale and perhaps a name.
import { descending, deviation, mean } from "../maths/arrays.js";
import { correlation, isActive, matchLatents } from "../maths/scores.js";
import { isVae, ladderOf, loadAtlas, loadProfiles, loadStudy } from "./catalog.js";
import { once } from "./server.js";

/** @typedef {import("./catalog.js").Summary} Summary */
/**
 * Slider value s stands for the latent's value `centre + scale × s`. A VAE's scale is ±1, the prior's.
 * @typedef {{latent: number, centre: number, scale: number, active: boolean, kl?: number, name?: string}} Axis
 */

const NAMED_FROM = 0.9; // |Spearman| with a true factor
const SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉";

/** z₁, z₂… @param {number} slot counted from 0 */
export const symbol = (slot) => `z${[...String(slot + 1)].map((digit) => SUBSCRIPTS[Number(digit)]).join("")}`;

/** @param {Axis[]} axes @param {number} slot */
export const axisLabel = (axes, slot) => [symbol(slot), axes[slot]?.name ?? ""].join(" ").trim();

/** @param {Axis[]} axes @param {ArrayLike<number>} values one per slider */
export function toCode(axes, values) {
  const z = new Float32Array(axes.length);
  for (const [slot, { latent, centre, scale }] of axes.entries()) z[latent] = centre + scale * values[slot];
  return z;
}

/** @param {Axis[]} axes @param {ArrayLike<number>} z */
export const toSliders = (axes, z) => axes.map(({ latent, centre, scale }) => (z[latent] - centre) / scale);

/** The stored codes, as one column per slider. @param {Summary} model @param {Axis[]} axes */
export async function sliderColumns(model, axes) {
  const { latents } = await loadAtlas(model);
  return axes.map(({ latent, centre, scale }) => latents[latent].map((value) => (value - centre) / scale));
}

/** Ordered by KL, or by spread where there is none. A latent named after a factor grows with it. @param {Summary} model */
export const ownAxes = (model) =>
  once(`axes ${model.name} ${model.atlas}`, async () => {
    const [atlas, profiles, readings] = await Promise.all([
      loadAtlas(model),
      loadProfiles(model),
      loadStudy("readings"),
    ]);
    /** @type {Axis[]} */
    const axes = atlas.latents.map((code, latent) => ({
      latent,
      centre: isVae(model) ? 0 : mean(code),
      scale: isVae(model) ? 1 : deviation(code) || 1,
      active: isVae(model) ? isActive(code) : deviation(code) > 0,
      kl: profiles.kl_per_latent?.[latent],
      name: readings[model.weights ?? ""]?.[latent],
    }));
    for (const [k, latent] of (profiles.latent_per_factor ?? []).entries()) {
      if (profiles.spearman_per_factor[k] < NAMED_FROM) continue;
      axes[latent].name = model.data.factor_names[k];
      if (correlation([atlas.factors[k]], [atlas.latents[latent]])[0][0] < 0) axes[latent].scale *= -1;
    }
    return descending(axes.map((axis) => axis.kl ?? Math.abs(axis.scale))).map((latent) => axes[latent]);
  });

/** A model's axes in the order, and with the signs, that follow a leader's. @param {Summary} model @param {Summary} leader @param {Axis[]} led */
export async function followingAxes(model, leader, led) {
  const axes = await ownAxes(model);
  const matches = matchLatents(
    (await sliderColumns(leader, led)).slice(0, axes.length),
    await sliderColumns(model, axes),
  );
  return matches.flatMap((match) =>
    match ? [{ ...axes[match.latent], scale: match.sign * axes[match.latent].scale }] : [],
  );
}

/**
 * Axes that stay put along a ladder: its β-VAE, or else its first rung, leads, and each rung follows its neighbour.
 * @param {Summary[]} models @param {Summary} model @returns {Promise<Axis[]>}
 */
export function ladderAxes(models, model) {
  return once(`ladder ${model.name} ${model.atlas}`, async () => {
    const ladder = ladderOf(models, model);
    const [here, leading] = [ladder.indexOf(model), ladder.findIndex(({ name }) => name.endsWith("-beta"))];
    const neighbour = ladder[here + Math.sign(Math.max(leading, 0) - here)];
    return neighbour === model ? ownAxes(model) : followingAxes(model, neighbour, await ladderAxes(models, neighbour));
  });
}
