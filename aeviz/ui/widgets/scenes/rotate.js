// Turn two latent axes: the samples stay, and the code gets entangled.
import { axisLabel, ladderAxes, symbol } from "../data/axes.js";
import { FITS } from "../data/catalog.js";
import { extent, range } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { correlation, information, mig, rotate, turn } from "../maths/scores.js";
import { traversal } from "../maths/traversal.js";
import { select, slider, stat } from "../parts/controls.js";
import { across, down, fixed, onPhone } from "../parts/dom.js";
import { heatMap } from "../parts/heatmap.js";
import { centralImages, rightPicker, sideOf } from "../parts/pair.js";
import { strip } from "../parts/picture.js";
import { boxAround, plane } from "../parts/plane.js";
import { colours, ramp } from "../parts/theme.js";

const [STEPS, REACH, POINTS] = [7, 2, 1200];
const ANGLE = { min: 0, max: 90, step: 1, format: (/** @type {number} */ degrees) => `${degrees}°` };

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const picker = rightPicker(lesson, (model) => FITS.compare(model) && model.recipe.latents >= 2);
  const summary = picker.summary();
  const side = await sideOf(summary, await ladderAxes(picker.models, summary), colours.accent);
  const angle = lesson.number("angle", 0, ANGLE);
  const turned = ["first", "second"].map((key, j) => lesson.choice(key, j, side.slots));
  for (const [j, cell] of turned.entries()) {
    cell.listen(() => cell.value === turned[1 - j].value && turned[1 - j].set(cell.value ? 0 : 1));
  }
  /** @param {number[]} values @param {number} degrees */
  const turnedBy = (values, degrees) => {
    const [i, j] = turned.map((cell) => cell.value);
    const pair = turn(values[i], values[j], degrees);
    return values.map((value, slot) => (slot === i ? pair[0] : slot === j ? pair[1] : value));
  };
  /** The turned model's decoder first turns its code back. @param {number[][]} lines */
  const decodeTurned = (lines) => side.decode(lines.map((values) => turnedBy(values, -angle.value)));

  const names = summary.data.factor_names;
  const [known, shares] = [names.length > 0, side.shares()];
  const cloud = plane("The codes", [20, 15]);
  const map = heatMap(
    known ? "What each latent tells of each factor" : "Correlation of the codes",
    [27, 23.5],
    [14, 10],
  );
  const axes = strip("Along each turned axis", [27, 23.5], STEPS, 2);
  const samples = strip("Samples: the same at every angle", [27, 23.5], STEPS, 3);
  const score = stat(known ? "MIG" : "correlation of the two latents", colours.accent);
  const start = side.stored(centralImages(side)[0]);
  const draws = range(3 * STEPS).map((i) => [...new Random(i).normals(start.length)]);

  await lesson.watch([angle, ...turned], async () => {
    const [i, j] = turned.map((cell) => cell.value);
    const codes = rotate(side.codes, i, j, angle.value);
    const k = shares.map((line) => line[i]).indexOf(Math.max(...shares.map((line) => line[i])));
    const tint = side.atlas.factors[k] ?? side.codes[i];
    const [low, high] = extent(tint);
    cloud.remark(known ? `colour: ${names[k]}` : "");
    cloud.backdrop(boxAround(3), [symbol(i), symbol(j)], (pen) => {
      for (const n of range(Math.min(POINTS, tint.length)))
        pen.dot([codes[i][n], codes[j][n]], ramp((tint[n] - low) / (high - low || 1)), 2.4);
    });
    if (known) {
      const changed = information([codes[i], codes[j]], side.classes);
      const now = shares.map((line, f) =>
        line.map((share, slot) => (slot === i ? changed[f][0] : slot === j ? changed[f][1] : share)),
      );
      map.draw(
        names,
        side.symbols,
        now.map((line) => line.slice(0, side.slots.length)),
      );
      score.show(fixed(mig(now)));
    } else {
      const r = correlation(codes.slice(0, side.slots.length), codes.slice(0, side.slots.length));
      map.draw(side.symbols, side.symbols, r);
      score.show(fixed(r[i][j]));
    }
    axes.tile(
      await decodeTurned([i, j].flatMap((slot) => traversal(turnedBy(start, angle.value), slot, STEPS, REACH))),
      summary.shape,
      STEPS,
    );
    samples.tile(await decodeTurned(draws.map((z) => turnedBy(z, angle.value))), summary.shape, STEPS);
  });
  /** @type {[number, string][]} */
  const slots = side.slots.map((slot) => [slot, axisLabel(side.axes, slot)]);
  return [
    down(
      20,
      cloud.node,
      slider("Angle", angle, ANGLE),
      onPhone(3, across(select("Turn", turned[0], slots), select("toward", turned[1], slots))),
    ),
    onPhone(1, down(27, axes.node, onPhone(2, samples.node))),
    onPhone(1, down(27, map.node, across(score.node, onPhone(3, down(11, picker.node))))),
  ];
}
