// A frozen cloud of ε under z = μ + σ ⊙ ε, and two estimators of one gradient.
import { clamp, deviation, histogram, mean, range, row } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { gradientEstimates } from "../maths/gradients.js";
import { reparameterize } from "../maths/likelihood.js";
import { chart } from "../parts/chart.js";
import { buttons, slider } from "../parts/controls.js";
import { across, down, fixed, onPhone } from "../parts/dom.js";
import { computationGraph } from "../parts/graphs.js";
import { dragGaussian, drawGaussian } from "../parts/handles.js";
import { boxAround, plane } from "../parts/plane.js";
import { colours } from "../parts/theme.js";

const TARGET = [1.5, 1];
const [DRAWS, SHOWN, BINS, WIDEST_GRADIENT] = [20_000, 300, 80, 40];
const [MEAN, WIDTH] = [
  { min: -3, max: 3 },
  { min: 0.1, max: 2 },
];

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const mu = [-1, -0.5].map((usual, j) => lesson.number(`mu${j + 1}`, usual, MEAN));
  const sigma = [0.8, 0.6].map((usual, j) => lesson.number(`sigma${j + 1}`, usual, WIDTH));
  const q = () => ({ mu: mu.map((cell) => cell.value), sigma: sigma.map((cell) => cell.value) });
  const seed = lesson.seed("Draw ε again");
  let epsilon = new Random(seed.cell.value).normals(2 * DRAWS);
  seed.cell.listen(() => {
    epsilon = new Random(seed.cell.value).normals(2 * DRAWS);
  });

  const map = plane("The same ε, moved and stretched", [20, 20]);
  map.backdrop(boxAround(4), ["z₁", "z₂"], (pen) => {
    for (const radius of range(7)) pen.ellipse({ mu: TARGET, sigma: [1, 1] }, radius + 1, colours.line, 1);
    pen.dot(TARGET, colours.third, 6);
    pen.label("target", TARGET, colours.third);
  });
  dragGaussian(
    map,
    q,
    () => 0.45,
    (point) => mu.map((cell, j) => cell.set(clamp(point[j], MEAN.min, MEAN.max))),
    (j, width) => sigma[j].set(clamp(width, WIDTH.min, WIDTH.max)),
  );

  const names = ["Score function", "Reparameterized"];
  const inks = [colours.second, colours.accent];
  const charts = names.map((name) => chart(name, [41, 23.5], [11.4, 9]));
  await lesson.watch([...mu, ...sigma, seed.cell], () => {
    const z = reparameterize(q(), epsilon.subarray(0, 2 * SHOWN));
    map.marks((pen) => {
      pen.faded(0.55, () => range(SHOWN).map((i) => pen.dot(row(z, i, 2), colours.accent, 2.2)));
      drawGaussian(pen, q(), colours.accent);
    });
    const { score, reparameterized, exact } = gradientEstimates(q(), epsilon, TARGET);
    for (const [i, estimates] of [score, reparameterized].entries()) {
      const points = histogram(estimates, -WIDEST_GRADIENT, WIDEST_GRADIENT, BINS);
      charts[i].remark(`mean ${fixed(mean(estimates), 1)} · spread ${fixed(deviation(estimates), 1)}`);
      charts[i].draw({
        x: { label: "one-sample estimates of ∂ E f / ∂μ₁", low: -WIDEST_GRADIENT, high: WIDEST_GRADIENT },
        y: { label: "", low: 0, high: 1.25 * Math.max(...points.map(([, share]) => share)), ticks: [] },
        series: [{ name: "share of the estimates", kind: "bars", colour: inks[i], points, size: 0.9 }],
        rules: [{ x: exact, label: `true: ${fixed(exact, 1)}` }],
      });
    }
  });
  const sliders = [
    across(...mu.map((cell, j) => slider(`μ${"₁₂"[j]}`, cell, MEAN))),
    across(...sigma.map((cell, j) => slider(`σ${"₁₂"[j]}`, cell, WIDTH))),
  ];
  const graphs = [computationGraph("z ~ q", false, inks[0]), computationGraph("z = μ + σ ⊙ ε", true, inks[1])];
  return [
    down(20, map.node, ...sliders.map((node) => onPhone(1, node))),
    down(
      54.5,
      ...charts.map((each, i) => across(onPhone(2, graphs[i]), each.node)),
      onPhone(3, across(down(12.5, buttons(seed.node)))),
    ),
  ];
}
