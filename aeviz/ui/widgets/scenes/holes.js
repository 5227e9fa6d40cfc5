// The maps of a plain autoencoder and of a VAE, each probed and sampled.
import { Cell } from "../data/cells.js";
import { closest, mean, range, row, stack } from "../maths/arrays.js";
import { circle, fitGaussian, Random } from "../maths/gaussian.js";
import { can, isNoisy, loadPreviewCodes } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { buttons } from "../parts/controls.js";
import { div, down, el, listed, onPhone, percent, symbolOf } from "../parts/dom.js";
import { modelWithInput } from "../parts/input.js";
import { picture, strip } from "../parts/picture.js";
import { boxAround, plane } from "../parts/plane.js";
import { classKey, showCodes } from "../parts/scatter.js";
import { colours } from "../parts/theme.js";

const [ACROSS, LINES, EDGE, LENS] = [10, 2, 3.5, 0.62];
const [COUNTED, HOLE] = [900, 0.2]; // a draw is in a hole if no stored code is within this many standard deviations
const FEWEST_CODES = 1000; // among fewer, every gap would pass for a hole

/** The visitor's q is far smaller than a point on the map, so it is shown through a lens. @param {Pen} pen @param {import("../maths/likelihood.js").Gaussian} q */
function drawMagnified(pen, { mu, sigma }) {
  const zoom = Math.max(1, Math.round((0.36 * LENS) / Math.max(...sigma)));
  pen.dot(mu, colours.encoder, (pen.side * LENS) / (2 * EDGE) + 2);
  pen.dot(mu, colours.card, (pen.side * LENS) / (2 * EDGE));
  for (const reach of [1, 2])
    pen.ellipse({ mu, sigma: sigma.map((each) => zoom * each) }, reach, colours.encoder, 1 + reach);
  pen.label(`yours, × ${zoom}`, [mu[0], mu[1] + 0.7 * LENS], colours.encoder);
}

/** @param {SceneContext} context @param {Summary} summary @param {import("../parts/input.js").Input} input @param {Cell<number>} seed @param {boolean} more */
async function side(context, summary, input, seed, more) {
  const [model, previewCodes] = await Promise.all([loadModel(summary), loadPreviewCodes(summary)]);
  const variational = can("sample")(summary);
  const name = variational ? "VAE" : "Plain AE";
  /** @type {(epsilon: ArrayLike<number>) => number[]} */
  const fromNormal = variational ? (epsilon) => Array.from(epsilon) : fitGaussian(previewCodes.codes);
  const z = context.settings.numbers(variational ? "vae" : "ae", fromNormal([1, 1]), -1e4, 1e4);
  const [map, decoded] = [plane(name, [more ? 20.5 : 28, 15]), picture("At the probe", [more ? 6 : 7.5, 7.6])];
  decoded.rename(`${name}, at the probe`);
  decoded.node.classList.add("bare");
  const box = variational ? boxAround(EDGE) : undefined;
  showCodes(map, previewCodes.codes, previewCodes.labels, summary.data.label_names, { box });
  map.dragCell(z);

  const draws = (count = ACROSS * LINES) => {
    const epsilon = new Random(seed.value).normals(2 * count);
    return range(more ? count : 0).map((i) => fromNormal(row(epsilon, i, 2)));
  };
  const [centre, corner] = [0, 1].map((e) => fromNormal([0, e]));
  const spread = Math.sqrt((fromNormal([1, 0])[0] - centre[0]) * (corner[1] - centre[1])); // of the two axes together
  const showsHoles = previewCodes.latents[0].length >= FEWEST_CODES;
  /** @param {number[]} point */
  const isInHole = (point) => showsHoles && closest(previewCodes.codes, point, 1)[0].distance > HOLE * spread;
  const yours = new Cell(await model.posterior(await input.pixels()));
  context.watch([input.cell], async () => yours.set(await model.posterior(await input.pixels())));
  await context.watch([z], async () => decoded.show(await model.decode(z.value), model.shape));
  await context.watch([z, yours, seed], () =>
    map.marks((pen) => {
      pen.line(circle(2).map(fromNormal), variational ? colours.prior : colours.quiet, 2, [5, 5]);
      for (const point of draws()) pen.probe(point, isInHole(point) ? colours.gap : colours.ink, 2);
      if (variational) drawMagnified(pen, yours.value);
      else [pen.probe(yours.value.mu, colours.encoder, 4), pen.label("yours", yours.value.mu, colours.encoder)];
      pen.probe(z.value);
    }),
  );
  if (variational)
    context.watch([yours], () => context.live({ mu: listed(yours.value.mu), sigma: listed(yours.value.sigma, 3) }));
  const title = variational ? "Samples from the prior" : "Samples from the dashed Gaussian";
  const samples = strip(title, [28, 23.5], ACROSS, LINES);
  const showSamples = async () => {
    samples.tile(await model.background.decode(stack(draws())), model.shape);
    if (!showsHoles) return;
    const holes = percent(mean(draws(COUNTED).map((point) => Number(isInHole(point)))));
    map.remark(`${holes} of draws hit holes`);
    context.live({ [variational ? "vae" : "plain"]: holes });
  };
  if (more) await context.watch([seed], showSamples);
  const shown = div("half with-inset", symbolOf("code", map.node), symbolOf("decoder", decoded.node));
  shown.style.alignSelf = "center";
  return down(28, shown, more && onPhone(3, samples.node));
}

/** @param {SceneContext} context */
export default async function (context) {
  const more = context.more("Sample from both");
  const { picker, summary: vae, input } = await modelWithInput(context, ["ae", "vae"]);
  const alike = context.catalog.models.filter(({ dataKey, recipe }) => dataKey === vae.dataKey && recipe.latents === 2);
  const plain = alike.find((each) => can("map", "denoise")(each) && !isNoisy(each));
  const seed = context.seed("Sample again");
  const lacking = div(
    "half lacking",
    el("h2", {}, "No plain autoencoder"),
    el("p", {}, "Train one with two latents on the same data, and its map will stand here."),
  );
  const sides = await Promise.all([plain, vae].map((each) => each && side(context, each, input, seed.cell, more)));
  return [
    onPhone(2, down(14, input.node, more && buttons(seed.node), picker.node, classKey(vae.data.label_names))),
    sides[0] ?? lacking,
    sides[1],
  ];
}
