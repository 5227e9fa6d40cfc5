// Recipes side by side, with every seed of each.
import { loadStudy } from "../models/catalog.js";
import { choice, sentence } from "../parts/controls.js";
import { beside, el, fixed } from "../parts/dom.js";
import { medianOf, SCORES, seedsChart } from "../parts/seeds.js";
import { colours } from "../parts/theme.js";

/** @param {SceneContext} context */
export default async function (context) {
  /** @type {{study: string, scores: string[], recipes: [string, string, "entangled" | "disentangled" | "prior"][]}} */
  const { study, scores, recipes } = /** @type {any} */ (context.given);
  const { runs } = await loadStudy(study);
  const key = context.settings.choice("score", scores[0], scores);
  const groups = recipes.map(([name, title, role]) => ({ name, title, colour: colours[role] }));
  const spread = seedsChart(runs, groups, [52, 23.5], [27.5, 15]);
  const [meaning, told] = [el("p"), sentence()];
  await context.watch([key], () => {
    const [, digits, words] = SCORES[key.value];
    spread.show(key.value);
    meaning.textContent = words;
    const medians = recipes.map(([name]) => fixed(medianOf(runs, name, key.value), digits));
    told.say(`Medians: ${recipes.map(([, title, role], i) => `${title} {${role}|${medians[i]}}`).join(", ")}.`);
    context.live({ score: SCORES[key.value][0], vae: medians[0], beta: medians[1], tc: medians[2] });
  });
  const which = choice("Score", key, (each) => SCORES[each][0]);
  return [spread.node, beside(23, which, meaning, told.node)];
}
