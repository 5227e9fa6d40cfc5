// The surprise −log p of a model that bets on one pixel.
import { dots, graphOf, line } from "../parts/chart.js";
import { choice, slider, stat } from "../parts/controls.js";
import { fixed, symbolOf } from "../parts/dom.js";
import { colours } from "../parts/theme.js";
import { largeChart, POINTS } from "../primer/bell.js";

const OUTCOMES = ["if it is blank: −log (1 − p)", "if it is ink: −log p"];

/** @param {SceneContext} context */
export default async function (context) {
  const p = context.settings.number("p", 0.8, { min: 0.01, max: 0.99 });
  const pixel = context.settings.choice("pixel", 1, [1, 0]);
  const plot = largeChart("What the bet costs");
  const [nats, bits] = [stat("nats of surprise", colours.loss), stat("bits, which is the same", colours.quiet)];
  /** @param {number} ofInk @param {number} x */
  const givenTo = (ofInk, x) => (x ? ofInk : 1 - ofInk);
  await context.watch([p, pixel], () => {
    const given = givenTo(p.value, pixel.value);
    const surprise = -Math.log(given);
    const curves = OUTCOMES.map((name, x) => {
      const points = graphOf((ofInk) => -Math.log(givenTo(ofInk, x)), { low: 0.005, high: 0.995 }, POINTS);
      return line(name, x === pixel.value ? colours.loss : colours.quiet, points, {
        keyed: true,
        dashed: x !== pixel.value,
      });
    });
    const bet = [p.value, surprise];
    plot.draw({
      x: { label: "p, the probability that the model gave to ink", low: 0, high: 1 },
      y: { label: "surprise, in nats", low: 0, high: 5 },
      series: [
        ...curves.reverse(),
        line("its height", colours.decoder, [[p.value, 0], bet]),
        dots("this bet", colours.decoder, [bet], { size: 8 }),
      ],
      rules: [{ y: Math.LN2, label: "a coin toss", colour: colours.quiet, start: Boolean(pixel.value) }],
    });
    nats.show(fixed(surprise));
    bits.show(fixed(surprise / Math.LN2));
    context.value("decoder", fixed(given));
    context.value("loss", fixed(surprise));
    context.live({ given: fixed(given), nats: fixed(surprise) });
  });
  const outcome = choice("The pixel turns out to be", pixel, ["Ink", "Blank"]);
  return plot.with(
    symbolOf("decoder", slider("Probability of ink", p)),
    symbolOf("data", outcome),
    nats.node,
    bits.node,
  );
}
