// Which units fire for this image, and how often each fires over the test set.
import { FITS, ladderOf, loadProfiles } from "../data/catalog.js";
import { filtersOf } from "../data/filters.js";
import { loadModel } from "../data/model.js";
import { clamp, descending, histogram, stack } from "../maths/arrays.js";
import { chart } from "../parts/chart.js";
import { stat } from "../parts/controls.js";
import { across, down, fixed, onPhone } from "../parts/dom.js";
import { centredGreys, tinted } from "../parts/images.js";
import { INPUT_WIDTH, modelInput } from "../parts/input.js";
import { modelPicker } from "../parts/picker.js";
import { picture, strip } from "../parts/picture.js";
import { colours } from "../parts/theme.js";

const [STRONGEST, BINS] = [16, 60];

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const picker = modelPicker(lesson, (model) => FITS.sparse(model) && model.recipe.rho !== null, "sparse");
  const input = await modelInput(lesson, picker.summary());
  const ladder = ladderOf(picker.models, picker.summary());
  const [units, output] = [picture("Units", [17.5, 11.3]), picture("Output", [17.5, 11.3])];
  const strongest = strip("What the strongest units draw", [36, 23.5], STRONGEST / 2, 2);
  const rates = chart("How often each unit fires, ρ̂", [23.5, 23.5], [15.5, 13]);
  const [mean, dead] = [stat("mean activation"), stat("dead units, left out above")];

  await lesson.watch([picker.cell, input.cell], async () => {
    const model = await loadModel(picker.summary());
    const z = await model.encode(await input.pixels());
    const side = Math.ceil(Math.sqrt(z.length));
    const firing = z.map((value) => clamp(model.summary.recipe.activation === "tanh" ? (value + 1) / 2 : value, 0, 1));
    const cells = [...firing].map(
      (value) => tinted(new Float32Array(36).fill(value), [1, 6, 6], "#000000", "#ffc83d").pixels,
    );
    units.tile(stack(cells), [3, 6, 6], side);
    units.canvas.classList.add("coarse");
    units.remark(`${firing.filter((value) => value > 0.5).length} of ${z.length} above ½`);
    output.show(await model.decode(z), model.shape);
    const filters = await filtersOf(model, descending(z).slice(0, STRONGEST));
    strongest.tile(stack(filters.map(centredGreys)), model.shape, STRONGEST / 2);
  });
  await lesson.watch([picker.cell], async () => {
    const summary = picker.summary();
    const profiles = await loadProfiles(summary);
    const high = Math.min(1, 1.6 * Math.max(...ladder.map(({ recipe }) => recipe.rho ?? 0)));
    const alive = profiles.rho_hat.filter((_, j) => !profiles.dead.includes(j));
    const points = histogram(alive, 0, high, BINS).map(([at, share]) => [at, Math.round(share * alive.length)]);
    rates.draw({
      x: { label: "mean activation over the test images", low: 0, high },
      y: { label: "units", low: 0, high: 1.15 * Math.max(1, ...points.map(([, count]) => count)) },
      series: [{ name: "units", kind: "bars", colour: colours.accent, points, size: (0.9 * high) / BINS }],
      rules: [{ x: summary.recipe.rho ?? 0, label: summary.label, colour: colours.second }],
    });
    mean.show(fixed(summary.measures.mean_activation, 3));
    dead.show(`${profiles.dead.length} of ${summary.recipe.latents}`);
  });
  return [
    down(INPUT_WIDTH, input.node, onPhone(3, picker.node)),
    down(36, across(units.node, output.node), onPhone(2, strongest.node)),
    onPhone(1, down(23.5, picker.steps("Target ρ", ladder), rates.node, across(mean.node, dead.node))),
  ];
}
