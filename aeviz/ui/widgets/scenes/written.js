// From the ELBO to the loss as people write it. Each line's term is drawn for the visitor's digit under a real VAE.
import { digit, digitPixels, replaceDigit } from "../data/digit.js";
import { limits } from "../data/limits.js";
import { mean, row, sum } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { rate, reparameterize } from "../maths/likelihood.js";
import { loadModel } from "../models/model.js";
import { modelPicker } from "../models/picker.js";
import { observed } from "../models/posterior.js";
import { barAxis, bars, chart, dots, graphOf, line } from "../parts/chart.js";
import { button, buttons } from "../parts/controls.js";
import { div, fixed, symbolOf } from "../parts/dom.js";
import { tinted } from "../parts/images.js";
import { picture } from "../parts/picture.js";
import { colours } from "../parts/theme.js";
import { listing } from "../reading/listing.js";
import derivation from "./derivation.js";

/** @typedef {import("../maths/likelihood.js").Gaussian} Gaussian */
/** @typedef {{title: string, plot: import("../parts/chart.js").Plot, words: string}} Step */
/** @typedef {{x: Float32Array, q: Gaussian, costs: number[], drawn: Float32Array, perPixel: Float32Array}} Pass `costs` is −log p(x | z) of each sample, and `drawn` is from the first */

const SAMPLES = 24;
const BRIGHTEST = 2; // nats, on the picture of each pixel's cost
const LOG_VARIANCE = { label: "v = log σ²", low: -7, high: 2 };

/** @param {number[]} values */
const numbered = (values) => values.map((value, i) => [i + 1, value]);
/** @param {number} most */
const natsUpTo = (most) => ({ label: "nats", low: 0, high: 1.25 * most });
/** @param {number} mu @param {number} sigma */
const klOf = (mu, sigma) => rate({ mu: [mu], sigma: [sigma] });

/** @param {Pass} pass @param {boolean} isOne @returns {Step} */
function samples({ costs }, isOne) {
  const [first, average] = [fixed(costs[0], 1), fixed(mean(costs), 1)];
  const series = [bars("a sample", colours.decoder, numbered(costs), { dashed: true })];
  return {
    title: "−log p(x | z), for samples of z",
    plot: {
      x: barAxis("sample", SAMPLES),
      y: natsUpTo(Math.max(...costs)),
      series: isOne ? [...series, bars("the one used", colours.decoder, [[1, costs[0]]])] : series,
      rules: [{ y: mean(costs), label: `mean ${average}` }],
    },
    words: isOne
      ? `This one sample gives {decoder|${first}}, and the mean of ${SAMPLES} is ${average}. Near enough.`
      : `Codes from q rebuild this digit for {decoder|${average} nats} on average.`,
  };
}

/** @param {Pass} pass @returns {Step} */
function pixels({ x, drawn, perPixel, costs }) {
  const across = { label: "x̂, the probability of ink", low: 0, high: 1 };
  const series = [1, 0].flatMap((ink) => {
    const [name, colour] = ink ? ["ink", colours.decoder] : ["blank", colours.quiet];
    const curve = graphOf((p) => -Math.log(ink ? p : 1 - p), { low: 0.002, high: 0.998 });
    const points = [...x.keys()].filter((i) => x[i] === ink).map((i) => [drawn[i], perPixel[i]]);
    return [
      line(`cost of ${name}`, colour, curve, { dashed: true }),
      dots(`${name} pixel`, colour, points, { size: 2, keyed: true }),
    ];
  });
  return {
    title: "What each pixel costs",
    plot: { x: across, y: natsUpTo(Math.max(3, ...perPixel)), series },
    words: `The ${x.length} pixels add up to {decoder|${fixed(costs[0], 1)} nats}. Most is at the stroke's edges.`,
  };
}

/** @param {Pass} pass @returns {Step} */
function latents({ q }) {
  const each = q.mu.map((mu, j) => klOf(mu, q.sigma[j]));
  const forMeans = q.mu.map((mu) => klOf(mu, 1));
  const series = [
    bars("for σ", colours.prior, numbered(each), { dashed: true, keyed: true }),
    bars("for μ", colours.prior, numbered(forMeans), { keyed: true }),
  ];
  return {
    title: "What each latent costs",
    plot: { x: barAxis("latent j", each.length), y: natsUpTo(Math.max(...each)), series },
    words: `The ${each.length} latents add up to {prior|${fixed(sum(each), 1)} nats}, exactly: no sample is needed.`,
  };
}

