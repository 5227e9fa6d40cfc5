// From a budget to a price: each line's objective, for models that were trained on the same images.
import { descending, extent } from "../maths/arrays.js";
import { area, chart, dots, line } from "../parts/chart.js";
import { slider } from "../parts/controls.js";
import { div, fixed, symbolOf } from "../parts/dom.js";
import { colours } from "../parts/theme.js";
import derivation from "./derivation.js";

/** @typedef {{kl: number, fit: number}} Trained its two terms on the test set, in nats */

const NAMES = ["E log p(x | z)", "F", "F without βδ", "L"];

/** @param {SceneContext} context */
export default (context) =>
  derivation(context, async (step, say) => {
    /** @type {Trained[]} */
    const models = context.given.trained;
    const widest = Math.ceil(Math.max(...models.map(({ kl }) => kl)));
    const format = (/** @type {number} */ value) => fixed(value, 1);
    const delta = context.settings.number("delta", 8, { min: 0.5, max: widest, step: 0.1, format });
    const beta = context.settings.number("beta", 7, { min: 0, max: 25, step: 0.5, format });
    const view = chart(`${models.length} trained models of the threes`, [27, 23.5], [24.3, 15]);
    const price = slider("Price β", beta);
    await context.watch([step, delta, beta], () => {
      const [at, budget, rate] = [step.value, delta.value, beta.value];
      /** @type {((model: Trained) => number)[]} */
      const objectives = [
        ({ fit }) => fit,
        ({ fit, kl }) => fit - rate * (kl - budget),
        ({ fit, kl }) => fit - rate * kl,
        ({ fit, kl }) => rate * kl - fit,
      ];
      const [now, before] = [at, at === 3 ? at : Math.max(0, at - 1)].map((i) =>
        models.map((each) => [each.kl, objectives[i](each)]),
      );
      const merits = models.map((each) => (at ? objectives[1](each) : each.kl < budget ? each.fit : -Infinity));
      const best = now[descending(merits)[0]];
      const [least, most] = extent([...now, ...before].map(([, value]) => value));
      const [low, high] = [least - 0.08 * (most - least), most + 0.12 * (most - least)];
      const isMoved = at === 1 || at === 2;
      view.draw({
        x: { label: "KL, in nats", low: -0.4, high: widest },
        y: { label: "nats", low, high },
        series: [
          area(
            "within the budget",
            colours.prior,
            at
              ? []
              : [
                  [-0.4, low],
                  [budget, low],
                ],
            { keyed: !at },
          ),
          line(NAMES[at - 1] ?? "", colours.quiet, isMoved ? before : [], { keyed: isMoved, dashed: true }),
          line(NAMES[at], at ? colours.loss : colours.decoder, now, { keyed: true }),
          dots("a model", at ? colours.loss : colours.decoder, now),
          dots("the best", colours.prior, [best], { keyed: true, dashed: true, size: 11 }),
        ],
        rules: at < 2 ? [{ x: budget, label: "δ", colour: colours.prior }] : [],
      });
      const [kl, score] = best.map(format);
      const sentences = [
        `The best model within {prior|δ = ${format(budget)}} spends ${kl} nats, and scores {decoder|${score}}.`,
        `Each nat over δ costs {prior|β = ${format(rate)}}, and each one under it earns that. The best spends ${kl}.`,
        `Every model falls by {prior|βδ = ${format(rate * budget)}}, so the best still spends ${kl}. δ plays no part now.`,
        `At {prior|β = ${format(rate)}} the lowest loss is {loss|${score}}, with a code of ${kl} nats. Raise β.`,
      ];
      say(sentences[at]);
      price.classList.toggle("idle", at === 0);
      context.live({ delta: format(budget), beta: format(rate), kl });
    });
    return [view.node, symbolOf("prior", div("paired", slider("Budget δ", delta), price))];
  });
