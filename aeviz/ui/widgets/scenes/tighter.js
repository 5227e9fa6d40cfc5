// Drag k: the importance-weighted bound of the visitor's image rises toward log p(x).
import { Cell } from "../data/cells.js";
import { extent, mean, range } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { logMeanExp, logWeights, reparameterize } from "../maths/likelihood.js";
import { observed } from "../models/posterior.js";
import { chart, dots, line } from "../parts/chart.js";
import { integers, sentence, slider } from "../parts/controls.js";
import { down, fixed, grouped, onPhone } from "../parts/dom.js";
import { modelWithInput } from "../parts/input.js";
import { colours } from "../parts/theme.js";

const [DOUBLINGS, AT_A_TIME] = [10, 64];
const COUNTS = range(DOUBLINGS + 1).map((i) => 2 ** i);

/** The k-sample bound, averaged over as many groups of k as the weights make. It can only rise as k doubles. @param {number[]} weights @param {number} k */
const boundWith = (weights, k) =>
  mean(range(weights.length / k).map((i) => logMeanExp(weights.slice(i * k, (i + 1) * k))));

/** @param {SceneContext} context */
export default async function (context) {
  const { picker, model, input } = await modelWithInput(context);
  const scale = integers(0, DOUBLINGS, (i) => grouped(COUNTS[i]));
  const doublings = context.settings.number("k", 0, scale);
  const [view, told] = [chart("The bound for this image", [58, 23.5], [21, 13]), sentence()];

  /** For each k so far. @type {Cell<number[]>} */
  const bounds = new Cell([]);
  input.cell.listen(() => bounds.set([]), context.signal); // no number outlasts its image
  context.watchSlowly([input.cell, input.drawing], async (isStale) => {
    if (input.drawing.value) return;
    const { q, logLikelihood } = await observed(model, await input.pixels());
    const [random, weights] = [new Random(0), /** @type {number[]} */ ([])];
    while (weights.length < COUNTS[DOUBLINGS] && !isStale()) {
      const z = reparameterize(q, random.normals(AT_A_TIME * model.latents));
      weights.push(...(await logWeights(logLikelihood, q, z)));
      if (isStale() || !COUNTS.includes(weights.length)) continue;
      bounds.set(COUNTS.filter((k) => k <= weights.length).map((k) => boundWith(weights, k)));
    }
  });
  await context.watch([bounds, doublings], () => {
    const points = bounds.value.map((bound, i) => [COUNTS[i], bound]);
    const [[low, high], now] = [points.length ? extent(bounds.value) : [-1, 0], points[doublings.value]];
    const ceiling = { y: high, label: `log p(x) is at least about ${fixed(high, 1)}`, colour: colours.truth };
    view.draw({
      x: { label: "k, samples from the encoder", low: 1, high: COUNTS[DOUBLINGS], log: true },
      y: { label: "nats", low: low - 0.12 * (high - low) - 0.1, high: high + 0.18 * (high - low) + 0.1 },
      series: [
        line("bound", colours.quiet, points, { thin: true }),
        line("so far", colours.loss, points.slice(0, doublings.value + 1)),
        line("gap", colours.gap, now ? [now, [now[0], high]] : []),
        dots("now", colours.loss, now ? [now] : [], { size: 8 }),
      ],
      rules: points.length === COUNTS.length ? [{ ...ceiling, start: true }] : [],
      table: [["k", "bound"], ...points],
    });
    view.node.classList.toggle("waiting", !points.length);
    context.value("loss", now ? fixed(now[1], 1) : "…");
    context.live({
      k: grouped(COUNTS[doublings.value]),
      bound: now ? fixed(now[1], 1) : "",
      elbo: now ? fixed(low, 1) : "",
    });
    if (!now) return told.say("Sampling…");
    const gain = now[0] > 1 ? `, ${fixed(now[1] - low, 1)} nats above the ELBO` : ": the ELBO";
    told.say(`With k = ${grouped(now[0])} the bound is {loss|${fixed(now[1], 1)}}${gain}.`);
  });
  const side = down(58, view.node, slider("Samples k", doublings), told.node);
  return [onPhone(2, down(14, input.node, picker.node)), side];
}
