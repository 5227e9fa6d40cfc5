// The maps of a plain autoencoder and of a VAE, each probed and sampled.
import { FITS, isMapped, isNoisy, isVae, loadAtlas } from "../data/catalog.js";
import { loadModel } from "../data/model.js";
import { range, row, stack } from "../maths/arrays.js";
import { circle, fitGaussian, Random } from "../maths/gaussian.js";
import { buttons } from "../parts/controls.js";
import { across, down, fixed, onPhone } from "../parts/dom.js";
import { INPUT_WIDTH, modelInput } from "../parts/input.js";
import { modelPicker } from "../parts/picker.js";
import { picture, strip } from "../parts/picture.js";
import { boxAround, plane } from "../parts/plane.js";
import { showCodes } from "../parts/scatter.js";
import { colours } from "../parts/theme.js";

/** @typedef {import("../shell/lesson.js").Lesson} Lesson */

const [ACROSS, LINES] = [10, 2];
const MAGNIFIED = 8;

/** @param {Lesson} lesson @param {import("../data/catalog.js").Summary} summary @param {import("../parts/input.js").Input} input @param {import("../data/cells.js").Cell<number>} seed */
async function side(lesson, summary, input, seed) {
  const [model, atlas] = await Promise.all([loadModel(summary), loadAtlas(summary)]);
  const variational = isVae(summary);
  const name = variational ? "VAE" : "Plain AE";
  const fromNormal = variational ? (/** @type {ArrayLike<number>} */ e) => Array.from(e) : fitGaussian(atlas.codes);
  const z = lesson.numbers(variational ? "vae" : "ae", fromNormal([1, 1]), -1e4, 1e4);
  const map = plane(name, [20, 15]);
  const decoded = picture("Probe", [8.4, 7.6]);
  const lens = variational ? plane(`Yours, × ${MAGNIFIED}`, [8.4, 11]) : null;
  const samples = strip(
    variational ? "Samples from the prior" : "Samples from a Gaussian fitted to the codes",
    [30, 23.5],
    ACROSS,
    LINES,
  );
  const box = variational ? boxAround(3.5) : undefined;
  showCodes(map, atlas.codes, atlas.labels, summary.data.label_names, { box });
  map.drag(
    () => z.value,
    (point) => z.set(point),
  );

  const draws = () => {
    const epsilon = new Random(seed.value).normals(2 * ACROSS * LINES);
    return range(ACROSS * LINES).map((i) => fromNormal(row(epsilon, i, 2)));
  };
  await lesson.watch([seed], async () => samples.tile(await model.decode(stack(draws())), model.shape, ACROSS));
  await lesson.watch([z, input.cell, seed], async () => {
    decoded.show(await model.decode(z.value), model.shape);
    const q = await model.posterior(await input.pixels());
    map.marks((pen) => {
      pen.line(circle(2).map(fromNormal), colours.ink, 1.5, [5, 5]);
      for (const point of draws()) pen.dot(point, colours.ink, 2.5);
      if (variational) pen.ellipse(q, 2, colours.second, 2);
      else pen.probe(q.mu, colours.second, 3);
      pen.label("yours", q.mu, colours.second);
      pen.probe(z.value);
    });
    if (!lens) return;
    lens.backdrop(boxAround((3.5 / MAGNIFIED) * (8.4 / 20), q.mu), null, (pen) => {
      pen.ellipse(q, 2, colours.second, 3);
      pen.dot(q.mu, colours.second, 3);
      pen.write(
        `σ = ${q.sigma.map((sigma) => fixed(sigma, 3)).join(", ")}`,
        [pen.side / 2, pen.side - 11],
        colours.ink,
        "center",
        12,
      );
    });
  });
  return down(30, across(map.node, down(8.4, decoded.node, lens && onPhone(2, lens.node))), onPhone(1, samples.node));
}

/** @param {Lesson} lesson */
export default async function (lesson) {
  const picker = modelPicker(lesson, (model) => FITS.generate(model) && model.recipe.latents === 2, "vae-2");
  const vae = picker.summary();
  const plain = lesson.catalog.models.find(
    (each) =>
      each.dataKey === vae.dataKey && each.recipe.latents === 2 && isMapped(each) && !isVae(each) && !isNoisy(each),
  );
  const input = await modelInput(lesson, vae);
  const seed = lesson.seed("Sample again");
  const sides = await Promise.all([plain, vae].map((summary) => summary && side(lesson, summary, input, seed.cell)));
  return [
    onPhone(2, down(INPUT_WIDTH, input.node, buttons(seed.node), picker.models.length > 1 && picker.node)),
    ...sides,
  ];
}
