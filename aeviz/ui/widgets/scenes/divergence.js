// KL(q ‖ p) as an area, for a Gaussian q and the standard Gaussian p.
import { logNormal } from "../maths/gaussian.js";
import { rate } from "../maths/likelihood.js";
import { area, graphOf, line } from "../parts/chart.js";
import { sentence, stat } from "../parts/controls.js";
import { fixed } from "../parts/dom.js";
import { colours } from "../parts/theme.js";
import { bell, largeChart, POINTS } from "../primer/bell.js";

const Z = { label: "z", low: -5, high: 5 };

/** @param {SceneContext} context */
export default async function (context) {
  const q = bell(context, "encoder", [1.2, -2, 2], [0.7, 0.25, 1.5]);
  const plot = largeChart("The KL divergence is the shaded area");
  const [total, parts] = [stat("nats of KL divergence", colours.gap), sentence()];
  await context.watch([q.mu, q.sigma], () => {
    const integrand = graphOf((z) => q.density(z) * (q.logDensity(z) - logNormal(z, 0, 1)), Z, POINTS);
    const heights = integrand.map(([, height]) => height);
    const high = 1.1 * Math.max(0.9, q.density(q.mu.value), ...heights);
    plot.draw({
      x: Z,
      y: { label: "density", low: Math.min(-0.15, 1.2 * Math.min(...heights)), high },
      series: [
        area("q (log q − log p)", colours.gap, integrand, { keyed: true }),
        line(
          "p",
          colours.prior,
          graphOf((z) => Math.exp(logNormal(z, 0, 1)), Z),
          { keyed: true },
        ),
        line("q", colours.encoder, graphOf(q.density, Z, POINTS), { keyed: true }),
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
