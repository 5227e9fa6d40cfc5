// What the two scenes about p(x) share: a 2-latent VAE, an image, and its true posterior.
import { FITS } from "../data/catalog.js";
import { Cell } from "../data/cells.js";
import { loadModel } from "../data/model.js";
import { observed, truePosterior } from "../data/posterior.js";
import { down } from "./dom.js";
import { INPUT_WIDTH, modelInput } from "./input.js";
import { modelPicker } from "./picker.js";
import { boxAround } from "./plane.js";
import { between, colours } from "./theme.js";

/** Shades each patch by its density, against the densest of them. @param {import("./pen.js").Pen} pen @param {import("../data/posterior.js").Patch[]} patches */
export function drawPosterior(pen, patches) {
  for (const { z, side, logDensity } of [...patches].reverse()) {
    const strength = Math.exp(0.6 * (logDensity - patches[0].logDensity));
    if (strength > 0.01) pen.fill(boxAround(side / 2, z), between(colours.card, colours.third, strength));
  }
  // Blurred by half of the finest patch, the steps between them vanish.
  const { context, box } = pen;
  context.save();
  context.resetTransform();
  context.filter = `blur(${(0.5 * (patches[0]?.side ?? 0) * context.canvas.width) / (box[1] - box[0])}px)`;
  context.drawImage(context.canvas, 0, 0);
  context.restore();
}

/** The posterior is integrated when the pen lifts; `stale` is on until it is there. @param {import("../shell/lesson.js").Lesson} lesson */
export async function evidenceInput(lesson) {
  const picker = modelPicker(lesson, FITS.elbo, "vae-2");
  const [model, input] = await Promise.all([loadModel(picker.summary()), modelInput(lesson, picker.summary())]);
  const examine = async () => {
    const seen = await observed(model, await input.pixels());
    return { ...seen, ...(await truePosterior(model, seen.x)) };
  };
  let examined = input.cell.value;
  const found = new Cell(await examine());
  const stale = new Cell(false);
  lesson.watch([input.cell, input.drawing], async () => {
    const wanted = input.cell.value;
    stale.set(wanted !== examined);
    if (input.drawing.value || wanted === examined) return;
    found.set(await examine());
    examined = wanted;
    stale.set(input.cell.value !== examined);
  });
  return { node: down(INPUT_WIDTH, input.node, picker.models.length > 1 && picker.node), model, found, stale };
}
