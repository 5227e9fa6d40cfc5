// The codes of the moved 3s as a cloud to turn, and two ways of counting their dimensions.
import { clamp, descending, deviation, mean, range } from "../maths/arrays.js";
import { turn } from "../maths/scores.js";
import { loadPreviewCodes, loadStudy } from "../models/catalog.js";
import { modelPicker } from "../models/picker.js";
import { chart, dots, graphOf, line } from "../parts/chart.js";
import { choice, integers, slider, stat } from "../parts/controls.js";
import { across, down, fixed, onPhone, symbolOf } from "../parts/dom.js";
import { boxAround, plane } from "../parts/plane.js";
import { colours, ramped } from "../parts/theme.js";

const HELD = 0.95; // of the variance
const [REACH, SHOWN] = [3, 1000];

/** @param {number[]} explained @param {number} needed @returns {import("../parts/chart.js").Plot} */
const componentsPlot = (explained, needed) => ({
  x: { label: "principal components", low: 0, high: explained.length },
  y: { label: "fraction of the variance", low: 0, high: 1 },
  series: [
    line(
      "PCA",
      colours.quiet,
      explained.map((fraction, i) => [i + 1, fraction]),
    ),
  ],
  rules: [{ x: needed, label: "" }],
});

/** The counts, over the powers of r that pass through the first. @param {number[][]} counts distances, each with its mean count @returns {import("../parts/chart.js").Plot} */
function neighboursPlot(counts) {
  const [[nearest, fewest], [farthest, most]] = [counts[0], counts[counts.length - 1]];
  const x = { label: "r, the distance between two images' pixels", low: 0, high: 1.05 * farthest };
  const powers = [1, 2, 3].map((d) => {
    const points = graphOf((r) => fewest * (r / nearest) ** d, x, 40);
    return line(`d = ${d}`, d === 3 ? colours.code : colours.quiet, points, {
      keyed: true,
      dashed: d === 1,
      thin: d < 3,
    });
  });
  const y = { label: "neighbours within r", low: 0, high: 1.1 * most };
  return { x, y, series: [...powers, dots("counted", colours.data, counts, { keyed: true })] };
}

/** @param {SceneContext} context */
export default async function (context) {
  const summary = modelPicker(context, context.fits).summary();
  const [{ latents, factors }, study] = await Promise.all([loadPreviewCodes(summary), loadStudy("dimensions")]);
  const names = summary.data.factor_names;
  const scale = integers(-180, 180, (degrees) => `${degrees}°`);
  const [spin, tilt] = [context.settings.number("spin", 30, scale), context.settings.number("tilt", 20, scale)];
  const factor = context.settings.choice("colour", 0, range(names.length));

  const cloud = plane("Each 3 as its three-number code", [28, 17]);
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
    }, `A solid cloud of codes, turned by ${spin.value}° and tilted by ${tilt.value}°. Its colour follows ${names[factor.value]}.`);
  });

  /** @type {number[]} */
  const explained = study.explained;
  const needed = explained.findIndex((fraction) => fraction >= HELD) + 1;
  const more = context.more("What PCA needs");
  const curve = chart(more ? "Flat directions: what PCA needs" : "Neighbours among the images", [46, 23.5], [19, 14]);
  curve.draw(more ? componentsPlot(explained, needed) : neighboursPlot(study.neighbours));
  const counts = [
    stat("dimensions, by the neighbours", colours.code, fixed(study.intrinsic, 1)),
    stat("for random pixels, likewise", undefined, fixed(study.intrinsic_of_noise, 0)),
    ...(more ? [stat("principal axes hold 95%", colours.quiet, String(needed))] : []),
  ];
  context.live({ dimension: fixed(study.intrinsic, 1), noise: fixed(study.intrinsic_of_noise, 0), components: needed });
  const controls = across(slider("Turn", spin), slider("Tilt", tilt), choice("Colour by", factor, names));
  const figures = [curve.node, across(...counts.map(({ node }) => node))].map((node) => onPhone(1, node));
  return [symbolOf("code", cloud.node), down(46, ...figures, controls)];
}
