// A photo, its code, its reconstruction and the error, beside two baselines with as many numbers.
import { afterPaint } from "../data/pacing.js";
import { buttons, sentence } from "../parts/controls.js";
import { across, down, fixed, grouped, onPhone, symbolOf } from "../parts/dom.js";
import { hourglass } from "../parts/hourglass.js";
import { errorMap } from "../parts/images.js";
import { psnr, throughBicubic, throughPatchPca } from "../photos/measures.js";
import { spatialModel } from "../photos/models.js";
import { photoPicker } from "../photos/photos.js";
import { codeGrid, decodedView, modelRow, square } from "../photos/views.js";

/** @typedef {import("../parts/figure.js").Image} Image */

const ERROR_GAIN = 4;

/** @param {Image} photo @param {Image} drawn */
function errorsOf(photo, drawn) {
  const [a, b] = [photo, drawn].map(({ pixels }) => pixels.map((value) => ERROR_GAIN * value));
  return errorMap(
    a,
    b.map((value, i) => a[i] + Math.min(1, Math.abs(value - a[i]))),
    photo.shape,
  );
}

/** @param {number} lead in decibels @param {string} rival */
const versus = (lead, rival) => `${fixed(Math.abs(lead), 1)} dB ${lead < 0 ? "below" : "above"} ${rival}`;

/** @param {SceneContext} context */
export default async function (context) {
  const isLarge = context.more("Enlarge");
  const model = await spatialModel(context);
  const { codec } = model;
  const photos = photoPicker(context, codec);
  /** @type {Size[]} */
  const [main, small] = [
    [isLarge ? 18.4 : 17.6, 11.3],
    [isLarge ? 18.4 : 8.3, 11.3],
  ];
  const [input, grid, told] = [square("The photo", main), codeGrid("The code", [11.6, 11]), sentence()];
  const [errors, bicubic, pca] = [square("The error", main), square("Bicubic", small), square("Patch PCA", small)];
  errors.rename("The error", `Error, ${ERROR_GAIN} times as strong`);

  const output = decodedView(context, codec, "The reconstruction", main, async (drawn, code) => {
    const { photo } = await photos.load();
    const ours = psnr(photo, drawn);
    output.rename("The reconstruction", `Rebuilt: ${fixed(ours, 1)} dB`);
    errors.show(errorsOf(photo, drawn), "Bright where the reconstruction is wrong.");
    context.value("loss", `${fixed(ours, 1)} dB`);
    await afterPaint();
    const rivals = [throughBicubic(photo, code.pixels.length), throughPatchPca(photo, codec.cell, codec.channels)];
    const scores = rivals.map((each) => psnr(photo, each));
    for (const [i, view] of [bicubic, pca].entries()) {
      view.show(rivals[i]);
      view.rename(view.saves.title(), `${["Bicubic", isLarge ? "Patch PCA" : "PCA"][i]}`);
      view.remark(`${fixed(scores[i], 1)}${isLarge ? " dB" : ""}`);
    }
    const squeeze = grouped(photo.pixels.length / code.pixels.length);
    const standing = `${versus(ours - scores[0], "shrinking the photo")}, and ${versus(ours - scores[1], "PCA of its squares")}`;
    told.say(`From {code|${squeeze} times fewer} numbers it gets {decoder|${fixed(ours, 1)} dB}: ${standing}.`);
    context.live({ psnr: fixed(ours, 1), bicubic: fixed(scores[0], 1), pca: fixed(scores[1], 1) });
  });
  await context.watch([photos.cell], async () => {
    const { photo, code } = await photos.load();
    input.show(photo);
    input.rename("The photo", `${grouped(photo.pixels.length)} numbers`);
    grid.show(code);
    grid.rename("The code", `${code.shape.join(" × ")} = ${grouped(code.pixels.length)}`);
    output.code.set(code);
  });

  const chosen = down(17.6, onPhone(-1, photos.node), onPhone(3, buttons(photos.upload)));
  const words = down(isLarge ? 57.4 : 38, onPhone(1, told.node), modelRow(model));
  if (isLarge) return [down(77, across(input.node, output.node, bicubic.node, pca.node), across(chosen, words))];
  const diagram = hourglass(input.node, grid.node, output.node, {
    half: [5.6, 6],
    height: [17.6, 11],
    neck: [11.6, 11],
  });
  const rivals = down(17.6, across(onPhone(2, bicubic.node), onPhone(2, pca.node)));
  return [down(77, across(diagram.node, onPhone(2, symbolOf("loss", errors.node))), across(chosen, words, rivals))];
}
