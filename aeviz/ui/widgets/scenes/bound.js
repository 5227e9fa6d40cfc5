// The evidence lower bound, with each line's integral as an area, for one image of one pixel.
import { extent } from "../maths/arrays.js";
import { logNormal } from "../maths/gaussian.js";
import {
  divergence,
  elboOf,
  evidence,
  integral,
  logJoint,
  logLikelihood,
  logPrior,
  TRUE_THETA,
} from "../maths/one-pixel.js";
import { area, chart, dots, graphOf, line } from "../parts/chart.js";
import { slider } from "../parts/controls.js";
import { div, fixed, symbolOf } from "../parts/dom.js";
import { colours } from "../parts/theme.js";
import derivation, { HALF_PICTURE } from "./derivation.js";

/** @typedef {import("../maths/one-pixel.js").Curve} Curve */
/** @typedef {import("../parts/chart.js").Series} Series */

const X = 1.08; // a pixel so bright that p(x) is well below 1, and the posterior is lopsided
const CODE = { label: "z, the code", low: -1, high: 3.5 };
const MEAN = { label: "μ, the middle of q", low: 0.4, high: 2.2 };

/** @param {string} name @param {string} colour @param {Curve} logDensity */
const density = (name, colour, logDensity) =>
  line(
    name,
    colour,
    graphOf((z) => Math.exp(logDensity(z)), CODE),
    { keyed: true },
  );

/** @param {string} name @param {string} colour @param {Curve} integrand */
const shaded = (name, colour, integrand) =>
  area(`${name}: ${fixed(integral(integrand))}`, colour, graphOf(integrand, CODE), { keyed: true });

/** An axis that holds these series, and 0. @param {Series[]} series */
function axisFor(series) {
  const [low, high] = extent([0, ...series.flatMap(({ points }) => points.map(([, value]) => value))]);
  return { label: "", low: low - 0.05 * (high - low), high: high + 0.05 * (high - low) };
}

/** What each line of the derivation shows: the densities in it, its integrals, and its numbers. @param {number} mu @param {number} sigma */
function stepsOf(mu, sigma) {
  const [joint, likelihood] = [logJoint(TRUE_THETA, X), logLikelihood(TRUE_THETA, X)];
  const logEvidence = Math.log(evidence(TRUE_THETA, X));
  /** @type {Curve[]} */
  const [q, posterior] = [(z) => logNormal(z, mu, sigma), (z) => joint(z) - logEvidence];
  const { fit, rate, elbo } = elboOf(TRUE_THETA, X, mu, sigma);
  const numbers = { gap: fixed(integral(divergence(q, posterior))), evidence: fixed(logEvidence), elbo: fixed(elbo) };
  const [gap, ceiling] = [`{gap|${numbers.gap}}`, `{truth|${numbers.evidence}}`];
  const terms = `{decoder|${fixed(-fit)}} + {prior|${fixed(rate)}}`.replace("+ {prior|−", "− {prior|");
  const [ours, truth] = [density("q", colours.encoder, q), density("p(z | x)", colours.truth, posterior)];
  const product = density("p(z, x)", colours.quiet, joint);
  const factors = [density("p(x | z)", colours.decoder, likelihood), density("p(z)", colours.prior, logPrior)];
  /** @param {string} name @param {string} colour @param {(terms: ReturnType<typeof elboOf>) => number} term */
  const overMeans = (name, colour, term) =>
    line(
      name,
      colour,
      graphOf((at) => term(elboOf(TRUE_THETA, X, at, sigma)), MEAN, 25),
      { keyed: true },
    );
  const steps = [
    () => ({
      densities: [ours, truth],
      title: "Under the integral",
      series: [shaded("area", colours.gap, divergence(q, posterior))],
      words: `The shaded area is the gap: ${gap} nats. Move {encoder|q}, and it never falls below 0.`,
    }),
    () => ({
      densities: [ours, { ...truth, dashed: true }, product],
      title: "Under the integral: the same",
      series: [shaded("area", colours.gap, divergence(q, posterior))],
      words: `p(z, x) is the posterior, shrunk by {truth|p(x) = ${fixed(Math.exp(logEvidence))}}. The area is still ${gap}.`,
    }),
    () => ({
      densities: [ours, product],
      title: "Under what is left of the integral",
      series: [shaded("area", colours.loss, divergence(q, joint))],
      words: `${gap} = ${ceiling} + {loss|${fixed(-elbo)}}. The new area needs no true posterior.`,
    }),
    () => ({
      densities: [ours, ...factors],
      title: "It comes apart in two",
      series: [
        shaded("−log p(x | z)", colours.decoder, (z) => -Math.exp(q(z)) * likelihood(z)),
        shaded("KL", colours.prior, divergence(q, logPrior)),
      ],
      words: `The two areas make the one before: ${terms} = {loss|${fixed(-elbo)}}.`,
    }),
    () => ({
      densities: [ours, truth],
      title: "The bound, wherever q is put",
      x: MEAN,
      series: [
        line(
          "log p(x)",
          colours.truth,
          graphOf(() => logEvidence, MEAN, 2),
          { keyed: true },
        ),
        overMeans("ELBO", colours.loss, (each) => each.elbo),
        line(
          "gap",
          colours.gap,
          [
            [mu, elbo],
            [mu, logEvidence],
          ],
          { keyed: true },
        ),
        dots("now", colours.loss, [[mu, elbo]], { size: 6 }),
      ],
      words: `${ceiling} − ${gap} = {loss|${numbers.elbo}}. Wherever q goes, the ELBO stays under log p(x).`,
    }),
    () => ({
      densities: [ours, ...factors],
      title: "The loss, and its two terms",
      x: MEAN,
      series: [
        overMeans("L", colours.loss, (each) => -each.elbo),
        overMeans("−log p(x | z)", colours.decoder, (each) => -each.fit),
        overMeans("KL", colours.prior, (each) => each.rate),
        dots("now", colours.loss, [[mu, -elbo]], { size: 6 }),
      ],
      words: `L = ${terms} = {loss|${fixed(-elbo)}}. One term pulls q to the right, and the other toward 0.`,
    }),
  ];
  return { steps, numbers };
}

/** @param {SceneContext} context */
export default (context) =>
  derivation(context, async (step, say) => {
    const mu = context.settings.number("mu", 0.8, { min: MEAN.low, max: MEAN.high });
    const sigma = context.settings.number("sigma", 0.3, { min: 0.15, max: 0.7 });
    const [above, below] = [chart("The code of one bright pixel x", ...HALF_PICTURE), chart("", ...HALF_PICTURE)];
    await context.watch([step, mu, sigma], () => {
      const { steps, numbers } = stepsOf(mu.value, sigma.value);
      const { densities, title, x, series, words } = { x: CODE, ...steps[step.value]() };
      above.draw({ x: CODE, y: axisFor(densities), series: densities });
      below.rename(title);
      below.draw({ x, y: axisFor(series), series });
      say(words);
      context.live(numbers);
    });
    return [above.node, below.node, symbolOf("encoder", div("paired", slider("μ of q", mu), slider("σ of q", sigma)))];
  });
