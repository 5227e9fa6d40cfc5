// One score of every seed of some recipes, with each recipe's median.
import { median } from "../maths/arrays.js";
import { barAxis, chart, dots, line } from "./chart.js";
import { colours } from "./theme.js";

/** Name, decimals, and what it says. @type {Record<string, [string, number, string]>} */
export const SCORES = {
  factors_moved: ["Factors moved", 2, "How many true factors one slider changes in the decoded picture. 1 is best."],
  mig: ["MIG", 2, "By how much each factor's best latent leads its second best, in information. Higher is better."],
  dci_disentanglement: [
    "DCI disentanglement",
    2,
    "Whether a forest that predicts the factors uses each latent for one only.",
  ],
  dci_completeness: ["DCI completeness", 2, "Whether that forest finds each factor in one latent only."],
  dci_informativeness: ["DCI informativeness", 2, "How well that forest predicts the factors at all, as R²."],
  higgins: ["Higgins score", 2, "How often a linear classifier tells from pairs of codes which factor was held fixed."],
  code_correlation: ["Correlation of the codes", 2, "The mean |r| between two latents in use."],
  active_units: ["Active units", 0, "How many latents vary from image to image."],
  kl: ["KL, nats", 1, "What the code of one image costs."],
  mse: ["Mean squared error", 4, "How far reconstructions are off."],
};

/** @typedef {{name: string, title: string, colour: string, seed?: number}} RecipeGroup `seed` is the one on show */

/** @param {Record<string, any>[]} runs @param {string} name @param {string} key */
export const medianOf = (runs, name, key) =>
  median(Float32Array.from(runs.filter(({ model }) => model === name).map((run) => run[key])));

/** @param {Record<string, any>[]} runs @param {RecipeGroup[]} groups @param {Size} across @param {Size} tall */
export function seedsChart(runs, groups, across, tall) {
  const made = chart("Every seed", across, tall);
  const owns = groups.map(({ name }) => runs.filter(({ model }) => model === name));
  /** @param {string} key */
  const show = (key) => {
    made.draw({
      x: barAxis("", groups.length, (i) => groups[i].title),
      y: { label: SCORES[key][0], low: 0, high: 1.15 * Math.max(...owns.flat().map((run) => run[key])) },
      series: groups.flatMap(({ name, title, colour, seed }, i) => {
        const points = owns[i].map((run, n) => [i + 1 + 0.08 * (n - (owns[i].length - 1) / 2), run[key]]);
        const middle = [-0.36, 0.36].map((side) => [i + 1 + side, medianOf(runs, name, key)]);
        const shown = points.filter((_, n) => owns[i][n].seed === seed);
        return [
          line("median", colours.quiet, middle, { keyed: i === 0 }),
          dots(title, colour, points, { size: 6 }),
          dots("the seed on show", colours.ink, shown, { dashed: true, size: 11, keyed: i === 0 && shown.length > 0 }),
        ];
      }),
      table: [["model", "seed", key], ...owns.flat().map((run) => [run.model, run.seed, run[key]])],
    });
  };
  return { node: made.node, show };
}
