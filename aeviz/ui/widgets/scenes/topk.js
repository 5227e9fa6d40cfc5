// A k-sparse autoencoder builds an image one filter at a time.
import { Cell } from "../data/cells.js";
import { descending, EMPTY, range, squaredError, stack } from "../maths/arrays.js";
import { ladderOf } from "../models/catalog.js";
import { filtersOf } from "../models/filters.js";
import { loadModel, topK } from "../models/model.js";
import { modelPicker } from "../models/picker.js";
import { buttons, integers, slider } from "../parts/controls.js";
import { down, fixed, onPhone, percent, symbolOf } from "../parts/dom.js";
import { centredGreys } from "../parts/images.js";
import { modelInput } from "../parts/input.js";
import { picture, strip } from "../parts/picture.js";

const [MAX_KEPT, USED_ACROSS, GALLERY_ACROSS] = [100, 10, 6];

/** @param {SceneContext} context */
export default async function (context) {
  const more = context.more("More of its filters");
  const picker = modelPicker(context, context.fits, { forgets: ["kept"] });
  const input = await modelInput(context, picker.summary(), { width: more ? 14 : 22 });
  const trained = () => picker.summary().rung;
  const scale = integers(1, Math.max(trained(), Math.min(MAX_KEPT, picker.summary().recipe.latents)));
  const kept = context.settings.number("kept", trained(), scale);
  picker.cell.listen(() => kept.set(Math.min(trained(), scale.max)));
  const build = context.player("Build it filter by filter", 7, (t) => kept.set(1 + Math.floor(t * trained())));

  const used = picture("The filters kept", [more ? 24 : 28, 11.3]);
  const output = picture("Their sum", [more ? 15 : 18, 11.3]);
  const units = new Cell(EMPTY);
  await context.watch([picker.cell, input.cell], async () =>
    units.set(await (await loadModel(picker.summary())).encoder(await input.pixels())),
  );
  await context.watch([units, kept], async () => {
    const [model, x, h] = [await loadModel(picker.summary()), await input.pixels(), units.value];
    const drawn = await model.decode(topK(h, kept.value));
    output.show(drawn, model.shape);
    output.remark(`off by ${fixed(squaredError(x, drawn), 1)}`);
    output.animate((t) => model.decode(topK(h, 1 + Math.floor(t * trained()))), model.shape);
    context.value("code", `${kept.value} of ${h.length}`);
    context.live({ kept: kept.value, units: h.length, error: fixed(squaredError(x, drawn), 1) });
  });
  await context.watchSlowly([units, kept], async () => {
    const model = await loadModel(picker.summary());
    const filters = (await filtersOf(model, descending(units.value).slice(0, kept.value))).map(centredGreys);
    const side = Math.min(USED_ACROSS, Math.ceil(Math.sqrt(Math.max(kept.value, trained()))));
    const blank = new Float32Array(Math.max(0, side * side - filters.length) * filters[0].length).fill(0.12);
    used.tile(stack([...filters, blank]), model.shape, side);
  });

  const gallery = more && strip("Some of all its filters", [19, 23.5], GALLERY_ACROSS, GALLERY_ACROSS);
  if (gallery) {
    await context.watch([picker.cell], async () => {
      const model = await loadModel(picker.summary());
      const filters = await filtersOf(model, range(Math.min(model.latents, GALLERY_ACROSS ** 2)));
      gallery.tile(stack(filters.map(centredGreys)), model.shape);
      gallery.remark(`${percent(model.summary.measures.dead_units, 1)} dead`);
    });
  }
  const ladder = picker.steps("k in training", ladderOf(picker.models, picker.summary()).reverse());
  const controls = [ladder, symbolOf("code", slider("k at test time", kept)), buttons(build.node)];
  return [
    onPhone(2, down(more ? 14 : 22, input.node, picker.node)),
    symbolOf("code", used.node),
    down(more ? 15 : 18, symbolOf("decoder", output.node), ...controls.map((node) => onPhone(1, node))),
    gallery && onPhone(3, gallery.node),
  ];
}
