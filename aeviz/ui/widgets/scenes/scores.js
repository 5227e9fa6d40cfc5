// The two models' figures, and how much they depend on the seed.
import { loadStudy } from "../data/catalog.js";
import { correlation } from "../maths/scores.js";
import { barAxis, bars, chart } from "../parts/chart.js";
import { note, select } from "../parts/controls.js";
import { across, down, el, fixed, onPhone } from "../parts/dom.js";
import { savesOf } from "../parts/figure.js";
import { heatMap } from "../parts/heatmap.js";
import { modelPair } from "../parts/pair.js";
import { colours } from "../parts/theme.js";

/** @typedef {import("../parts/pair.js").Side} Side */

/** Name and decimals. @type {Record<string, [string, number]>} */
const SCORES = {
  mig: ["MIG", 2],
  dci_disentanglement: ["DCI disentanglement", 2],
  dci_completeness: ["DCI completeness", 2],
  dci_informativeness: ["DCI informativeness", 2],
  higgins: ["Higgins score", 2],
  code_correlation: ["Correlation of the codes", 2],
  active_units: ["Active units", 0],
  kl: ["KL, nats", 1],
  mse: ["Pixel MSE", 4],
};

/** @param {Side[]} sides @param {string[]} keys */
function scoreTable(sides, keys) {
  const head = el(
    "tr",
    {},
    el("th", {}, "On test data"),
    ...sides.map(({ summary, colour }) => el("th", { style: `color:${colour}` }, summary.label)),
  );
  const lines = keys.map((key) => {
    const cells = sides.map(({ summary: { measures } }) =>
      el("td", {}, key in measures ? fixed(measures[key], SCORES[key][1]) : "none"),
    );
    return el("tr", {}, el("th", { scope: "row" }, SCORES[key][0]), ...cells);
  });
  const table = el("table", {}, head, ...lines);
  const csv = () => [
    ["score", ...sides.map(({ summary }) => summary.name)],
    ...keys.map((key) => [key, ...sides.map(({ summary }) => summary.measures[key] ?? "")]),
  ];
  savesOf.set(table, { title: () => "Scores", csv });
  return table;
}

/** @param {import("../shell/lesson.js").Lesson} lesson @param {Side[]} sides @param {string[]} keys */
async function overSeeds(lesson, sides, keys) {
  const source = sides[1].summary.data.name;
  const pair = [`${source}-vae`, `${source}-beta`];
  if (!["threes", "sprites"].includes(source) || !sides.every(({ summary }) => pair.includes(summary.name))) {
    return [note("No scores over seeds are stored for this pair. `aeviz sweep` measures them for any recipe.")];
  }
  /** @type {{runs: Record<string, any>[]}} */
  const { runs } = await loadStudy(`${source}-seeds`);
  const key = lesson.choice("score", "mig", keys);
  const spread = chart("Every seed", [21, 23.5], [19, 15]);
  await lesson.watch([key], () =>
    spread.draw({
      x: barAxis("", 2, (i) => sides[i].summary.label),
      y: { label: SCORES[key.value][0], low: 0, high: 1.12 * Math.max(...runs.map((run) => run[key.value])) },
      series: sides.flatMap(({ summary, colour }, i) => {
        const own = runs.filter(({ model }) => model === summary.name);
        const points = own.map((run, n) => [i + 1 + 0.09 * (n - (own.length - 1) / 2), run[key.value]]);
        const shipped = points.filter((_, n) => own[n].seed === summary.recipe.seed);
        return [
          { name: summary.name, kind: "dots", colour, points },
          {
            name: "the seed shown",
            kind: "dots",
            colour: colours.ink,
            points: shipped,
            dashed: true,
            size: 9,
            keyed: i === 0,
          },
        ];
      }),
    }),
  );
  const count = runs.length / 2;
  const told = note(
    `${pair[1]} is the best of ${count} seeds and ${pair[0]} the median one, by MIG on training images.`,
  );
  return [
    spread.node,
    select(
      "Score",
      key,
      keys.map((each) => [each, SCORES[each][0]]),
    ),
    told,
  ];
}

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const { sides, pickers } = await modelPair(lesson);
  const keys = Object.keys(SCORES).filter((key) => sides.some(({ summary }) => key in summary.measures));
  const highest = Math.max(1, ...sides.flatMap(({ axes }) => axes.map(({ kl }) => kl ?? 0)));
  const details = sides.map(({ summary, axes, slots, symbols, codes, colour }) => {
    const cost = chart(`KL per latent, ${summary.label}`, [14.5, 11.3], [10.5, 9]);
    cost.draw({
      x: barAxis("", slots.length),
      y: { label: "", low: 0, high: 1.05 * highest },
      series: [
        bars(
          "KL",
          slots.map((slot) => axes[slot].kl ?? 0),
          colour,
        ),
      ],
    });
    cost.node.hidden = axes[0].kl === undefined;
    const used = slots.filter((slot) => axes[slot].active);
    const map = heatMap("Code correlation", [14.5, 11.3], [14.5, 11.3], colour);
    const [names, columns] = [used.map((slot) => symbols[slot]), used.map((slot) => codes[slot])];
    map.draw(names, names, correlation(columns, columns));
    return down(14.5, onPhone(1, cost.node), onPhone(2, map.node));
  });
  return [
    down(23, scoreTable(sides, keys), onPhone(3, across(...pickers))),
    down(21, ...(await overSeeds(lesson, sides, keys))),
    across(...details),
  ];
}
