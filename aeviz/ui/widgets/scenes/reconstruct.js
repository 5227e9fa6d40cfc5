// The hourglass: an image is squeezed into a code and rebuilt. PCA with as many components unfolds below.
import { Cell } from "../data/cells.js";
import { EMPTY, magnitude, meanSquaredError } from "../maths/arrays.js";
import { throughPca } from "../maths/pca.js";
import { loadPreviewCodes, sizesOf } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { modelPicker } from "../models/picker.js";
import { codeBars, draggedCode } from "../parts/code.js";
import { sentence } from "../parts/controls.js";
import { across, down, fixed, overRow, symbolOf } from "../parts/dom.js";
import { hourglass } from "../parts/hourglass.js";
import { errorMap } from "../parts/images.js";
import { modelInput } from "../parts/input.js";
import { picture } from "../parts/picture.js";

/** @param {SceneContext} context */
export default async function (context) {
  const more = context.more("Compare with PCA");
  const size = more ? 14 : 21;
  const picker = modelPicker(context, context.fits, { forgets: ["code"] });
  const input = await modelInput(context, picker.summary(), { width: size });
  const dragged = draggedCode(context, [input.cell, picker.cell]);
  const code = codeBars("The code", "code", [11, 8.5], [0.66 * size, 9]);
  const [output, told] = [picture("Autoencoder: output", [size, 11.3]), sentence()];
  code.drag((z) => dragged.cell.set(z));
  const diagram = hourglass(input.node, code.node, down(size, symbolOf("decoder", output.node), told.node), {
    half: [33 - size, 7.5],
    height: [size, 11],
    neck: [0.5 * size, 7],
  });

  const seen = new Cell({ x: EMPTY, drawn: EMPTY });
  await context.watch([picker.cell, input.cell, dragged.cell], async () => {
    const summary = picker.summary();
    const [model, { codes }, x] = await Promise.all([loadModel(summary), loadPreviewCodes(summary), input.pixels()]);
    const read = await model.read(x);
    const z = dragged.or(read.z);
    const { pixels, hidden } = await model.draw(z, read.label);
    output.show(pixels, model.shape);
    output.rename("Autoencoder: output", `Rebuilt from those ${z.length}`);
    code.rename("The code", `${z.length} numbers`);
    code.show(z, 1.1 * Math.max(1, magnitude(codes.length ? codes.subarray(0, 2000) : read.z)));
    diagram.encoder(read.hidden, z !== read.z);
    diagram.decoder(hidden);
    const error = meanSquaredError(x, pixels);
    told.say(`Off by {loss|${fixed(error, 4)}} per pixel`);
    context.value("loss", fixed(error * x.length, 1));
    seen.set({ x, drawn: pixels });
  });

  const sizes = picker.steps("Squeeze to", sizesOf(picker.models, picker.summary()), ({ recipe }) => recipe.latents);
  const controls = down(20, symbolOf("code", sizes), picker.node);
  if (!more) return overRow(diagram.node, down(21), across(down(14, sizes), down(20, picker.node)), down(21));
  const titles = ["PCA: output", "PCA: error", "Autoencoder: error"];
  const [flat, missed, errors] = titles.map((title) => picture(title, [12.5, 7.4], [8.2, 7.4]));
  const versus = sentence();
  await context.watchSlowly([seen], async () => {
    const [{ x, drawn }, { shape }, { pca }] = [seen.value, picker.summary(), await loadPreviewCodes(picker.summary())];
    errors.draw(errorMap(x, drawn, shape));
    for (const { node } of [flat, missed]) node.hidden = !pca;
    if (!pca) return versus.say("No principal components are stored with this model.");
    const { output: rebuilt, code: kept } = throughPca(pca, x);
    flat.show(rebuilt, shape);
    missed.draw(errorMap(x, rebuilt, shape));
    versus.say(`PCA with ${kept.length} numbers is off by ${fixed(meanSquaredError(x, rebuilt), 4)}.`);
  });
  return overRow(diagram.node, controls, down(14, versus.node), flat.node, missed.node, errors.node);
}
