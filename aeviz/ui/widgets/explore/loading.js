// How every scene of Explore starts: it picks a model, and waits for the server to have encoded its images.

import { ask, BASE, once, Problem } from "../data/server.js";
import { keepSettings, settingsOf } from "../lecture/settings.js";
import { loadModel } from "../models/model.js";
import { loadNames } from "../models/names.js";
import { modelPicker } from "../models/picker.js";
import { button, buttons } from "../parts/controls.js";
import { down, el } from "../parts/dom.js";
import { awaited, loadEncoding, pathOf } from "./encoding.js";
import { progressText } from "./viewer.js";

/** @typedef {import("../lecture/context.js").SceneContext} SceneContext */
/** @typedef {import("../models/catalog.js").Summary} Summary */
/** @typedef {{encoding: import("./encoding.js").DatasetEncoding, model: import("../models/model.js").Model, names: import("../models/names.js").Names}} Opened */

/** The settings that are about one model's images. */
const OWN = ["view", "at", "picked", "chosen", "path", "from", "to", "direction", "layout", "colour", "x", "y"];

/**
 * Whether the page is new to what `aeviz.show` was given. It then drops what was selected in an earlier notebook view,
 * whose storage it shares. @param {SceneContext} context
 */
export function isNewlyShown({ page, catalog: { featured, models } }) {
  const shown = [BASE, ...models.filter(({ name }) => featured.includes(name)).map(({ atlas }) => atlas)].join();
  const settings = settingsOf(page);
  if (!featured.length || settings.shown === shown) return false;
  keepSettings(page, settings.shown ? { scene: settings.scene, shown } : { ...settings, shown });
  return Boolean(settings.shown || !settings.scene);
}

/** A static site has the images of those models only that the page names. @param {SceneContext} context @returns {import("../models/catalog.js").Fits} */
export const isExplorable = (context) => (model) =>
  context.fits(model) &&
  (Boolean(context.catalog.server) || (model.shipped && context.given.stored.includes(model.name)));

/** @param {SceneContext} context @param {import("../models/catalog.js").Fits} fits @param {{key?: string, label?: string, first?: string}} options */
export function explorePicker(context, fits = isExplorable(context), options = {}) {
  isNewlyShown(context);
  const first = /** @type {string | undefined} */ (settingsOf(context.page).model); // as other pages' links name it
  const forgets = OWN.flatMap((key) => [key, `right ${key}`]);
  return modelPicker(context, fits, { key: "left", shared: true, first, forgets, ...options });
}

/**
 * The scene's elements; or else, until these models are ready, how far the server has come.
 * @param {SceneContext} context @param {Summary[]} summaries @param {(...opened: Opened[]) => Promise<HTMLElement[]>} build
 */
export async function whenEncoded(context, summaries, build) {
  const sheet = once("explore.css", async () => (await ask(new URL("explore.css", import.meta.url))).text());
  const models = Promise.all(summaries.map((summary) => Promise.all([loadModel(summary), loadNames(summary)])));
  models.catch(() => {}); // it is thrown below, unless something else fails first
  const [words, bar] = [el("p", { role: "status" }), el("progress", { "aria-label": "Progress" })];
  /** @type {(value: null) => void} */
  let onWait = () => {};
  const abouts = (async () => {
    const found = [];
    for (const summary of summaries) {
      const answer = await awaited(pathOf(summary, "about.json"), context.signal, (progress) => {
        words.textContent = progressText(progress);
        if (progress.share === null) bar.removeAttribute("value");
        else bar.value = progress.share;
        onWait(null);
      });
      found.push(await answer.json());
    }
    return found;
  })();
  const ready = await Promise.race([abouts, new Promise((resolve) => (onWait = resolve))]);
  if (!ready) {
    context.attempt(() =>
      abouts.then(
        () => context.signal.aborted || context.restart(),
        (error) => {
          if (!(error instanceof Problem)) throw error;
          words.textContent = error.message;
          bar.replaceWith(buttons(button("Try again", context.restart)));
        },
      ),
    );
    return [el("div", { class: "empty" }, words, down(22, bar, ...context.pickers))];
  }
  const encodings = await Promise.all(summaries.map((summary, i) => loadEncoding(summary, ready[i])));
  const opened = (await models).map(([model, names], i) => ({ encoding: encodings[i], model, names }));
  for (const { about } of encodings) context.notify(about.warning, about.images);
  return [el("style", {}, await sheet), ...(await build(...opened))];
}
