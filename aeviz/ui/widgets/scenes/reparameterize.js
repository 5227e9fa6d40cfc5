// A frozen cloud of ε under z = μ + σ ⊙ ε, and two estimators of one gradient.
import { clamp, deviation, EMPTY, histogram, mean, range, row, sum } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { gradientEstimates } from "../maths/gradients.js";
import { reparameterize } from "../maths/likelihood.js";
import { bars, chart } from "../parts/chart.js";
import { buttons, slider } from "../parts/controls.js";
import { across, down, fixed, onPhone, percent, symbolOf } from "../parts/dom.js";
import { computationGraph } from "../parts/graphs.js";
import { dragGaussian } from "../parts/handles.js";
import { boxAround, plane } from "../parts/plane.js";
import { colours } from "../parts/theme.js";

const TARGET = [1.5, 1];
const [DRAWS, SHOWN, BINS] = [20_000, 300, 80];
const REACH = 3; // of the histograms, in standard deviations of the noisier estimate
const MEAN = { min: -3, max: 3 };
const WIDTH = { min: 0.1, max: 2 };

/** @param {SceneContext} context */
export default async function (context) {
  const mu = [-1, -0.5].map((usual, j) => context.settings.number(`mu${j + 1}`, usual, MEAN));
  const sigma = [0.8, 0.6].map((usual, j) => context.settings.number(`sigma${j + 1}`, usual, WIDTH));
  const q = () => ({ mu: mu.map((cell) => cell.value), sigma: sigma.map((cell) => cell.value) });
  const seed = context.seed("Draw ε again");
  let epsilon = EMPTY;
  seed.cell.follow(() => (epsilon = new Random(seed.cell.value).normals(2 * DRAWS)));

  const map = plane("The same ε, moved", [19, 13]);
  map.backdrop(
    boxAround(4),
    ["z₁", "z₂"],
    (pen) => {
      for (const radius of range(7)) pen.ellipse({ mu: TARGET, sigma: [1, 1] }, radius + 1, colours.line, 1);
      pen.dot(TARGET, colours.loss, 6);
      pen.label(`target (${TARGET.join(", ")})`, TARGET, colours.loss);
    },
    `Rings of equal loss lie around the target, at ${TARGET.join(", ")}.`,
  );
  /** @param {number[]} point */
  const onMean = (point) => mu.map((cell, j) => cell.set(clamp(point[j], MEAN.min, MEAN.max)));
  const grip = () => 0.45;
  const drawQ = dragGaussian(map, q, grip, onMean, (j, width) => sigma[j].set(clamp(width, WIDTH.min, WIDTH.max)));

  const names = ["Score function", "Reparameterized"];
  const inks = [colours.quiet, colours.code];
  const more = context.more("The two graphs");
  const charts = names.map((name) => chart(name, [more ? 41 : 54.5, 23.5], [12.7, 8]));
  await context.watch([...mu, ...sigma, seed.cell], () => {
    const z = reparameterize(q(), epsilon.subarray(0, 2 * SHOWN));
    drawQ((pen) => pen.faded(0.55, () => range(SHOWN).map((i) => pen.speck(row(z, i, 2), colours.code))));
  });
  await context.watchSlowly([...mu, ...sigma, seed.cell], () => {
    const { score, reparameterized, exact } = gradientEstimates(q(), epsilon, TARGET);
    const [low, high] = [-1, 1].map((side) => exact + side * REACH * deviation(score));
    for (const [i, estimates] of [score, reparameterized].entries()) {
      const [points, spread] = [histogram(estimates, low, high, BINS), deviation(estimates)];
      const beyond = 1 - sum(points.map(([, fraction]) => fraction));
      const estimate = `${fixed(mean(estimates))} ± ${fixed(spread / Math.sqrt(DRAWS))}`;
      const label = `one-sample estimates${beyond > 5e-4 ? `; ${percent(beyond, 1)} lie further out` : ""}`;
      charts[i].remark(`mean ${estimate} · spread ${fixed(spread, 1)}`);
      context.live({ [i ? "reparameterized" : "score"]: fixed(spread, 1), gradient: fixed(exact, 1) });
      charts[i].draw({
        x: { label, low, high },
        y: { label: "", low: 0, high: 1.25 * Math.max(...points.map(([, fraction]) => fraction)), ticks: [] },
        series: [bars("fraction of the estimates", inks[i], points, { size: (0.9 * (high - low)) / BINS })],
        rules: [{ x: exact, label: `true: ${fixed(exact, 1)}` }],
      });
    }
  });
  const sliders = Object.entries({ μ: mu, σ: sigma }).map(([letter, [first, second]]) =>
    onPhone(1, symbolOf("encoder", across(slider(`${letter}₁`, first), slider(`${letter}₂`, second)))),
  );
  const graphs = [computationGraph("z ~ q", false, inks[0]), computationGraph("z = μ + σ ⊙ ε", true, inks[1])];
  return [
    down(20, symbolOf("code", map.node), ...sliders, onPhone(3, buttons(seed.node))),
    down(54.5, ...charts.map((each, i) => across(more && onPhone(3, graphs[i]), onPhone(2, each.node)))),
  ];
}
