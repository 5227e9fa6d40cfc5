// How every scene of Explore starts: it picks a model, and waits for the server to have encoded its examples.
import { keepSettings, settingsOf } from "../lecture/settings.js";
import { loadModel } from "../models/model.js";
import { loadNames } from "../models/names.js";
import { modelPicker } from "../models/picker.js";
import { down, el, grouped } from "../parts/dom.js";
import { loadEncoding, onUpload, pathOf, whenComputed } from "./encoding.js";
import { reportSelection } from "./selection.js";
import { progressText } from "./viewer.js";

/** @typedef {{encoding: DatasetEncoding, model: Model, names: import("../models/names.js").Names}} Opened */

/** The settings that mean something only for one encoding. */
const OWN = "view at picked chosen filters path from to direction layout colour x y normal truth line latent".split(
  " ",
);

/** Whether the page is new to what `aeviz.show` was given. It then drops its earlier settings. @param {SceneContext} context */
export function isNewlyShown({ page, catalog: { featured, models } }) {
  const shown = models.flatMap(({ name, atlas }) => (featured.includes(name) ? atlas : [])).join();
  const settings = settingsOf(page);
  if (!featured.length || settings.shown === shown) return false;
  keepSettings(page, settings.shown ? { scene: settings.scene, shown } : { ...settings, shown });
  return Boolean(settings.shown || !settings.scene);
}

/** A static site has the examples of those models only that the page names. @param {SceneContext} context @returns {Fits} */
export const isExplorable = (context) => (model) =>
  context.fits(model) &&
  (Boolean(context.catalog.server) || (model.shipped && context.given.stored.includes(model.name)));

/** @param {SceneContext} context @param {Fits} fits @param {{key?: string, label?: string, first?: string}} options */
export function explorePicker(context, fits = isExplorable(context), options = {}) {
  isNewlyShown(context);
  const first = /** @type {string | undefined} */ (settingsOf(context.page).model); // as other pages' links name it
  const picker = modelPicker(context, fits, { key: "left", shared: true, first, ...options });
  context.showing(picker.summary());
  return picker;
}

/** A model's encoding of its examples, or of an upload. Until the server has made it, the stage shows its progress. @param {SceneContext} context @param {Summary} summary */
export async function openEncoding(context, summary, upload = "") {
  const [words, bar] = [el("p", { role: "status" }), el("progress", { "aria-label": "Progress" })];
  /** @param {import("./encoding.js").Progress} progress */
  const showProgress = (progress) => {
    words.textContent = progressText(progress);
    if (progress.fraction === null) bar.removeAttribute("value");
    else bar.value = progress.fraction;
    if (!words.isConnected)
      context.placeholder(el("div", { class: "empty" }, words, down(22, bar, ...context.pickers)));
  };
  const path = pathOf(summary, `about.json${upload && "?"}${onUpload(upload)}`);
  return loadEncoding(summary, await (await whenComputed(path, context.signal, showProgress)).json(), upload);
}

/** These models and their encodings. @param {SceneContext} context @param {Summary[]} summaries @returns {Promise<Opened[]>} */
export async function openEncodings(context, ...summaries) {
  const inTurn = async () => {
    const encodings = [];
    for (const summary of summaries) encodings.push(await openEncoding(context, summary));
    return encodings;
  };
  const [encodings, models, names] = await Promise.all([
    inTurn(),
    Promise.all(summaries.map(loadModel)),
    Promise.all(summaries.map(loadNames)),
    reportSelection(context),
  ]);
  context.signal.throwIfAborted();
  for (const { about } of encodings) context.notify(about.warning, about.images);
  // With other weights or data, the same lasso or number would stand for other examples.
  const keys = encodings.map(({ about }) => about.key).join();
  const owner = context.settings.cell("of", keys, (value) => typeof value === "string");
  if (owner.value !== keys) context.settings.forget(OWN.flatMap((key) => [key, `right ${key}`]));
  owner.set(keys);
  context.settings.keep("of");
  context.live({ count: grouped(encodings[0].count), latents: encodings[0].width });
  return encodings.map((encoding, i) => ({ encoding, model: models[i], names: names[i] }));
}
