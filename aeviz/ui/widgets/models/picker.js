// Choosing a model: from a short list, or by stepping along its family.
import { Problem } from "../data/server.js";
import { range } from "../maths/arrays.js";
import { choice, field, stepper } from "../parts/controls.js";
import { el } from "../parts/dom.js";
import { can, loadPreviewCodes } from "./catalog.js";
import { misfitNotice } from "./misfits.js";

/** The stored test codes, as `aeviz codes` writes them. @param {Summary} model */
async function storedCodes(model) {
  const { latents, labels, factors } = await loadPreviewCodes(model);
  return [
    [...latents.map((_, j) => `z${j + 1}`), ...(labels ? ["label"] : []), ...model.data.factor_names],
    ...range(latents[0].length).map((i) => [
      ...latents.map((column) => column[i]),
      ...(labels ? [model.data.label_names[labels[i]] ?? (labels[i] < 0 ? "" : labels[i])] : []),
      ...factors.map((column) => column[i]),
    ]),
  ];
}

/**
 * It lists the shipped models that the page names and the user's own, and a link may open any other that fits. It
 * starts on what `aeviz.show` was given, else on the first. Any change but a step along the family rebuilds the scene.
 * @param {SceneContext} context @param {Fits} fits
 * @param {object} [options] `first` overrides where it starts, and `forgets` are settings that belong to one model
 * @param {string} [options.key] @param {string} [options.label] @param {string[]} [options.listed]
 * @param {string} [options.first] @param {string[]} [options.forgets] @param {boolean} [options.shared] with the page's other scenes
 */
export function modelPicker(context, fits, options = {}) {
  const { key = "model", label = "Model", listed = context.given.models ?? [], forgets = [], shared } = options;
  const models = context.catalog.models.filter(fits);
  const names = models.map(({ name }) => name);
  if (!names.length) throw new Problem("None of the models here fits this scene.");
  /** A user's older model of the same name keeps it. @param {string} name */
  const asShipped = (name) => (names.includes(`${name} (shipped)`) ? `${name} (shipped)` : name);
  /** @type {string[]} */
  const offered = [...listed.map(asShipped), ...models.filter(({ shipped }) => !shipped).map(({ name }) => name)];
  const starts = [...(options.first ? [options.first] : context.catalog.featured), ...offered, ...names];
  const isFitting = (/** @type {string} */ name) => names.includes(name);
  const cell = context.settings.cell(key, starts.filter(isFitting)[0], isFitting, shared);
  /** @param {string} name */
  const named = (name) => models[names.indexOf(name)];
  const summary = () => named(cell.value);

  const list = el("select", { "aria-label": label });
  const node = field(label, list);
  /** @type {Summary[]} */
  let family = [];
  const show = () => {
    const inPlace = offered.map((name) => (family.includes(named(name)) ? cell.value : name));
    const shown = [...new Set([...inPlace, cell.value])].filter(isFitting);
    list.replaceChildren(...shown.map((name) => el("option", { value: name }, named(name).title)));
    list.value = cell.value;
    node.hidden = shown.length < 2;
    if (key === "model" || key === "right") {
      context.showing(summary());
      context.notify(misfitNotice(context, key, models, summary()), "misfit");
    }
    context.notify(summary().warnings.map((warning) => `${cell.value}: ${warning}`)[0] ?? "", `warning of ${key}`);
  };
  list.addEventListener("change", () => cell.set(list.value));
  cell.listen(() => {
    show();
    if (family.includes(summary())) return;
    context.settings.forget(forgets);
    context.restart();
  });
  show();
  context.pickers.push(node);
  if (can("map")(summary())) {
    const isSample = () => !summary().shipped && summary().sampled;
    context.files.push({
      title: () => `${isSample() ? "A sample of the test" : "Test"} codes of ${cell.value}`,
      csv: () => storedCodes(summary()),
    });
  }
  return {
    node,
    cell,
    models,
    summary,
    /** Chips, or for many a slider. @param {string} title @param {Summary[]} members @param {(model: Summary) => number} value */
    steps(title, members, value = ({ rung }) => rung) {
      family = members;
      const [stops, control] = [members.map(({ name }) => name), members.length > 4 ? stepper : choice];
      const steps = control(title, cell, members.map(value).map(String), stops);
      return Object.assign(steps, { hidden: stops.length < 2 });
    },
  };
}
