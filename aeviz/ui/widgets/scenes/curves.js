// The lower bound during training, for AEVB and for wake-sleep.
import { extent } from "../maths/arrays.js";
import { loadStudy } from "../models/catalog.js";
import { chart, dots, line } from "../parts/chart.js";
import { choice, integers, sentence, slider, stat, stepper } from "../parts/controls.js";
import { across, beside, down, fixed, grouped, onPhone, symbolOf } from "../parts/dom.js";
import { between, colours } from "../parts/theme.js";

/** @typedef {{images_seen: number, train: number, test: number, active: number}} Moment */

/** @type {Record<string, string>} */
const METHODS = { aevb: "AEVB", "wake-sleep": "Wake-sleep" };

/** @param {SceneContext} context */
export default async function (context) {
  const source = context.settings.choice("data", "mnist", ["mnist", "frey"]);
  source.listen(context.restart);
  /** @type {{runs: {latents: number, method: string, moments: Moment[]}[]}} */
  const { runs } = await loadStudy(`${source.value}-curves`);
  const sizes = [...new Set(runs.map(({ latents }) => latents))];
  const latents = context.settings.choice("latents", 20, sizes);
  const seen = runs[0].moments.map(({ images_seen }) => images_seen);
  const scale = integers(0, seen.length - 1, (i) => grouped(seen[i]));
  const moment = context.settings.number("seen", scale.max, scale);

  const inks = [colours.loss, between(colours.quiet, colours.card, 0.4)];
  const more = context.more("Active units");
  const bounds = chart("The lower bound, in nats per image", [more ? 50 : 54, 23.5], [27.5, 14]);
  const active = chart("Active units", [24.5, 23.5], [9, 11]);
  const scores = Object.values(METHODS).map((name, i) => stat(`${name}, test`, i ? colours.quiet : colours.loss));
  const told = sentence();
  const [low, high] = extent(runs.flatMap(({ moments }) => moments.flatMap(({ train, test }) => [train, test])));
  const x = { label: "training images seen", low: seen[0], high: seen[scale.max], log: true };
  await context.watch([latents, moment], () => {
    const pair = runs.filter((run) => run.latents === latents.value);
    /** @param {Moment[]} moments @param {keyof Moment} key */
    const upToNow = (moments, key) => moments.slice(0, moment.value + 1).map((each) => [each.images_seen, each[key]]);
    const series = pair.flatMap(({ method, moments }, i) => [
      line(`${METHODS[method]}, test`, inks[i], upToNow(moments, "test"), { keyed: true }),
      line(`${METHODS[method]}, train`, inks[i], upToNow(moments, "train"), { keyed: true, dashed: true }),
      dots(`${METHODS[method]}, now`, inks[i], upToNow(moments, "test").slice(-1), { dashed: i === 1 }),
    ]);
    bounds.draw({ x, y: { label: "ELBO", low: low - 0.03 * (high - low), high: high + 0.03 * (high - low) }, series });
    const counts = pair.map(({ method, moments }, i) =>
      line(METHODS[method], inks[i], upToNow(moments, "active"), { keyed: true, dashed: i === 1 }),
    );
    if (more) active.draw({ x, y: { label: "", low: 0, high: 1.05 * latents.value }, series: counts });
    for (const [i, { moments }] of pair.entries()) scores[i].show(fixed(moments[moment.value].test, 1));
    const used = pair.map(({ moments }) => moments[moment.value].active);
    told.say(`Of ${latents.value} latents AEVB uses {code|${used[0]}}, and wake-sleep ${used[1]}.`);
    const [aevb, wakeSleep] = pair.map(({ moments }) => fixed(moments[moment.value].test, 1));
    context.live({ aevb, wakeSleep, used: used[0], latents: latents.value });
    context.value("loss", aevb);
  });
  const data = onPhone(1, choice("Data", source, ["MNIST", "Frey faces"]));
  const controls = [data, stepper("Latents", latents, String), slider("Images seen", moment)];
  const results = [across(...scores.map(({ node }) => node)), more ? onPhone(1, active.node) : told.node];
  return [symbolOf("loss", bounds.node), (more ? down : beside)(more ? 24.5 : 21, ...controls, ...results)];
}
