// Maximum likelihood, on twelve images of one pixel and a decoder with one weight.
import { descending, extent, linspace, sum } from "../maths/arrays.js";
import { evidence, logJoint, trainingImages } from "../maths/one-pixel.js";
import { area, chart, dots, graphOf, line } from "../parts/chart.js";
import { slider } from "../parts/controls.js";
import { fixed, symbolOf } from "../parts/dom.js";
import { between, colours } from "../parts/theme.js";
import derivation, { HALF_PICTURE } from "./derivation.js";

const IMAGES = trainingImages(12, 4);
const THETA = { min: 1, max: 7, step: 0.1, format: (/** @type {number} */ value) => fixed(value, 1) };
const BRIGHTNESS = { label: "x, the pixel's brightness", low: -0.3, high: 1.3 };
const CODE = { label: "z, the code", low: -3, high: 3 };
const CODE_STEP = 0.4; // between the codes whose shares of p(x) are drawn

/** @param {number} theta */
const logLikelihoodOfAll = (theta) => sum(IMAGES.map((x) => Math.log(evidence(theta, x))));

/** @param {SceneContext} context */
export default (context) =>
  derivation(context, async (step, say) => {
    const theta = context.settings.number("theta", 1.5, THETA);
    const [model, score] = [chart("Twelve images of one pixel", ...HALF_PICTURE), chart("", ...HALF_PICTURE)];
    const sums = linspace(THETA.min, THETA.max, 61).map((each) => [each, logLikelihoodOfAll(each)]);
    const [best, top] = sums[descending(sums.map(([, value]) => value))[0]];
    const example = [...IMAGES].sort((a, b) => b - a)[3];

    /** The product, or the sum of the logarithms, for every θ. @param {boolean} isSum @param {number} total */
    const drawScores = (isSum, total) => {
      const [name, shown] = isSum ? ["sum of the logs", Number] : ["product", Math.exp];
      const points = sums.map(([each, value]) => [each, shown(value)]);
      const [low, high] = extent(points.map(([, value]) => value));
      score.rename(`The ${name}, for every θ`);
      score.draw({
        x: { label: "θ, the decoder's one weight", low: THETA.min, high: THETA.max },
        y: { label: "", low, high: high + 0.25 * (high - low) },
        series: [
          line(name, colours.truth, points),
          dots("now", colours.decoder, [[theta.value, shown(total)]], { size: 7 }),
        ],
        rules: [{ x: best, label: `θ* = ${fixed(best, 1)}`, colour: colours.decoder }],
      });
      say(
        `At {decoder|θ = ${fixed(theta.value, 1)}} the ${name} is {truth|${fixed(shown(total), 3)}}. It peaks at ${fixed(shown(top), 3)}${isSum ? ", at the same θ*" : ""}.`,
      );
    };
    const drawIntegral = () => {
      const joint = graphOf((z) => Math.exp(logJoint(theta.value, example)(z)), CODE);
      score.rename(`Every code's share of x = ${fixed(example)}`);
      score.draw({
        x: CODE,
        y: { label: "", low: 0, high: 1.3 },
        series: [area("p(x | z) p(z)", colours.truth, joint, { keyed: true })],
      });
      say(
        `For the marked image, the area over all {code|codes} is {truth|p(x) = ${fixed(evidence(theta.value, example))}}.`,
      );
    };
    await context.watch([step, theta], () => {
      const [isSum, isIntegral] = [step.value === 1, step.value === 2];
      const height = (/** @type {number} */ x) => (isSum ? Math.log : Number)(evidence(theta.value, x));
      const tops = (isIntegral ? [example] : IMAGES).map((x) => [x, height(x)]);
      const shares = isIntegral
        ? linspace(-2.4, 2.4, 4.8 / CODE_STEP + 1).map((z) =>
            graphOf((x) => CODE_STEP * Math.exp(logJoint(theta.value, x)(z)), BRIGHTNESS),
          )
        : [];
      model.draw({
        x: BRIGHTNESS,
        y: isSum ? { label: "", low: -2.5, high: 0.8 } : { label: "", low: 0, high: 1.7 },
        series: [
          ...shares.map((points, i) =>
            line("one code's share", between(colours.card, colours.code, 0.6), points, { keyed: i === 0, thin: true }),
          ),
          ...tops.map(([x, y]) =>
            line(
              "",
              colours.data,
              [
                [x, 0],
                [x, y],
              ],
              { thin: true },
            ),
          ),
          line(isSum ? "log p(x)" : "p(x)", colours.truth, graphOf(height, BRIGHTNESS), { keyed: true }),
          dots("an image", colours.data, tops, { keyed: true, size: 3.5 }),
        ],
      });
      const total = logLikelihoodOfAll(theta.value);
      if (isIntegral) drawIntegral();
      else drawScores(isSum, total);
      context.live({
        theta: fixed(theta.value, 1),
        best: fixed(best, 1),
        product: fixed(Math.exp(total), 3),
        sum: fixed(total),
      });
    });
    return [model.node, score.node, symbolOf("decoder", slider("The decoder's weight θ", theta))];
  });
