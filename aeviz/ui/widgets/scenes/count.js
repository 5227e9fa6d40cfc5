// The codes of the moved 3s as a cloud to turn, and two ways of counting their dimensions.
import { clamp, descending, deviation, mean, range } from "../maths/arrays.js";
import { turn } from "../maths/scores.js";
import { loadPreviewCodes, loadStudy } from "../models/catalog.js";
import { modelPicker } from "../models/picker.js";
import { chart, line } from "../parts/chart.js";
import { choice, integers, slider, stat } from "../parts/controls.js";
import { across, down, fixed, symbolOf } from "../parts/dom.js";
import { boxAround, plane } from "../parts/plane.js";
import { colours, ramped } from "../parts/theme.js";

const HELD = 0.95; // of the variance
const [REACH, SHOWN] = [3, 1000];

/** @param {SceneContext} context */
export default async function (context) {
  const summary = modelPicker(context, context.fits).summary();
  const [{ latents, factors }, study] = await Promise.all([loadPreviewCodes(summary), loadStudy("dimensions")]);
  const names = summary.data.factor_names;
  const scale = integers(-180, 180, (degrees) => `${degrees}°`);
  const [spin, tilt] = [context.settings.number("spin", 30, scale), context.settings.number("tilt", 20, scale)];
  const factor = context.settings.choice("colour", 0, range(names.length));

  const cloud = plane("The 3 latents of the test images", [27.5, 20]);
  cloud.backdrop(boxAround(REACH), null, () => {});
  cloud.saves.csv = () => [
    ["z1", "z2", "z3", ...names],
    ...range(latents[0].length).map((i) => [...latents, ...factors].map((each) => each[i])),
  ];
  let grip = [0, 0];
  /** @param {number[]} point */
  const moveTo = (point) => {
    for (const [i, cell] of [spin, tilt].entries()) cell.set(Math.round(clamp((point[i] * 180) / REACH, -180, 180)));
  };
  const where = () => [spin, tilt].map((cell) => (cell.value * REACH) / 180);
  /** @param {number[]} point @param {boolean} starting */
  const onDrag = (point, starting) => {
    if (starting) grip = where().map((value, i) => value - point[i]);
    moveTo(point.map((value, i) => value + grip[i]));
  };
  cloud.drag(where, onDrag, moveTo);
  const spread = Math.max(...latents.map(deviation));
  const centres = latents.map(mean);
  const points = range(latents[0].length).map((i) => latents.map((z, j) => (z[i] - centres[j]) / spread));
  /** @param {number[]} point */
  const seen = ([x, y, z]) => {
    const [right, away] = turn(x, z, spin.value);
    return [right, ...turn(y, away, tilt.value)];
  };
  const inks = factors.map((values) => ramped(values, SHOWN));
  await context.watch([spin, tilt, factor], () => {
    const [units, shown] = [range(3).map((j) => seen(range(3).map((k) => Number(j === k)))), points.slice(0, SHOWN)];
    const flat = shown.map(([x, y, z]) => range(3).map((k) => x * units[0][k] + y * units[1][k] + z * units[2][k]));
    cloud.marks((pen) => {
      for (const j of range(3)) {
        const tip = seen(range(3).map((k) => 2.6 * Number(j === k)));
        pen.line([tip.map((value) => -value), tip], colours.line);
        pen.write(`z${"₁₂₃"[j]}`, pen.place(tip), colours.quiet, "center", 15);
      }
      for (const i of descending(flat.map((point) => point[2]))) pen.speck(flat[i], inks[factor.value][i]);
    });
  });

  /** @type {number[]} */
  const explained = study.explained;
  const needed = explained.findIndex((fraction) => fraction >= HELD) + 1;
  const more = context.more("What PCA needs");
  const curve = chart("Flat directions: what PCA needs", 31, [17, 15]);
  const held = explained.map((fraction, i) => [i + 1, fraction]);
  curve.draw({
    x: { label: "principal components", low: 0, high: explained.length },
    y: { label: "fraction of the variance", low: 0, high: 1 },
    series: [line("PCA", colours.quiet, held)],
    rules: [{ x: needed, label: "" }],
  });
  const counts = [
    stat("intrinsic dimension, from nearest neighbours", colours.code, fixed(study.intrinsic, 1)).node,
    stat("principal components hold 95% of the variance", colours.quiet, String(needed)).node,
    stat("is the same estimate for random pixels", undefined, fixed(study.intrinsic_of_noise, 0)).node,
  ];
  const controls = [slider("Turn", spin), slider("Tilt", tilt), choice("Colour by", factor, names)];
  const figures = more ? down(31, across(...counts), curve.node) : down(24, ...counts.slice(0, 2));
  return [symbolOf("code", cloud.node), down(more ? 14 : 20, ...controls), figures];
}
