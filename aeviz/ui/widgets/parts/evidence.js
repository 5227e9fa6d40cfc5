// What the two scenes about p(x) share: a 2-latent VAE, an image, and its true posterior.
import { Cell } from "../data/cells.js";
import { observed, truePosterior } from "../models/posterior.js";
import { contextOf, down, el } from "./dom.js";
import { INPUT_WIDTH, modelWithInput } from "./input.js";
import { boxAround } from "./plane.js";
import { between, colours } from "./theme.js";

/**
 * Shades each patch by its density. Full colour is the posterior's own peak wherever that lies, so a view that holds
 * little of the mass is pale. @param {Pen} pen @param {import("../models/posterior.js").Patch[]} patches
 * @param {number} peak the highest log density
 */
export function drawPosterior(pen, patches, peak) {
  for (const { z, side, logDensity } of [...patches].reverse()) {
    const strength = Math.exp(0.6 * (logDensity - peak));
    if (strength > 0.01) pen.fill(boxAround(side / 2, z), between(colours.card, colours.truth, strength));
  }
  // Shrunk to one pixel for each of the finest patches and stretched back, the steps between them vanish.
  const { ctx, box, side } = pen;
  const across = Math.min(side, Math.ceil((box[1] - box[0]) / (patches[0]?.side ?? 1)));
  const small = el("canvas", { width: across, height: across });
  Object.assign(contextOf(small), { imageSmoothingQuality: "high" }).drawImage(ctx.canvas, 0, 0, across, across);
  Object.assign(ctx, { imageSmoothingQuality: "high" }).drawImage(small, 0, 0, side, side);
}

/** The posterior is integrated when the pen lifts; `stale` is on until it is there. @param {SceneContext} context */
export async function evidenceInput(context) {
  const { picker, model, input } = await modelWithInput(context, ["q", "peak"], { result: "Before it is cut at ½" });
  const examine = async () => {
    const seen = await observed(model, await input.pixels());
    return { ...seen, ...(await truePosterior(model, seen.x)) };
  };
  let examined = input.cell.value;
  const found = new Cell(await examine());
  const stale = new Cell(false);
  context.watch([input.cell, input.drawing], async () => {
    const wanted = input.cell.value;
    stale.set(wanted !== examined);
    if (input.drawing.value || wanted === examined) return;
    found.set(await examine());
    examined = wanted;
    stale.set(input.cell.value !== examined);
  });
  return {
    node: down(INPUT_WIDTH, input.node, picker.node),
    model,
    found,
    stale,
    /** Short enough for a setting to hold. */
    imageHash: () => String(found.value.x.reduce((hash, value, i) => (Math.imul(hash, 31) + value * (i + 1)) | 0, 0)),
    /** Greys these out, and takes them out of reach, while they are of an earlier image. @param {HTMLElement[]} nodes */
    dependents: (...nodes) =>
      context.watch([stale], () => {
        for (const node of nodes) Object.assign(node, { inert: stale.value }).classList.toggle("waiting", stale.value);
      }),
  };
}
