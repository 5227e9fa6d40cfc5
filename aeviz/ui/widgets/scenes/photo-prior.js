// From a photo's code to a draw from the prior, by the steps that diffusion learns to undo.
import { Random } from "../maths/gaussian.js";
import { button, buttons, sentence, slider } from "../parts/controls.js";
import { fixed, percent, symbolOf } from "../parts/dom.js";
import { imageOf, neighbourCorrelation } from "../photos/measures.js";
import { spatialModel } from "../photos/models.js";
import { photoPicker } from "../photos/photos.js";
import { codeGrid, decodedView, SIZES, workbench } from "../photos/views.js";

/** @param {SceneContext} context */
export default async function (context) {
  const model = await spatialModel(context);
  const { codec } = model;
  const photos = photoPicker(context, codec);
  const t = context.settings.number("t", 0, { min: 0, max: 1, format: (each) => percent(each) });
  const seed = context.seed("Draw ε again");
  const [grid, told] = [codeGrid("The code", SIZES.code), sentence()];
  const output = decodedView(context, codec, "The picture", SIZES.output);
  await context.watch([photos.cell, t, seed.cell], async () => {
    const { code } = await photos.load();
    const epsilon = new Random(seed.cell.value).normals(code.pixels.length);
    const noisy = imageOf(
      code.shape,
      (_, __, ___, i) => Math.sqrt(1 - t.value ** 2) * code.pixels[i] + t.value * epsilon[i],
    );
    grid.show(noisy);
    grid.rename(
      "The code",
      t.value === 1 ? "A draw from the prior" : t.value ? "The code, with noise" : "The photo's code",
    );
    output.code.set(noisy);
    const [own, now] = [code, noisy].map((each) => fixed(neighbourCorrelation(each)));
    const real = `In the photo's {code|code}, neighbouring cells correlate by up to {code|${own}}.`;
    told.say(t.value ? `${real} Now it is {noise|${now}}.` : `${real} In the {prior|prior} they do not at all.`);
    context.live({ own, now });
  });
  const noise = symbolOf("noise", slider("Noise t", t));
  noise.classList.add("large");
  const controls = [
    noise,
    buttons(
      button("Sample the prior", () => t.set(1)),
      seed.node,
    ),
  ];
  return workbench({ controls, code: grid.node, output: output.node, told: told.node }, photos, model);
}
