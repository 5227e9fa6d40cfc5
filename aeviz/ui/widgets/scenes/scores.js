// The two models' figures, and how much they depend on the seed.
import { loadStudy } from "../models/catalog.js";
import { modelPair } from "../models/pair.js";
import { note, select, sentence } from "../parts/controls.js";
import { across, beside, down, el, fixed, onPhone } from "../parts/dom.js";
import { savesOf } from "../parts/figure.js";
import { medianOf, SCORES, seedsChart } from "../parts/seeds.js";

/** @param {Side[]} sides @param {string[]} keys */
function scoreTable(sides, keys) {
  const headings = sides.map(({ heading, colour }) => el("th", { style: `color:${colour}` }, heading));
  const head = el("tr", {}, el("th", {}, "On show"), ...headings);
  const lines = keys.map((key) => {
    const cells = sides.map(({ summary: { measures } }) =>
      el("td", {}, key in measures ? fixed(measures[key], SCORES[key][1]) : "none"),
    );
    return el("tr", { title: SCORES[key][2] }, el("th", { scope: "row" }, SCORES[key][0]), ...cells);
  });
  const table = el("table", {}, head, ...lines);
  const csv = () => [
    ["score", ...sides.map(({ summary }) => summary.name)],
    ...keys.map((key) => [key, ...sides.map(({ summary }) => summary.measures[key] ?? "")]),
  ];
  savesOf.set(table, { title: () => "Scores", csv });
  return table;
}

/** @param {SceneContext} context */
export default async function (context) {
  const { sides, pickers, lacking } = await modelPair(context);
  const [left, right] = sides.map(({ summary }) => summary);
  const keys = Object.keys(SCORES).filter((key) => key in left.measures || key in right.measures);
  /** @type {Record<string, any>[]} */
  const runs = left.seeds && right.seeds ? (await loadStudy(right.seeds)).runs : [];
  const hasSeeds = !lacking && [left, right].every(({ name }) => runs.some(({ model }) => model === name));
  const whole = !hasSeeds || context.more("Every score");
  const offered = hasSeeds ? keys.filter((key) => key in runs[0]) : keys;
  const key = context.settings.choice("score", offered[0], offered);
  const groups = sides.map(({ summary, heading, colour }) => ({
    name: summary.name,
    title: heading,
    colour,
    seed: summary.recipe.seed,
  }));
  const spread = hasSeeds && seedsChart(runs, groups, [whole ? 42 : 53, 23.5], [27.5, 15]);
  const [meaning, told] = [el("p"), sentence()];
  await context.watch([key], () => {
    const [, digits, words] = SCORES[key.value];
    meaning.textContent = words;
    if (!spread) return;
    spread.show(key.value);
    const medians = groups.map(({ name }) => fixed(medianOf(runs, name, key.value), digits));
    told.say(`Median against median: ${medians.map((each, i) => `{${sides[i].role}|${each}}`).join(" and ")}.`);
    context.live({ score: SCORES[key.value][0], left: medians[0], right: medians[1] });
  });
  const controls = [select("Score", key, (each) => SCORES[each][0]), meaning];
  if (!spread) {
    const none = note("No other seeds are stored for this pair. “aeviz sweep” trains and scores them for any recipe.");
    const table = scoreTable(lacking ? [sides[1]] : sides, keys);
    return [lacking, beside(lacking ? 28 : 42, table), beside(lacking ? 24 : 32, ...controls, none, ...pickers)];
  }
  if (whole) return [spread.node, onPhone(1, down(33, controls[0], scoreTable(sides, keys), across(...pickers)))];
  return [spread.node, onPhone(1, beside(22, ...controls, told.node, ...pickers))];
}
