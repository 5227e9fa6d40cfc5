// A longer code seen flat, and the straight line from the visitor's image to one on the map.
import { Cell } from "../data/cells.js";
import { askFloats, once } from "../data/server.js";
import { closest, linspace, mix, nearest, row, stack, thereAndBack } from "../maths/arrays.js";
import { loadPreviewCodes } from "../models/catalog.js";
import { routeOf } from "../models/model.js";
import { choice, integers, slider } from "../parts/controls.js";
import { across, down, el, onPhone, percent, symbolOf } from "../parts/dom.js";
import { INPUT_WIDTH, modelWithInput } from "../parts/input.js";
import { picture, strip } from "../parts/picture.js";
import { plane } from "../parts/plane.js";
import { classKey, showCodes } from "../parts/scatter.js";
import { colours } from "../parts/theme.js";

const [STEPS, NEIGHBOURS, UNPICKED] = [8, 25, -1];

/**
 * A stored image that is unlike this code: the first of a class that none of its neighbours has, or else a far one.
 * @param {import("../models/catalog.js").PreviewCodes} stored @param {Float32Array} z
 */
function unlike({ codes, labels }, z) {
  const near = closest(codes, z, NEIGHBOURS).map(({ index }) => labels?.[index]);
  const other = labels?.findIndex((label) => !near.includes(label)) ?? -1;
  return other < 0
    ? nearest(
        codes,
        z.map((value) => -value),
      )
    : other;
}

/** @param {SceneContext} context */
export default async function (context) {
  const { picker, summary, model, input } = await modelWithInput(context, ["target"]);
  const previewCodes = await loadPreviewCodes(summary);
  const method = context.settings.choice("projection", "pca", ["pca", "tsne"]);
  const target = context.settings.number("target", UNPICKED, integers(UNPICKED, previewCodes.latents[0].length - 1));
  const t = context.settings.number("t", 0.5, { min: 0, max: 1, format: percent });

  const map = plane(`${model.latents} latents, seen flat`, [28, 14.5]);
  const progress = el("progress", { "aria-label": "Computing the map" });
  const points = new Cell(new Float32Array());
  /** The image at the probe. Until she picks one, it is one that differs from hers. */
  let probed = 0;
  const probe = () => row(points.value, probed, 2);
  map.drag(probe, (point) => target.set(nearest(points.value, point)));
  context.watch([method], async () => {
    const route = routeOf(summary, `projections/${method.value}`);
    const axes = method.value === "pca" ? ["PC 1", "PC 2"] : ["t-SNE 1", "t-SNE 2"];
    progress.hidden = false;
    const flat = await once(route, () => askFloats(route)).finally(() => Object.assign(progress, { hidden: true }));
    showCodes(map, flat, previewCodes.labels, summary.data.label_names, { axes });
    points.set(flat);
  });

  const more = context.more("The same blend, of pixels");
  const between = picture("Between the two", [more ? 14 : 17, 8]);
  const [steps, ghosts] = ["From yours to the probe", "Pixels, blended"].map((title) =>
    strip(title, [32, 23.5], STEPS),
  );
  const ends = async () => {
    const from = await model.encode(await input.pixels());
    probed = target.value === UNPICKED ? unlike(previewCodes, from) : target.value;
    return [from, row(previewCodes.codes, probed, model.latents)];
  };
  /** @param {Float32Array} from @param {Float32Array} to */
  const way = (from, to) => stack(linspace(0, 1, STEPS).map((fraction) => mix(from, to, fraction)));
  context.watchSlowly([input.cell, target], async () => {
    const [from, to] = await ends();
    const decoded = await model.background.decode(way(from, to));
    steps.tile(decoded, model.shape);
    if (more) ghosts.tile(way(await input.pixels(), decoded.subarray(-model.kind.size)), model.shape);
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
    context.live({ blend: percent(t.value), latents: model.latents });
  });
  const controls = down(
    more ? 17 : 14,
    slider("Blend", t),
    choice("Projection", method, ["PCA", "t-SNE"]),
    progress,
    onPhone(4, picker.node),
  );
  const blend = across(symbolOf("decoder", between.node), onPhone(2, controls));
  const side = down(32, blend, onPhone(1, steps.node), more && onPhone(1, ghosts.node));
  return [
    onPhone(3, down(INPUT_WIDTH, input.node, classKey(summary.data.label_names))),
    symbolOf("code", map.node),
    side,
  ];
}
