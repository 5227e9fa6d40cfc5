// The names that a user has given to a model's latents and directions; see aeviz/store/names.py.
import { Cell } from "../data/cells.js";
import { askJson, once, Problem } from "../data/server.js";
import { loadCatalog } from "./catalog.js";
import { routeOf } from "./model.js";

/** @typedef {{latents: Record<string, string>, directions: {name: string, vector: number[]}[]}} Names */

/** Counts this tab's changes of names. Whatever shows a latent's name watches it. */
export const renamed = new Cell(0);

/** @returns {Names} */
const noNames = () => ({ latents: {}, directions: [] });

/** @param {Summary} model */
const keyOf = (model) => `aeviz.names.${model.atlas}`;

/** @param {Summary} model @returns {Names | null} */
function inBrowser(model) {
  try {
    return JSON.parse(localStorage.getItem(keyOf(model)) ?? "null");
  } catch {
    return null;
  }
}

/** The server keeps them, unless there is none, it has no folder for this visitor, or there is no model's `name`. @param {Summary} model @returns {Promise<{names: Names, isKept: boolean}>} */
async function current(model) {
  const none = { names: noNames(), isKept: false };
  const { names, isKept } = model.name && (await loadCatalog()).server ? await askJson(routeOf(model, "names")) : none;
  return { names: isKept ? names : (inBrowser(model) ?? names), isKept };
}

/** The same object every time, which follows changes. Without names a page is still of use. @param {Summary} model @returns {Promise<Names>} */
export const loadNames = (model) =>
  once(`names ${model.name} ${model.atlas}`, async () => (await current(model)).names).catch(noNames);

/** Changes the newest names, which another tab may have added to, and says where they are kept. @param {Summary} model @param {(names: Names) => void} change */
export async function changeNames(model, change) {
  const { names, isKept } = await current(model);
  change(names);
  if (isKept) await askJson(routeOf(model, "names"), JSON.stringify(names));
  else {
    try {
      localStorage.setItem(keyOf(model), JSON.stringify(names));
    } catch {
      throw new Problem("This browser does not let the page keep anything, so the name was not kept.");
    }
  }
  Object.assign(await loadNames(model), names);
  renamed.set(renamed.value + 1);
  return isKept ? "with the model" : "in this browser";
}

/** An empty name forgets. @param {Summary} model @param {number} latent @param {string} name */
export const nameLatent = (model, latent, name) =>
  changeNames(model, ({ latents }) => {
    if (name) latents[latent] = name;
    else delete latents[latent];
  });
