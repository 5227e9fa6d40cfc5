// Fitting a Gaussian by hand to the ink of real digits.

import { digitPixels } from "../data/digit.js";
import { mean, range, sum } from "../maths/arrays.js";
import { logNormal } from "../maths/gaussian.js";
import { bars, dots, graphOf, line } from "../parts/chart.js";
import { button, buttons, stat } from "../parts/controls.js";
import { fixed } from "../parts/dom.js";
import { colours } from "../parts/theme.js";
import { bell, largeChart, POINTS } from "../primer/bell.js";

const [DIGITS, MOST_INK] = [40, 30];

/** @param {SceneContext} context */
export default async function (context) {
  const model = bell(context, "decoder", [17, 2, 28], [3, 1, 10]);
  const inks = (await Promise.all(range(DIGITS).map(digitPixels))).map((pixels) => 100 * mean(pixels));
  const bestMu = mean(inks);
  const bestSigma = Math.sqrt(mean(inks.map((ink) => (ink - bestMu) ** 2)));
  const best = fixed(sum(inks.map((ink) => logNormal(ink, bestMu, bestSigma))), 1);
  const plot = largeChart(`The ink of ${DIGITS} digits, and your model of it`);
  const now = stat("log-likelihood, in nats", colours.truth);
  await context.watch([model.mu, model.sigma], () => {
    const likelihood = fixed(sum(inks.map(model.logDensity)), 1);
    const high = Math.max(0.16, 1.1 * model.density(model.mu.value));
    plot.draw({
      x: { label: "x, the share of a digit's pixels that is ink, in %", low: 0, high: MOST_INK },
      y: { label: "density", low: -0.04 * high, high },
      series: [
        bars(
          "density of each digit",
          colours.truth,
          inks.map((ink) => [ink, model.density(ink)]),
          { size: 0.08 },
        ),
        line("your model", colours.decoder, graphOf(model.density, { low: 0, high: MOST_INK }, POINTS), {
          keyed: true,
        }),
        dots(
          "a digit",
          colours.data,
          inks.map((ink) => [ink, 0]),
          { keyed: true, dashed: true },
        ),
      ],
    });
    now.show(likelihood);
    context.value("truth", likelihood);
    context.live({ likelihood, best });
  });
  const fit = button("Best fit", () => [model.mu.set(bestMu), model.sigma.set(bestSigma)]);
  return plot.with(
    ...model.sliders,
    now.node,
    stat("is the best of any Gaussian", colours.quiet, best).node,
    buttons(fit),
  );
}
