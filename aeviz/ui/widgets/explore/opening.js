// How every scene of Explore starts: it picks a model, and waits for the server to have surveyed its images.
import { loadModel } from "../data/model.js";
import { loadNames } from "../data/names.js";
import { ask, BASE, once, Problem } from "../data/server.js";
import { button, buttons } from "../parts/controls.js";
import { down, el } from "../parts/dom.js";
import { modelPicker } from "../parts/picker.js";
import { keepSettings, settingsOf } from "../shell/settings.js";
import { awaited, loadSurvey, pathOf } from "./survey.js";
import { progressText } from "./viewer.js";

/** @typedef {import("../shell/lesson.js").Lesson} Lesson */
/** @typedef {import("../data/catalog.js").Summary} Summary */
/** @typedef {{survey: import("./survey.js").Survey, model: import("../data/model.js").Model, names: import("../data/names.js").Names}} Opened */

/** The settings that are about one model's images. */
const OWN = ["view", "at", "picked", "chosen", "path", "from", "to", "direction", "layout", "colour", "x", "y"];

/**
 * Whether the page is new to what `aeviz.show` was given. It then drops what was selected in an earlier notebook view,
 * whose storage it shares. @param {Lesson} lesson
 */
export function isNewlyShown({ page, catalog: { featured, models } }) {
  const shown = [BASE, ...models.filter(({ name }) => featured.includes(name)).map(({ atlas }) => atlas)].join();
  const settings = settingsOf(page);
  if (!featured.length || settings.shown === shown) return false;
  keepSettings(page, settings.shown ? { scene: settings.scene, shown } : { ...settings, shown });
  return Boolean(settings.shown || !settings.scene);
}

/** A static site has the images of those models only that the page names. @param {Lesson} lesson @returns {import("../data/catalog.js").Fits} */
export const isExplorable = (lesson) => (model) =>
  lesson.fits(model) && (Boolean(lesson.catalog.server) || (model.shipped && lesson.given.stored.includes(model.name)));

/** @param {Lesson} lesson @param {import("../data/catalog.js").Fits} fits @param {{key?: string, label?: string, first?: string}} options */
export function explorePicker(lesson, fits = isExplorable(lesson), options = {}) {
  isNewlyShown(lesson);
  const first = /** @type {string | undefined} */ (settingsOf(lesson.page).model); // as other pages' links name it
  const forgets = OWN.flatMap((key) => [key, `right ${key}`]);
  return modelPicker(lesson, fits, { key: "left", shared: true, first, forgets, ...options });
}

/**
 * The scene's elements; or else, until these models are ready, how far the server has come.
 * @param {Lesson} lesson @param {Summary[]} summaries @param {(...opened: Opened[]) => Promise<HTMLElement[]>} build
 */
export async function whenSurveyed(lesson, summaries, build) {
  const sheet = once("explore.css", async () => (await ask(new URL("explore.css", import.meta.url))).text());
  const models = Promise.all(summaries.map((summary) => Promise.all([loadModel(summary), loadNames(summary)])));
  models.catch(() => {}); // it is thrown below, unless something else fails first
  const [words, bar] = [el("p", { role: "status" }), el("progress", { "aria-label": "Progress" })];
  /** @type {(value: null) => void} */
  let onWait = () => {};
  const abouts = (async () => {
    const found = [];
    for (const summary of summaries) {
      const answer = await awaited(pathOf(summary, "about.json"), lesson.signal, (progress) => {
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
    lesson.attempt(() =>
      abouts.then(
        () => lesson.signal.aborted || lesson.restart(),
        (error) => {
          if (!(error instanceof Problem)) throw error;
          words.textContent = error.message;
          bar.replaceWith(buttons(button("Try again", lesson.restart)));
        },
      ),
    );
    return [el("div", { class: "empty" }, words, down(22, bar, ...lesson.pickers))];
  }
  const surveys = await Promise.all(summaries.map((summary, i) => loadSurvey(summary, ready[i])));
  const opened = (await models).map(([model, names], i) => ({ survey: surveys[i], model, names }));
  for (const { about } of surveys) lesson.notify(about.warning, about.images);
  return [el("style", {}, await sheet), ...(await build(...opened))];
}
