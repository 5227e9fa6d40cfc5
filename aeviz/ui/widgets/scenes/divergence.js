// KL(q ‖ p) as an area, for a Gaussian q and the standard Gaussian p.
import { rate } from "../maths/likelihood.js";
import { bars, line } from "../parts/chart.js";
import { sentence, stat } from "../parts/controls.js";
import { fixed } from "../parts/dom.js";
import { colours } from "../parts/theme.js";
import { bell, curve, largeChart, logDensity, stepOf } from "../primer/bell.js";

const REACH = 5;

/** @param {SceneContext} context */
export default async function (context) {
  const q = bell(context, "encoder", [1.2, -2, 2], [0.7, 0.25, 1.5]);
  const plot = largeChart("The KL divergence is the shaded area");
  const [total, parts] = [stat("nats of KL divergence", colours.gap), sentence()];
  await context.watch([q.mu, q.sigma], () => {
    const area = curve(-REACH, REACH, (z) => q.density(z) * (q.logDensity(z) - logDensity(z)));
    const heights = area.map(([, height]) => height);
    const high = 1.1 * Math.max(0.9, q.density(q.mu.value), ...heights);
    plot.draw({
      x: { label: "z", low: -REACH, high: REACH },
      y: { label: "density", low: Math.min(-0.15, 1.2 * Math.min(...heights)), high },
      series: [
        bars("q (log q − log p)", colours.gap, area, { size: stepOf(-REACH, REACH), dashed: true, keyed: true }),
        line(
          "p",
          colours.prior,
          curve(-REACH, REACH, (z) => Math.exp(logDensity(z))),
          { keyed: true },
        ),
        line("q", colours.encoder, curve(-REACH, REACH, q.density), { keyed: true }),
      ],
    });
    const klOf = (/** @type {number} */ mu, /** @type {number} */ sigma) => fixed(rate({ mu: [mu], sigma: [sigma] }));
    const numbers = { kl: klOf(q.mu.value, q.sigma.value), moved: klOf(q.mu.value, 1), scaled: klOf(0, q.sigma.value) };
    total.show(numbers.kl);
    parts.say(`{gap|${numbers.moved}} for where q is, and {gap|${numbers.scaled}} for its width.`);
    context.value("gap", numbers.kl);
    context.live(numbers);
  });
  return plot.with(...q.sliders, total.node, parts.node);
}
