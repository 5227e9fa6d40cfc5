// Choosing a model: from a list of those that fit, or by stepping along its family.
import { isMapped, loadAtlas, rungOf } from "../data/catalog.js";
import { Problem } from "../data/server.js";
import { range } from "../maths/arrays.js";
import { select, stepper } from "./controls.js";
import { savesOf } from "./figure.js";
import { codeTable } from "./scatter.js";

/** @typedef {import("../data/catalog.js").Summary} Summary */

/** @param {Summary} model */
async function storedCodes(model) {
  const { codes, labels } = await loadAtlas(model);
  return codeTable(
    codes,
    labels,
    model.data.label_names,
    range(model.recipe.latents).map((j) => `z${j + 1}`),
  );
}

/**
 * It starts on the model that `aeviz.show` was given, else on `usual`, else on the first that fits.
 * A pick from the list rebuilds the scene; a step only changes the cell.
 * @param {import("../shell/lesson.js").Lesson} lesson @param {import("../data/catalog.js").Fits} fits @param {string} usual
 * @param {{key?: string, label?: string}} [options]
 */
export function modelPicker(lesson, fits, usual, { key = "model", label = "Model" } = {}) {
  const models = lesson.catalog.models.filter(fits);
  const names = models.map(({ name }) => name);
  if (!names.length) throw new Problem("None of the models here fits this scene.");
  const cell = lesson.choice(
    key,
    [...(key === "left" ? [] : lesson.catalog.featured), usual].find((name) => names.includes(name)) ?? names[0],
    names,
  );
  const summary = () => models[names.indexOf(cell.value)];
  const node = select(
    label,
    cell,
    names.map((name) => [name, name]),
    lesson.restart,
  );
  if (isMapped(summary()))
    savesOf.set(node, { title: () => `Test codes of ${cell.value}`, csv: () => storedCodes(summary()) });
  for (const warning of summary().warnings) lesson.notify(`${cell.value}: ${warning}`);
  return {
    node,
    cell,
    models,
    summary,
    /** @param {string} title @param {Summary[]} members @param {(model: Summary) => number} value */
    steps: (title, members, value = rungOf) =>
      stepper(
        title,
        cell,
        members.map((each) => [each.name, String(value(each))]),
      ),
  };
}
