// Drag δ: the best model of a ladder whose KL stays within it.
import { Cell } from "../data/cells.js";
import { extent, range } from "../maths/arrays.js";
import { swing, traversal, withValue } from "../maths/traversal.js";
import { axisLabel, ladderAxes } from "../models/axes.js";
import { ladderOf } from "../models/catalog.js";
import { renamed } from "../models/names.js";
import { nameButton } from "../models/naming.js";
import { centralImages, sideOf } from "../models/pair.js";
import { modelPicker } from "../models/picker.js";
import { chart, dots, line } from "../parts/chart.js";
import { buttons, select, sentence, slider } from "../parts/controls.js";
import { beside, briefly, fixed, onPhone, symbolOf } from "../parts/dom.js";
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

/** Picks a whole ladder, of which δ picks the model. @param {SceneContext} context @param {ReturnType<typeof modelPicker>} picker */
function ladderPicker(context, picker) {
  const listed = picker.models.filter(({ name, shipped }) => !shipped || context.given.models.includes(name));
  const heads = [picker.summary(), ...listed].filter(
    (each, i, all) => all.findIndex(({ ladder }) => ladder === each.ladder) === i,
  );
  const titles = heads.map(({ shipped, title }) => (shipped ? title.split(":")[0] : `${title}, at every β`));
  const node = select(
    "Models",
    picker.cell,
    titles,
    heads.map(({ name }) => name),
  );
  return Object.assign(node, { hidden: heads.length < 2 });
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
  const grid = strip(
    "Each row sweeps one latent",
    [Math.min(more ? 30 : 44, (28 * STEPS) / slots.length), 17],
    STEPS,
    slots.length,
  );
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
    if (ladder.length > 1) told.say(`${pick} has {prior|${label}}. ${advice}`);
    else
      told.say(`This is the only model of its recipe, so δ has nothing to pick from. Train it again with another β.`);
    context.live({ delta: fixed(delta.value, 1), kl: fixed(measures.kl, 1), beta: chosen.value.rung });
  };
  /** @type {import("../models/axes.js").Axis[]} */
  let axes = [];
  await context.watch([chosen, renamed], async () => {
    const side = await open(chosen.value);
    const [start, { kind, summary }] = [side.stored(central), side];
    grid.tile(await side.decode(slots.flatMap((slot) => traversal(start, slot, STEPS, REACH))), kind, STEPS);
    grid.saves.gif = async (t) =>
      kind.sheet(await side.decode(slots.map((slot) => withValue(start, slot, swing(t, REACH)))), slots.length);
    const changed = await Promise.all(slots.map((slot) => side.sweeps(start, slot, [-REACH, REACH])));
    axes = slots.map((slot) => side.axes[slot]);
    const does = axes.map(({ name }, i) => (changed[i] ? briefly(changed[i], side.read ? 3 : 1, " + ") : name));
    const titles = axes.map((axis, i) => axisLabel({ ...axis, name: does[i] || (axis.active ? "" : "unused") }));
    rows.name(axes.map(({ kl = 0, active }, i) => [titles[i], `${fixed(kl, 1)} nats`, active]));
    lost = side.read && summary.data.factor_names.filter((name) => !changed.flat().includes(name));
    say();
  });
  delta.listen(() => queueMicrotask(say));

  const curve = more ? chart("Rate against distortion", [34, 23.5], [15.5, 13]) : undefined;
  const plot = () => ratePlot(ladder, chosen.value, delta.value, widest);
  if (curve) context.watchSlowly([delta, chosen], () => curve.draw(plot()));
  const naming = buttons(
    nameButton(
      () => chosen.value,
      () => axes,
    ),
  );
  const budget = symbolOf("prior", slider("Budget δ", delta));
  return [
    rows.node,
    onPhone(1, beside(more ? 34 : 21, budget, told.node, curve?.node, ladderPicker(context, picker), !more && naming)),
  ];
}
