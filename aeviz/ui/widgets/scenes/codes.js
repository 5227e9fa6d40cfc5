// A longer code seen flat, and the straight line from the visitor's image to one on the map.
import { Cell } from "../data/cells.js";
import { askFloats, once } from "../data/server.js";
import { linspace, mix, nearest, row, stack, thereAndBack } from "../maths/arrays.js";
import { loadPreviewCodes } from "../models/catalog.js";
import { routeOf } from "../models/model.js";
import { choice, integers, slider } from "../parts/controls.js";
import { across, down, el, onPhone, percent, symbolOf } from "../parts/dom.js";
import { INPUT_WIDTH, modelWithInput } from "../parts/input.js";
import { picture, strip } from "../parts/picture.js";
import { plane } from "../parts/plane.js";
import { classKey, showCodes } from "../parts/scatter.js";
import { colours } from "../parts/theme.js";

const STEPS = 8;

/** @param {SceneContext} context */
export default async function (context) {
  const { picker, summary, model, input } = await modelWithInput(context, ["target"]);
  const previewCodes = await loadPreviewCodes(summary);
  const method = context.settings.choice("projection", "pca", ["pca", "tsne"]);
  const target = context.settings.number("target", 0, integers(0, previewCodes.latents[0].length - 1));
  const t = context.settings.number("t", 0.5, { min: 0, max: 1, format: percent });

  const map = plane(`${model.latents} latents, seen flat`, [27.5, 14.5]);
  const progress = el("progress", { "aria-label": "Computing the map" });
  const points = new Cell(new Float32Array());
  const probe = () => row(points.value, target.value, 2);
  map.drag(probe, (point) => target.set(nearest(points.value, point)));
  context.watch([method], async () => {
    const route = routeOf(summary, `projections/${method.value}`);
    const axes = method.value === "pca" ? ["PC 1", "PC 2"] : ["t-SNE 1", "t-SNE 2"];
    progress.hidden = false;
    const flat = await once(route, () => askFloats(route)).finally(() => Object.assign(progress, { hidden: true }));
    showCodes(map, flat, previewCodes.labels, summary.data.label_names, { axes });
    points.set(flat);
  });

  const more = context.more("Step by step");
  const [between, steps] = [picture("Between the two", [17, 8]), strip("From yours to the probe", [32, 23.5], STEPS)];
  const targetCode = () => row(previewCodes.codes, target.value, model.latents);
  const ends = async () => [await model.encode(await input.pixels()), targetCode()];
  context.watchSlowly([input.cell, target], async () => {
    if (!more) return;
    const [from, to] = await ends();
    const codes = stack(linspace(0, 1, STEPS).map((fraction) => mix(from, to, fraction)));
    steps.tile(await model.background.decode(codes), model.shape);
  });
  await context.watch([input.cell, target, t, points], async () => {
    const [from, to] = await ends();
    between.show(await model.decode(mix(from, to, t.value)), model.shape);
    between.animate((fraction) => model.decode(mix(from, to, thereAndBack(fraction))), model.shape);
    const mapped = previewCodes.codes.subarray(0, (points.value.length / 2) * model.latents);
    const [start, now] = [from, mix(from, to, t.value)].map((z) => row(points.value, nearest(mapped, z), 2));
    map.marks((pen) => {
      if (!mapped.length) return;
      pen.probe(start, colours.encoder, 5);
      pen.label("closest to yours", start, colours.encoder);
      pen.probe(now, colours.decoder, 5);
      pen.probe(probe());
    });
  });
  const controls = down(14, slider("Blend", t), choice("Projection", method, ["PCA", "t-SNE"]), progress, picker.node);
  const blend = across(symbolOf("decoder", between.node), onPhone(1, controls));
  const side = down(32, blend, more && onPhone(2, steps.node), classKey(summary.data.label_names));
  return [onPhone(3, down(INPUT_WIDTH, input.node)), symbolOf("code", map.node), side];
}
