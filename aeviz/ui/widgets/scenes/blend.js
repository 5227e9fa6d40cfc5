// The straight line between two images, in pixel space and in latent space.
import { linspace, mix, stack, thereAndBack } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { drawFactors } from "../maths/stage.js";
import { loadStage } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { modelPicker } from "../models/picker.js";
import { buttons, slider } from "../parts/controls.js";
import { across, beside, div, onPhone, percent, symbolOf } from "../parts/dom.js";
import { picture, strip } from "../parts/picture.js";

const STEPS = 5;

/** @param {SceneContext} context */
export default async function (context) {
  const summary = modelPicker(context, context.fits).summary();
  const [model, stage] = await Promise.all([loadModel(summary), loadStage(summary)]);
  const t = context.settings.number("t", 0.5, { min: 0, max: 1, format: percent });
  const seed = context.seed("Another pair");
  const more = context.more("Step by step");
  const ends = ["From", "To"].map((title) => picture(title, [8.8, 7]));
  const titles = ["Blend of pixels", "Blend of codes"];
  const blends = titles.map((title) => picture(title, [more ? 21.5 : 28, 11.3]));
  const strips = ["Pixels, step by step", "Codes, step by step"].map((title) => strip(title, [21.5, 11.3], STEPS));

  /** Two images from opposite sides of the factors' ranges, and the two ways from one to the other. */
  const ways = async () => {
    const random = new Random(seed.cell.value);
    const fraction = () => 0.45 + 0.4 * random.uniform();
    const offsets = stage.factors.map(({ high }) => high * fraction() * Math.sign(random.normal()));
    const [a, b] = [offsets, offsets.map((offset) => -offset)].map((values) => drawFactors(stage, values));
    const [from, to] = [await model.encode(a), await model.encode(b)];
    /** @type {((fraction: number) => Promise<Float32Array>)[]} */
    const paths = [async (fraction) => mix(a, b, fraction), (fraction) => model.decode(mix(from, to, fraction))];
    return { a, b, paths };
  };
  let pair = await ways();
  await context.watch([seed.cell], async () => {
    pair = await ways();
    for (const [i, x] of [pair.a, pair.b].entries()) ends[i].show(x, model.shape);
    for (const [i, path] of pair.paths.entries()) {
      if (more) strips[i].tile(stack(await Promise.all(linspace(0, 1, STEPS).map(path))), model.shape);
      blends[i].show(await path(t.value), model.shape);
      blends[i].animate((fraction) => path(thereAndBack(fraction)), model.shape);
    }
  });
  context.watch([t], async () => {
    context.live({ blend: percent(t.value) });
    for (const [i, path] of pair.paths.entries()) blends[i].show(await path(t.value), model.shape);
  });
  const play = context.player("Play", 4, (fraction) => t.set(thereAndBack(fraction)));
  const [pixels, codes] = blends.map((blend, i) =>
    div("half", symbolOf(i ? "code" : "data", blend.node), more && strips[i].node),
  );
  const controls = beside(18.6, slider("Blend", t), across(ends[0].node, ends[1].node), buttons(play.node, seed.node));
  return [pixels, onPhone(1, controls), codes];
}
