// Turn two latent axes: the samples stay, and the code gets entangled.
import { range } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { correlation, information, mig, rotate, turn } from "../maths/scores.js";
import { traversal, withValue } from "../maths/traversal.js";
import { axisLabel, ladderAxes, symbol, valueAt } from "../models/axes.js";
import { renamed } from "../models/names.js";
import { nameButton } from "../models/naming.js";
import { centralImages, sideOf } from "../models/pair.js";
import { modelPicker } from "../models/picker.js";
import { buttons, integers, select, sentence, slider } from "../parts/controls.js";
import { across, briefly, down, fixed, onPhone } from "../parts/dom.js";
import { drawLatents, heatMap } from "../parts/heatmap.js";
import { labelledRows, strip } from "../parts/picture.js";
import { plane } from "../parts/plane.js";
import { ramped } from "../parts/theme.js";

const [REACH, POINTS, EDGE] = [2, 900, 3];
const ANGLE = integers(0, 90, (degrees) => `${degrees}°`);

/** @param {SceneContext} context */
export default async function (context) {
  const more = context.more("Samples, and other axes");
  const steps = more ? 7 : 5;
  const picker = modelPicker(context, context.fits, { key: "right", forgets: ["first", "second"] });
  const summary = picker.summary();
  const side = await sideOf(context, summary, await ladderAxes(picker.models, summary));
  const angle = context.settings.number("angle", 0, ANGLE);
  const turned = context.settings.twoOf(["first", "second"], [0, 1], side.slots);
  const slots = () => turned.map((cell) => cell.value);
  /** @param {number[]} values @param {number} degrees */
  const turnedBy = (values, degrees) => {
    const [i, j] = slots();
    const pair = turn(values[i], values[j], degrees);
    return withValue(withValue(values, i, pair[0]), j, pair[1]);
  };
  /** The turned model's decoder first turns its code back. @param {number[]} values */
  const back = (values) => turnedBy(values, -angle.value);

  const [names, fractions] = [summary.data.factor_names, side.fractions()];
  const start = side.stored(centralImages(side)[0]);
  const cloud = plane("The codes", [more ? 21 : 23, 11.3]);
  const grid = strip("Along each turned axis", [more ? 38 : 40, 16.5], steps, 2);
  const [rows, told] = [labelledRows(grid, [10, 6.6]), sentence()];
  const tints = () => {
    const best = fractions.map((line) => line[slots()[0]]);
    const k = best.indexOf(Math.max(...best));
    return { name: names[k], inks: ramped(side.previewCodes.factors[k] ?? side.codes[slots()[0]], POINTS) };
  };
  let tinted = tints();
  turned[0].listen(() => (tinted = tints()));
  await context.watch([angle, ...turned], () => {
    const axes = slots().map((slot) => side.axes[slot]);
    const [first, second] = slots().map((slot) => side.codes[slot]);
    cloud.remark(tinted.name ? `by ${tinted.name}` : "");
    const box = axes.flatMap((axis) => [valueAt(axis, -EDGE), valueAt(axis, EDGE)]);
    const symbols = axes.map(({ latent }) => symbol(latent));
    /** @param {number} n */
    const placeOf = (n) => turn(first[n], second[n], angle.value).map((value, a) => valueAt(axes[a], value));
    /** @param {Pen} pen */
    const draw = (pen) => tinted.inks.map((ink, n) => pen.speck(placeOf(n), ink));
    cloud.backdrop(box, symbols, draw, `The test codes, turned by ${angle.value}°.`);
  });

  const map = heatMap(
    names.length ? "What each latent tells" : "Correlation of the codes",
    [22, 23.5],
    [more ? 10.5 : 9.5, 10],
  );
  const samples = strip("Samples: the same at every angle", [26, 23.5], steps, 2);
  await context.watchSlowly([angle, ...turned, renamed], async () => {
    const [[i, j], here] = [slots(), turnedBy(start, angle.value)];
    const lines = [i, j].map((slot) => traversal(here, slot, steps, REACH).map(back));
    grid.tile(await side.decodeInBackground(lines.flat()), side.kind);
    const changed = await Promise.all(lines.map((line) => side.changed(line[0], line[steps - 1])));
    const titles = [i, j].map((slot, n) => {
      const { latent, names: given } = side.axes[slot]; // a given name is of the axis before it is turned
      return axisLabel({
        latent,
        name: briefly(changed[n] ?? [], side.read ? 3 : 1, " + "),
        names: angle.value ? undefined : given,
      });
    });
    rows.name(titles.map((title) => [title, "", true]));
    const codes = rotate(side.codes, i, j, angle.value);
    const fresh = information([codes[i], codes[j]], side.classes);
    const now = fractions.map((line, k) => withValue(withValue(line, i, fresh[k][0]), j, fresh[k][1]));
    const score = names.length
      ? `MIG is ${fixed(mig(now))}${angle.value ? `, against ${fixed(mig(fractions))} at 0°` : ""}`
      : `the two correlate by ${fixed(correlation([codes[i]], [codes[j]])[0][0])}`;
    told.say(`At ${angle.value}°, ${score}.`);
    context.live({ angle: angle.value, mig: names.length ? fixed(mig(now)) : "" });
    drawLatents(map, side, codes, now);
    if (!more) return;
    const draws = range(2 * steps).map((n) => back(turnedBy([...new Random(n).normals(start.length)], angle.value)));
    samples.tile(await side.decodeInBackground(draws), side.kind);
  });
  const axes = across(select("Turn", turned[0], side.symbols), select("toward", turned[1], side.symbols));
  const naming = buttons(
    nameButton(
      () => summary,
      () => slots().map((slot) => side.axes[slot]),
    ),
  );
  const extras = more ? down(26, samples.node, axes) : down(26, told.node, picker.node, naming);
  return [
    down(23, onPhone(2, cloud.node), onPhone(1, slider("Angle", angle)), more && onPhone(1, told.node)),
    down(51.5, rows.node, across(onPhone(3, map.node), onPhone(2, extras))),
  ];
}
