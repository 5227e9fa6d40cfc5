// A k-sparse autoencoder builds an image one filter at a time.
import { FITS, ladderOf } from "../data/catalog.js";
import { filtersOf } from "../data/filters.js";
import { loadModel, topK } from "../data/model.js";
import { descending, meanSquaredError, range, stack } from "../maths/arrays.js";
import { buttons, slider, stat } from "../parts/controls.js";
import { across, down, fixed, onPhone, percent } from "../parts/dom.js";
import { centredGreys } from "../parts/images.js";
import { INPUT_WIDTH, modelInput } from "../parts/input.js";
import { modelPicker } from "../parts/picker.js";
import { picture } from "../parts/picture.js";

const [MOST_KEPT, USED_ACROSS, GALLERY_ACROSS] = [100, 10, 6];

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const picker = modelPicker(lesson, (model) => FITS.sparse(model) && model.recipe.k !== null, "ksparse-25");
  const input = await modelInput(lesson, picker.summary());
  const trained = () => picker.summary().recipe.k ?? 1;
  const scale = {
    min: 1,
    max: Math.max(trained(), Math.min(MOST_KEPT, picker.summary().recipe.latents)),
    step: 1,
    format: String,
  };
  const kept = lesson.number("kept", trained(), scale);
  picker.cell.listen(() => kept.set(Math.min(trained(), scale.max)));
  const build = lesson.player("Build it filter by filter", 7, (t) => kept.set(1 + Math.floor(t * trained())));

  const output = picture("Their sum", [18, 11.3]);
  const used = picture("The filters kept", [21, 11.3]);
  const gallery = picture("Some of all its filters", [20, 23.5]);
  const dead = stat("dead units");
  await lesson.watch([picker.cell, input.cell, kept], async () => {
    const [model, x] = await Promise.all([loadModel(picker.summary()), input.pixels()]);
    const h = await model.encoder(x);
    const drawn = await model.decode(topK(h, kept.value));
    output.show(drawn, model.shape);
    output.remark(`MSE ${fixed(meanSquaredError(x, drawn), 3)}`);
    output.saves.gif = async (t) => ({
      pixels: await model.decode(topK(h, 1 + Math.floor(t * trained()))),
      shape: model.shape,
    });
    const filters = (await filtersOf(model, descending(h).slice(0, kept.value))).map(centredGreys);
    const side = Math.min(USED_ACROSS, Math.ceil(Math.sqrt(Math.max(kept.value, trained()))));
    used.tile(
      stack([...filters, new Float32Array(Math.max(0, side * side - filters.length) * x.length).fill(0.12)]),
      model.shape,
      side,
    );
  });
  await lesson.watch([picker.cell], async () => {
    const model = await loadModel(picker.summary());
    const filters = await filtersOf(model, range(Math.min(model.latents, GALLERY_ACROSS ** 2)));
    gallery.tile(stack(filters.map(centredGreys)), model.shape, GALLERY_ACROSS);
    dead.show(percent(model.summary.measures.dead_units, 1));
  });
  return [
    down(INPUT_WIDTH, input.node, onPhone(4, picker.node)),
    down(
      40,
      across(used.node, output.node),
      across(slider("k at test time", kept, scale), down(14, buttons(build.node))),
    ),
    onPhone(
      2,
      down(
        20,
        gallery.node,
        across(picker.steps("k in training", ladderOf(picker.models, picker.summary()).reverse()), down(6, dead.node)),
      ),
    ),
  ];
}
