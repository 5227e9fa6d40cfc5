// Mirroring a photo before it is encoded, beside mirroring its code.
import { choice, sentence } from "../parts/controls.js";
import { across, down, fixed, onPhone } from "../parts/dom.js";
import { mirrored, psnr } from "../photos/measures.js";
import { spatialModel } from "../photos/models.js";
import { photoPicker } from "../photos/photos.js";
import { codeGrid, controlColumn, decodedView } from "../photos/views.js";

/** @typedef {import("../parts/figure.js").Image} Image */

const TITLES = ["Mirror the photo, then encode", "Encode, then mirror the code"];

/** @param {SceneContext} context */
export default async function (context) {
  const model = await spatialModel(context);
  const { codec } = model;
  const photos = photoPicker(context, codec);
  const way = context.settings.choice("way", "none", ["none", "sideways", "over"]);
  const flip = (/** @type {Image} */ image) => (way.value === "none" ? image : mirrored(image, way.value === "over"));
  const [told, scores] = [sentence(), ["", ""]];
  const grids = ["The mirrored photo's code", "The mirrored code"].map((title) => codeGrid(title, [9.5, 11.3]));
  const outputs = TITLES.map((title, i) =>
    decodedView(context, codec, title, [26.4, 11.3], async (drawn) => {
      scores[i] = fixed(psnr(drawn, flip((await photos.load()).photo)), 1);
      outputs[i].remark(`${scores[i]} dB`);
      if (!scores.every(Boolean)) return;
      const verdict = `Mirroring the photo gives {decoder|${scores[0]} dB}. Mirroring the {code|code} gives {decoder|${scores[1]} dB}.`;
      told.say(way.value === "none" ? "Nothing is mirrored yet, so both {code|codes} are the same." : verdict);
      context.live({ photo: scores[0], code: scores[1] });
    }),
  );
  for (const [i, grid] of grids.entries()) grid.rename(grid.saves.title(), ["The left code", "The right code"][i]);
  await context.watch([photos.cell, way], async () => {
    const { photo, code } = await photos.load();
    const codes = [way.value === "none" ? code : await codec.encode(flip(photo)), flip(code)];
    scores.fill("");
    for (const [i, each] of codes.entries()) {
      grids[i].show(each);
      outputs[i].code.set({ ...each });
    }
  });
  const controls = [
    onPhone(1, choice("Mirror", way, ["No", "Sideways", "Upside down"])),
    across(...grids.map(({ node }) => onPhone(2, node))),
  ];
  return [
    controlColumn(controls, photos, model),
    down(54, across(...outputs.map(({ node }) => node)), onPhone(1, told.node)),
  ];
}
