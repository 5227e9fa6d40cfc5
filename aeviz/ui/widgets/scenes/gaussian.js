// A Gaussian's density over a histogram of its samples.
import { histogram } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { bars, graphOf, line } from "../parts/chart.js";
import { buttons, stat } from "../parts/controls.js";
import { fixed, percent } from "../parts/dom.js";
import { between, colours } from "../parts/theme.js";
import { bell, largeChart, POINTS } from "../primer/bell.js";

const [REACH, SAMPLES, BINS] = [4, 2000, 80];
const Z = { label: "z", low: -REACH, high: REACH };
const BIN = (2 * REACH) / BINS;

/** @param {SceneContext} context */
export default async function (context) {
  const { mu, sigma, sliders, density } = bell(context, "encoder", [0, -2, 2], [0.7, 0.25, 2]);
  const seed = context.seed("Sample again");
  const plot = largeChart("The density, and 2,000 samples");
  const [peak, near] = [
    stat("is the height of the peak", colours.encoder),
    stat("of the samples lie within one σ of μ", colours.code),
  ];
  await context.watch([mu, sigma, seed.cell], () => {
    const samples = new Random(seed.cell.value).normals(SAMPLES).map((noise) => mu.value + sigma.value * noise);
    const isNear = (/** @type {number} */ z) => Math.abs(z - mu.value) <= sigma.value;
    const heights = histogram(samples, -REACH, REACH, BINS).map(([z, fraction]) => [z, fraction / BIN]);
    const [size, shade] = [0.9 * BIN, between(colours.card, colours.code, 0.7)];
    const numbers = { peak: fixed(density(mu.value)), inside: percent(samples.filter(isNear).length / SAMPLES) };
    plot.draw({
      x: Z,
      y: { label: "density", low: 0, high: Math.max(1.1, 1.15 * density(mu.value)) },
      series: [
        bars(
          "samples within one σ",
          shade,
          heights.filter(([z]) => isNear(z)),
          { size },
        ),
        bars(
          "other samples",
          colours.code,
          heights.filter(([z]) => !isNear(z)),
          { size, dashed: true },
        ),
        line("density", colours.encoder, graphOf(density, Z, POINTS)),
      ],
      rules: [{ x: mu.value, label: "μ", colour: colours.encoder }],
    });
    peak.show(numbers.peak);
    near.show(numbers.inside);
    context.live(numbers);
  });
  return plot.with(...sliders, peak.node, near.node, buttons(seed.node));
}
