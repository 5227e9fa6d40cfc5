// Drag δ: the best model of a ladder whose KL stays within it.
import { Cell } from "../data/cells.js";
import { extent, range } from "../maths/arrays.js";
import { swing, traversal, withValue } from "../maths/traversal.js";
import { ladderAxes, symbol } from "../models/axes.js";
import { ladderOf } from "../models/catalog.js";
import { centralImages, sideOf } from "../models/pair.js";
import { modelPicker } from "../models/picker.js";
import { chart, dots, line } from "../parts/chart.js";
import { sentence, slider } from "../parts/controls.js";
import { beside, fixed, onPhone, symbolOf } from "../parts/dom.js";
import { mosaic } from "../parts/images.js";
import { labelledRows, strip } from "../parts/picture.js";
import { colours } from "../parts/theme.js";

const [ROWS, STEPS, REACH] = [5, 7, 2];

/** @param {Summary[]} ladder @param {Summary} chosen @param {number} delta @param {number} widest @returns {import("../parts/chart.js").Plot} */
function ratePlot(ladder, { measures, recipe }, delta, widest) {
  const points = ladder.map((each) => [each.measures.kl, each.measures.distortion]);
  const [low, high] = extent(points.map(([, distortion]) => distortion));
  const margin = 0.12 * (high - low) || 10;
  const steps = [-0.15 * widest, 0.15 * widest];
  const tangent = steps.map((step) => [measures.kl + step, measures.distortion - recipe.beta * step]);
  const labels = ladder.map((each) => String(each.rung));
  return {
    x: { label: "rate: KL, in nats", low: -0.02 * widest, high: widest },
    y: { label: "distortion", low: low - margin, high: high + margin },
    series: [
      line("ladder", colours.line, points),
      line("slope −β", colours.prior, recipe.delta === null ? tangent : [], { dashed: true, keyed: true }),
      dots("a model, with its β", colours.quiet, points, { labels, keyed: true }),
      dots("chosen", colours.prior, [[measures.kl, measures.distortion]], { size: 7 }),
    ],
    rules: [{ x: delta, label: "δ", colour: colours.prior }],
    table: [["model", "beta", "rate", "distortion"], ...ladder.map(({ name, rung }, i) => [name, rung, ...points[i]])],
  };
}

/** @param {SceneContext} context */
export default async function (context) {
  const more = context.more("Rate against distortion");
  const picker = modelPicker(context, context.fits, { key: "right", forgets: ["delta"] });
  const ladder = ladderOf(picker.models, picker.summary()).sort((a, b) => a.measures.kl - b.measures.kl);
  const widest = Math.ceil(1.1 * ladder[ladder.length - 1].measures.kl) || 1;
  const scale = { min: 0, max: widest, step: 0.05, format: (/** @type {number} */ nats) => `${fixed(nats, 1)} nats` };
  const delta = context.settings.number("delta", Math.ceil(10 * picker.summary().measures.kl + 2) / 10, scale);
  const chosen = new Cell(ladder[0]);
  await context.watch([delta], () => {
    const within = ladder.filter(({ measures }) => measures.kl <= delta.value);
    chosen.set(within.sort((a, b) => a.measures.distortion - b.measures.distortion)[0] ?? ladder[0]);
    context.value("prior", `${fixed(chosen.value.measures.kl, 1)} nats, δ = ${fixed(delta.value, 1)}`);
    context.value("decoder", fixed(-chosen.value.measures.distortion, 1));
  });

  /** @param {Summary} summary */
  const open = async (summary) => sideOf(context, summary, await ladderAxes(picker.models, summary));
  const central = centralImages(await open(picker.summary()))[0];
  const slots = range(Math.min(ROWS, picker.summary().recipe.latents));
  const grid = strip("Each row sweeps one latent", [more ? 30 : 38, 17], STEPS, slots.length);
  const [rows, told] = [labelledRows(grid, [10, 6.3]), sentence()];
  /** @type {string[] | null} */
  let lost = null;
  const say = () => {
    const { label, measures } = chosen.value;
    const pick = measures.kl <= delta.value ? "The best model within δ" : "No model is within δ. The cheapest";
    const kept = lost?.length
      ? `No row changes ${lost.join(" or ")}: raise δ to buy ${lost.length > 1 ? "them" : "it"} back.`
      : "Every factor has a row.";
    const advice = measures.active_units ? (lost ? kept : "") : "Its code is empty: raise δ.";
    told.say(`${pick} has {prior|${label}}. ${advice}`);
  };
  await context.watch([chosen], async () => {
    const side = await open(chosen.value);
    const [start, { shape, data }] = [side.stored(central), side.summary];
    grid.tile(await side.decode(slots.flatMap((slot) => traversal(start, slot, STEPS, REACH))), shape, STEPS);
    grid.saves.gif = async (t) =>
      mosaic(await side.decode(slots.map((slot) => withValue(start, slot, swing(t, REACH)))), shape, slots.length);
    const changed = await Promise.all(slots.map((slot) => side.sweeps(start, slot, [-REACH, REACH])));
    const axes = slots.map((slot) => side.axes[slot]);
    const does = axes.map(({ name, active }, i) => (changed[i]?.join(" + ") ?? name) || (active ? "" : "unused"));
    const titles = axes.map(({ latent }, i) => `${symbol(latent)} ${does[i]}`);
    rows.name(axes.map(({ kl = 0, active }, i) => [titles[i], `${fixed(kl, 1)} nats`, active]));
    lost = side.read && data.factor_names.filter((name) => !changed.flat().includes(name));
    say();
  });
  delta.listen(() => queueMicrotask(say));

  const curve = more ? chart("Rate against distortion", [34, 23.5], [15.5, 13]) : undefined;
  const plot = () => ratePlot(ladder, chosen.value, delta.value, widest);
  if (curve) context.watchSlowly([delta, chosen], () => curve.draw(plot()));
  const budget = symbolOf("prior", slider("Budget δ", delta));
  return [rows.node, onPhone(1, beside(more ? 34 : 26, budget, told.node, curve?.node, picker.node))];
}
