// Draws from the prior, decoded, for several code lengths.
import { row } from "../maths/arrays.js";
import { logNormal, Random } from "../maths/gaussian.js";
import { sizesOf } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { modelPicker } from "../models/picker.js";
import { area, chart, graphOf, line } from "../parts/chart.js";
import { buttons, sentence, slider } from "../parts/controls.js";
import { across, down, fixed, onPhone, overRow, symbolOf } from "../parts/dom.js";
import { picture } from "../parts/picture.js";
import { colours } from "../parts/theme.js";

const [SIDE, WIDE, MAX_MODELS] = [6, 10, 4];
const CODE = { label: "", low: -5, high: 5 };

/** The density that each latent is drawn from, over the prior's. @param {number} spread @returns {import("../parts/chart.js").Plot} */
function spreadPlot(spread) {
  const bell = (/** @type {number} */ sigma) => graphOf((z) => Math.exp(logNormal(z, 0, sigma)), CODE, 201);
  const series = [
    area("the draws", colours.code, bell(Math.max(spread, 0.03)), { keyed: true }),
    line("the prior", colours.prior, bell(1), { keyed: true }),
  ];
  return { x: CODE, y: { label: "", low: 0, high: 0.8, ticks: [] }, series };
}

/** @param {SceneContext} context */
export default async function (context) {
  const picker = modelPicker(context, context.fits);
  const sizes = sizesOf(picker.models, picker.summary());
  const more = sizes.length > 1 && context.more("Every size side by side");
  const first = Math.max(0, sizes.indexOf(picker.summary()) + 1 - MAX_MODELS);
  const shown = () => (more ? sizes.slice(first, first + MAX_MODELS) : [picker.summary()]);
  const spread = context.settings.number("spread", 1, { min: 0, max: 2 });
  const seed = context.seed("Sample again");

  const columns = more ? SIDE : WIDE;
  const grids = shown().map(() => (more ? picture("", [18.4, 11.3]) : picture("", [46.7, 23.5], [28, 14.1])));
  const told = sentence();
  /** @type {Float32Array[]} */
  const sheets = [];
  // A line at a time, so that the sheets answer the slider at once. A new value goes on from the line that is due.
  let due = 0;
  await context.watch([spread, seed.cell, picker.cell], async (isStale) => {
    for (let left = SIDE * grids.length; left > 0 && !isStale(); left--, due++) {
      const [i, n] = [due % grids.length, Math.floor(due / grids.length) % SIDE];
      const model = await loadModel(shown()[i]);
      const { latents, shape, summary } = model;
      const epsilon = row(new Random(seed.cell.value).normals(SIDE * columns * latents), n, columns * latents);
      const decoder = left === SIDE * grids.length ? model : model.background;
      const drawn = await decoder.decode(epsilon.map((e) => spread.value * e));
      sheets[i] ??= new Float32Array(SIDE * drawn.length);
      sheets[i].set(drawn, n * drawn.length);
      grids[i].rename(`${latents} latents`);
      grids[i].remark("active_units" in summary.measures ? `${summary.measures.active_units} active` : "");
      grids[i].tile(sheets[i], shape, columns);
    }
    const bound = picker.summary().measures.negative_elbo;
    told.say(Number.isFinite(bound) ? `Its bound on the test set is {loss|${fixed(-bound, 1)}} nats.` : "");
    context.live({ spread: fixed(spread.value), latents: picker.summary().recipe.latents });
  });
  const widths = symbolOf("prior", slider("Spread of the draws (the prior's is 1)", spread));
  if (more) {
    const all = across(...grids.map(({ node }) => node));
    return overRow(all, down(38, widths), down(18.4, buttons(seed.node)), down(18.4, picker.node));
  }
  const lengths = picker.steps("Latents", sizes, ({ recipe }) => recipe.latents);
  const bells = chart("Where each latent is drawn", [28, 23.5], [10.5, 8]);
  context.watchSlowly([spread], () => bells.draw(spreadPlot(spread.value)));
  const controls = down(
    28,
    symbolOf("code", lengths),
    widths,
    onPhone(1, bells.node),
    buttons(seed.node),
    told.node,
    picker.node,
  );
  return [symbolOf("decoder", grids[0].node), controls];
}
