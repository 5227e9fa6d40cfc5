// The hourglass: an image is squeezed into a code and rebuilt. PCA with as many components unfolds below.
import { loadAtlas, sizesOf } from "../data/catalog.js";
import { Cell } from "../data/cells.js";
import { loadModel } from "../data/model.js";
import { EMPTY, extent, meanSquaredError } from "../maths/arrays.js";
import { throughPca } from "../maths/pca.js";
import { codeBars, draggedCode } from "../parts/code.js";
import { sentence } from "../parts/controls.js";
import { across, down, fixed, onPhone, symbolOf } from "../parts/dom.js";
import { hourglass } from "../parts/hourglass.js";
import { errorMap } from "../parts/images.js";
import { modelInput } from "../parts/input.js";
import { modelPicker } from "../parts/picker.js";
import { picture } from "../parts/picture.js";

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const more = lesson.more("Compare with PCA");
  const size = more ? 14 : 21;
  const picker = modelPicker(lesson, lesson.fits, { forgets: ["image", "code"] });
  const input = await modelInput(lesson, picker.summary(), { width: size });
  const dragged = draggedCode(lesson, [input.cell, picker.cell]);
  const code = codeBars("The code", "code", [11, 8.5], [0.66 * size, 9]);
  const [output, told] = [picture("Autoencoder: output", [size, 11.3]), sentence()];
  code.drag((z) => dragged.cell.set(z));
  const glass = hourglass(input.node, code.node, down(size, symbolOf("decoder", output.node), told.node), {
    half: [33 - size, 7.5],
    height: [size, 11],
    neck: [0.5 * size, 7],
  });

  const seen = new Cell({ x: EMPTY, drawn: EMPTY });
  await lesson.watch([picker.cell, input.cell, dragged.cell], async () => {
    const [model, atlas, x] = await Promise.all([
      loadModel(picker.summary()),
      loadAtlas(picker.summary()),
      input.pixels(),
    ]);
    const read = await model.read(x);
    const z = dragged.or(read.z);
    const { pixels, hidden } = await model.draw(z, read.label);
    output.show(pixels, model.shape);
    output.rename("Autoencoder: output", `Rebuilt from those ${z.length}`);
    code.rename("The code", `${z.length} numbers`);
    code.show(
      z,
      1.1 * Math.max(1, ...extent(atlas.codes.length ? atlas.codes.subarray(0, 2000) : read.z).map(Math.abs)),
    );
    glass.encoder(read.hidden, z !== read.z);
    glass.decoder(hidden);
    const error = meanSquaredError(x, pixels);
    told.say(`Off by {loss|${fixed(error, 4)}} per pixel`);
    lesson.value("loss", fixed(error * x.length, 1));
    seen.set({ x, drawn: pixels });
  });

  const sizes = picker.steps("Squeeze to", sizesOf(picker.models, picker.summary()), ({ recipe }) => recipe.latents);
  const controls = down(20, symbolOf("code", sizes), picker.node);
  if (!more)
    return [
      down(77, glass.node, onPhone(1, across(down(21), across(down(14, sizes), down(20, picker.node)), down(21)))),
    ];
  const [flat, missed, errors] = ["PCA: output", "PCA: error", "Autoencoder: error"].map((title) =>
    picture(title, [12.5, 7.4], [8.2, 7.4]),
  );
  const versus = sentence();
  await lesson.watchSlowly([seen], async () => {
    const [{ x, drawn }, { shape }, { pca }] = [seen.value, picker.summary(), await loadAtlas(picker.summary())];
    errors.draw(errorMap(x, drawn, shape));
    for (const { node } of [flat, missed]) node.hidden = !pca;
    if (!pca) return versus.say("No principal components are stored with this model.");
    const { output: rebuilt, code: kept } = throughPca(pca, x);
    flat.show(rebuilt, shape);
    missed.draw(errorMap(x, rebuilt, shape));
    versus.say(`PCA with ${kept.length} numbers is off by ${fixed(meanSquaredError(x, rebuilt), 4)}.`);
  });
  return [
    down(77, glass.node, onPhone(1, across(controls, down(14, versus.node), flat.node, missed.node, errors.node))),
  ];
}
