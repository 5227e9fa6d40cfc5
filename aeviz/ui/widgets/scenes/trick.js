// The reparameterization trick for one latent, q = N(μ, σ²), and the loss f(z) = (z − 1.5)².
import { deviation, histogram, mean } from "../maths/arrays.js";
import { logNormal, Random } from "../maths/gaussian.js";
import { integral } from "../maths/one-pixel.js";
import { area, bars, chart, dots, graphOf, line } from "../parts/chart.js";
import { slider } from "../parts/controls.js";
import { div, fixed, grouped, symbolOf } from "../parts/dom.js";
import { colours } from "../parts/theme.js";
import derivation, { HALF_PICTURE } from "./derivation.js";

const [TARGET, SHOWN, BINS] = [1.5, 9, 40];
const EPSILON = new Random(2).normals(2000);
const CODE = { label: "z, the code", low: -3.5, high: 3.5 };
const NOISE = { label: "ε, the noise", low: -3.5, high: 3.5 };
const LOSSES = { label: "", low: 0, high: 16 };
const DENSITIES = { label: "", low: 0, high: 1.1 };

/** @param {number} z */
const loss = (z) => (z - TARGET) ** 2;
/** @param {number} z */
const slope = (z) => 2 * (z - TARGET);

/** For each line, two titled plots and a sentence. @param {number} mu @param {number} sigma @returns {(() => {plots: [string, import("../parts/chart.js").Plot][], words: string})[]} */
function stepsOf(mu, sigma) {
  /** @type {import("../maths/one-pixel.js").Curve[]} */
  const [q, g] = [(z) => Math.exp(logNormal(z, mu, sigma)), (e) => mu + sigma * e];
  const change = (/** @type {number} */ z) => (q(z) * (z - mu)) / sigma ** 2; // ∂q/∂μ
  const [few, codes] = [[...EPSILON.subarray(0, SHOWN)], EPSILON.map(g)];
  const exact = integral((z) => change(z) * loss(z));
  const [ours, losses] = [
    line("q", colours.encoder, graphOf(q, CODE), { keyed: true }),
    line("f, the loss", colours.loss, graphOf(loss, CODE), { keyed: true }),
  ];
  const noise = line(
    "p(ε)",
    colours.noise,
    graphOf((e) => Math.exp(logNormal(e, 0, 1)), NOISE),
    { keyed: true },
  );
  /** @param {string} name @param {string} colour @param {Float32Array} draws */
  const counted = (name, colour, draws) => {
    const width = (CODE.high - CODE.low) / BINS;
    const points = histogram(draws, CODE.low, CODE.high, BINS).map(([at, fraction]) => [at, fraction / width]);
    return bars(name, colour, points, { size: 0.85 * width, keyed: true, dashed: true });
  };
  return [
    () => {
      const shaded = graphOf((z) => change(z) * loss(z), CODE);
      const reach = 1.1 * Math.max(...shaded.map(([, value]) => Math.abs(value)));
      return {
        plots: [
          [
            "Raising μ moves q's weight",
            {
              x: CODE,
              y: { label: "", low: -1.6, high: 1.6 },
              series: [ours, line("∇q, for φ = μ", colours.gap, graphOf(change, CODE), { keyed: true })],
            },
          ],
          [
            `The first term, for f = (z − ${TARGET})²`,
            {
              x: CODE,
              y: { label: "", low: -reach, high: reach },
              series: [area("(∇q) f", colours.gap, shaded, { keyed: true })],
            },
          ],
        ],
        words: `{gap|∇q} goes below 0, so nothing can be drawn from it. Yet the area is the whole gradient: {gap|${fixed(exact)}}.`,
      };
    },
    () => ({
      plots: [
        [
          "The noise stays as it is",
          {
            x: NOISE,
            y: { ...DENSITIES, high: 0.45 },
            series: [
              noise,
              dots(
                "nine draws",
                colours.noise,
                few.map((e) => [e, 0.03]),
                { keyed: true },
              ),
            ],
          },
        ],
        [
          "g turns each ε into a z",
          {
            x: NOISE,
            y: { ...CODE, label: "z" },
            series: [
              line("g", colours.encoder, graphOf(g, NOISE, 2), { keyed: true }),
              dots(
                "their codes",
                colours.code,
                few.map((e) => [e, g(e)]),
                { keyed: true },
              ),
            ],
          },
        ],
      ],
      words: `The draw {noise|ε = ${fixed(few[0])}} becomes {code|z = ${fixed(g(few[0]))}}. Move {encoder|μ}: ε stays, and z follows.`,
    }),
    () => {
      const slopes = codes.map(slope);
      const tangents = few.map(g).map((z) => [-0.45, 0.45].map((by) => [z + by, loss(z) + by * slope(z)]));
      const running = [1, 2, 3, 5, 9, 20, 50, 100, 200, 500, 1000, 2000].map((n) => [n, mean(slopes.subarray(0, n))]);
      return {
        plots: [
          [
            "The slope of f at each draw",
            {
              x: CODE,
              y: LOSSES,
              series: [
                { ...losses, thin: true },
                ...tangents.map((points) => line("", colours.code, points)),
                dots(
                  "z",
                  colours.code,
                  few.map((e) => [g(e), loss(g(e))]),
                  { keyed: true },
                ),
              ],
            },
          ],
          [
            "The mean of the slopes",
            {
              x: { label: "draws", low: 1, high: EPSILON.length, log: true },
              y: { label: "", low: exact - 3, high: exact + 3 },
              series: [line("mean", colours.code, running)],
              rules: [{ y: exact, label: `line 1's area: ${fixed(exact)}`, colour: colours.gap }],
            },
          ],
        ],
        words: `${grouped(EPSILON.length)} slopes have the mean {code|${fixed(mean(slopes))}}. The gradient is {gap|${fixed(exact)}}.`,
      };
    },
    () => ({
      plots: [
        [
          `${grouped(EPSILON.length)} draws of ε`,
          { x: NOISE, y: DENSITIES, series: [counted("ε", colours.noise, EPSILON), noise] },
        ],
        [
          "Stretched by σ and shifted by μ",
          { x: CODE, y: DENSITIES, series: [counted("μ + σ ε", colours.code, codes), ours] },
        ],
      ],
      words: `These codes have the mean {code|${fixed(mean(codes))}} and the spread {code|${fixed(deviation(codes))}}: they fill {encoder|q}.`,
    }),
  ];
}

/** @param {SceneContext} context */
export default (context) =>
  derivation(context, async (step, say) => {
    const mu = context.settings.number("mu", -0.5, { min: -1.5, max: 2 });
    const sigma = context.settings.number("sigma", 0.6, { min: 0.4, max: 1 });
    const charts = [chart("", ...HALF_PICTURE), chart("", ...HALF_PICTURE)];
    await context.watch([step, mu, sigma], () => {
      const { plots, words } = stepsOf(mu.value, sigma.value)[step.value]();
      for (const [i, [title, plot]] of plots.entries()) {
        charts[i].rename(title);
        charts[i].draw(plot);
      }
      say(words);
      context.live({ mu: fixed(mu.value), sigma: fixed(sigma.value), gradient: fixed(slope(mu.value)) });
    });
    return [
      ...charts.map(({ node }) => node),
      symbolOf("encoder", div("paired", slider("μ of q", mu), slider("σ of q", sigma))),
    ];
  });
