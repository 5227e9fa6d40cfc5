// Which units fire for this image, and how often each fires over the test set.
import { Cell } from "../data/cells.js";
import { clamp, descending, histogram, range, stack } from "../maths/arrays.js";
import { ladderOf, loadProfiles } from "../models/catalog.js";
import { filtersOf } from "../models/filters.js";
import { loadModel } from "../models/model.js";
import { modelPicker } from "../models/picker.js";
import { describe, instruct } from "../parts/alternatives.js";
import { bars, chart } from "../parts/chart.js";
import { draggedCode } from "../parts/code.js";
import { sentence } from "../parts/controls.js";
import { briefly, down, fixed, overRow, percent, symbolOf } from "../parts/dom.js";
import { followCells } from "../parts/dragging.js";
import { hourglass } from "../parts/hourglass.js";
import { centredGreys, tinted } from "../parts/images.js";
import { modelInput } from "../parts/input.js";
import { picture, strip } from "../parts/picture.js";
import { colours } from "../parts/theme.js";

const [STRONGEST, BINS] = [16, 60];

/** @param {SceneContext} context */
export default async function (context) {
  const more = context.more("What the units draw");
  const size = more ? 13 : 22;
  const picker = modelPicker(context, context.fits, { forgets: ["code"] });
  const input = await modelInput(context, picker.summary(), { width: size });
  const ladder = ladderOf(picker.models, picker.summary());
  const dragged = draggedCode(context, [input.cell, picker.cell]);
  const [units, output] = [picture("Units", [0.8 * size, 12.5]), picture("Output", [size, 11.3])];
  const told = sentence();
  symbolOf("code", units.node).classList.add("centred", "cells");
  units.rename("Units", "Units: tap one");
  const diagram = hourglass(input.node, units.node, symbolOf("decoder", output.node), {
    half: [(77 - 2.8 * size) / 2, 5.5],
    height: [size, 9],
    neck: [0.7 * size, 9],
  });

  const code = new Cell(/** @type {ArrayLike<number>} */ ([]));
  const side = Math.ceil(Math.sqrt(picker.summary().recipe.latents));
  units.canvas.style.setProperty("--cells", String(side));
  const firingUnits = new Cell(/** @type {number[]} */ ([]));
  const held = new Cell(0);
  let painting = 1;
  followCells(units.canvas, side, held, (unit, starting) => {
    if (starting) painting = Number(!firingUnits.value.includes(unit));
    dragged.cell.set(Array.from(code.value, (value, j) => (j === unit ? painting : value)));
  });
  instruct(units.canvas, "The arrow keys go from unit to unit, and Space switches one on or off.");
  context.watch([held, firingUnits], () => {
    const on = firingUnits.value;
    const all = on.length
      ? `Firing: ${briefly(
          on.map((j) => String(j + 1)),
          20,
        )}.`
      : "None fires.";
    describe(units.canvas, `Unit ${held.value + 1} is ${on.includes(held.value) ? "on" : "off"}. ${all}`);
  });
  await context.watch([picker.cell, input.cell, dragged.cell], async () => {
    const model = await loadModel(picker.summary());
    const x = await input.pixels();
    const read = await model.read(x);
    const z = dragged.or(read.z);
    const { pixels, hidden } = await model.draw(z);
    output.show(pixels, model.shape);
    const firing = new Float32Array(side * side);
    const isSigned = model.summary.recipe.activation === "tanh";
    firing.set(Array.from(z, (value) => clamp(isSigned ? (value + 1) / 2 : value, 0, 1)));
    units.draw(tinted(firing, [1, side, side], colours.card, colours.code));
    diagram.encoder(read.hidden.slice(0, -1), z !== read.z);
    diagram.decoder(hidden);
    firingUnits.set(range(z.length).filter((j) => firing[j] > 0.5));
    const count = firingUnits.value.length;
    const blank = count && z === read.z && !x.some(Boolean) ? " Even a blank gets a code." : "";
    told.say(`{code|${count} of ${z.length}} units fire: ${percent(count / z.length)}.${blank}`);
    context.live({ firing: count, units: z.length, rho: model.summary.rung });
    context.value("prior", `mean ρ̂ = ${fixed(model.summary.measures.mean_activation, 3)}`);
    code.set(z);
  });

  const target = symbolOf("prior", picker.steps("Target ρ", ladder));
  if (!more) return overRow(diagram.node, down(19), down(16, target), down(21, told.node), down(17, picker.node));
  const strongest = strip("What the strongest units draw", [30, 23.5], STRONGEST / 2, 2);
  const rates = chart("How often each unit fires, ρ̂", [25, 23.5], [8.6, 11]);
  await context.watchSlowly([code], async () => {
    const model = await loadModel(picker.summary());
    const filters = await filtersOf(model, descending(code.value).slice(0, STRONGEST));
    strongest.tile(stack(filters.map(centredGreys)), model.shape);
  });
  await context.watch([picker.cell], async () => {
    const [summary, profiles] = [picker.summary(), await loadProfiles(picker.summary())];
    const high = Math.min(1, 1.6 * Math.max(...ladder.map(({ rung }) => rung)));
    const alive = profiles.rho_hat.filter((_, j) => !profiles.dead.includes(j));
    const points = histogram(alive, 0, high, BINS).map(([at, fraction]) => [at, Math.round(fraction * alive.length)]);
    rates.remark(`${profiles.dead.length} dead`);
    rates.draw({
      x: { label: "", low: 0, high },
      y: { label: "units", low: 0, high: 1.15 * Math.max(1, ...points.map(([, count]) => count)) },
      series: [bars("units", colours.code, points, { size: (0.9 * high) / BINS })],
      rules: [{ x: summary.rung, label: summary.label, colour: colours.prior }],
      table: [["mean activation", "units"], ...points],
    });
  });
  return overRow(diagram.node, down(19, target, told.node, picker.node), strongest.node, rates.node);
}