/** @param {Pass} pass @returns {Step} */
function logVariances({ q }) {
  const points = q.sigma.map((sigma) => [2 * Math.log(sigma), sigma]);
  const narrowest = Math.min(...q.sigma);
  const x = { ...LOG_VARIANCE, low: Math.min(LOG_VARIANCE.low, 2 * Math.log(narrowest) - 0.5) };
  const series = [
    line(
      "σ = exp(v / 2)",
      colours.quiet,
      graphOf((v) => Math.exp(v / 2), x),
      { keyed: true },
    ),
    dots("a latent", colours.encoder, points, { keyed: true }),
  ];
  return {
    title: "Any v gives a σ above 0",
    plot: { x, y: { label: "σ", low: 0, high: 2 }, series },
    words: `The sharpest latent has {encoder|v = ${fixed(2 * Math.log(narrowest), 1)}}, which is {encoder|σ = ${fixed(narrowest)}}.`,
  };
}

/** @param {Pass} pass @returns {Step} */
function total({ x, q, costs: [cost] }) {
  const kl = rate(q);
  const series = [
    bars(
      "cross-entropy",
      colours.decoder,
      [
        [0.82, cost],
        [1.82, cost / x.length],
      ],
      { size: 0.34, keyed: true },
    ),
    bars(
      "KL",
      colours.prior,
      [
        [1.18, kl],
        [2.18, kl],
      ],
      { size: 0.34, keyed: true },
    ),
  ];
  const ways = barAxis("", 2, (i) => ["sum of pixels", "mean: a mistake"][i] ?? "");
  return {
    title: "The two terms, for this digit",
    plot: { x: ways, y: natsUpTo(Math.max(cost, kl)), series },
    words: `{decoder|${fixed(cost, 1)}} + {prior|${fixed(kl, 1)}} = {loss|${fixed(cost + kl, 1)}}. A mean over pixels would leave {decoder|${fixed(cost / x.length)}}.`,
  };
}

/** @type {((pass: Pass) => Step)[]} */
const STEPS = [(pass) => samples(pass, false), (pass) => samples(pass, true), pixels, latents, logVariances, total];

/** The role of what each step's line of PyTorch computes. */
const COMPUTED = ["", "code", "decoder", "prior", "encoder", "loss"];

/** @param {SceneContext} context @returns {import("./derivation.js").Illustration} */
const illustration = (context) => async (step, say) => {
  const model = await loadModel(modelPicker(context, context.fits).summary());
  const seed = context.seed("Draw ε again");
  const [input, output, price] = ["x", "x̂", "Cost"].map((title) => picture(title, [8.6, 7.2]));
  const view = chart("", [28, 23.5], [14.3, 11]);
  await context.watch([digit, seed.cell, step], async () => {
    const { x, q, logLikelihood } = await observed(model, await digitPixels(digit.value));
    const z = reparameterize(q, new Random(seed.cell.value).normals(SAMPLES * model.latents));
    const [costs, logits] = await Promise.all([
      logLikelihood(z).then((values) => values.map((value) => -value)),
      model.decoder(row(z, 0, model.latents)),
    ]);
    const drawn = logits.map((logit) => 1 / (1 + Math.exp(-logit)));
    const perPixel = logits.map((logit, i) => Math.log1p(Math.exp(x[i] ? -logit : logit)));
    const { title, plot, words } = STEPS[step.value]({ x, q, costs, drawn, perPixel });
    input.show(x, model.shape);
    output.show(drawn, model.shape);
    const shades = perPixel.map((nats) => Math.min(1, nats / BRIGHTEST));
    price.draw(tinted(shades, model.shape, colours.card, colours.decoder));
    view.rename(title);
    view.draw(plot);
    say(words);
    context.live({ pixels: fixed(costs[0], 1), kl: fixed(rate(q), 1), loss: fixed(costs[0] + rate(q), 1) });
  });
  const another = () => replaceDigit(typeof digit.value === "number" ? (digit.value + 1) % limits.TEST_DIGITS : 0);
  const pictures = div(
    "three-pictures",
    symbolOf("data", input.node),
    symbolOf("decoder", output.node),
    symbolOf("decoder", price.node),
  );
  return [pictures, view.node, buttons(button("Another digit", another), seed.node)];
};

/** @param {SceneContext} context */
export default async function (context) {
  const [steps, pictures] = await derivation(context, illustration(context));
  for (const [i, item] of [...(steps?.querySelectorAll("li") ?? [])].entries()) {
    const source = context.listing.split("\n").find((each) => each.startsWith(`{${COMPUTED[i]}|`));
    if (source) item.append(listing(source));
  }
  return [steps, pictures];
}
