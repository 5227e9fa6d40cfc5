// Why a scene shows another model than the one that was asked for.
import { settingsOf } from "../lecture/settings.js";

/** What is wrong with a model that lacks each need; see `Ability` in aeviz/ui/lecture/slides.py. @type {Record<string, string>} */
const LACKS = {
  image: "this scene is for pictures, and its data are not",
  run: "it cannot be run here",
  input: "it has no stored examples to start from",
  digits: "it does not take the pad's digits",
  draw: "its data cannot be drawn from known causes",
  slide: "its code cannot be moved a number at a time",
  map: "its code is too long, or of the wrong shape, for sliders and a map",
  posterior: "it is no VAE",
  sample: "it does not decode draws from a prior",
  evidence: "it gives no probability for binary pixels",
  denoise: "it is no plain or denoising autoencoder",
  noise: "it was not trained on noise",
  fire: "it is not sparse",
  penalty: "it has no penalty on how often its units fire",
  top: "it is not k-sparse",
  classify: "it was not trained with classes",
};

/** @param {Summary} model @param {string[]} needs of the scene @param {Summary[]} fitting */
function reasonFor(model, needs, fitting) {
  if (model.can.includes("spatial")) return "its code is a small picture, which the page Photos opens up";
  const has = [...model.can, model.kind.name];
  const lacked = ["run", ...needs].find((need) => !has.includes(need));
  if (lacked) return LACKS[lacked];
  const lengths = [...new Set(fitting.map(({ recipe }) => recipe.latents))];
  const { latents } = model.recipe;
  if (lengths.length === 1 && lengths[0] !== latents)
    return `it has ${latents} latents, and this scene needs ${lengths[0]}`;
  return model.code.classes
    ? "its decoder needs a class as well as a code"
    : "this scene is made for another kind of model";
}

/**
 * A notice, if a link, another page or `aeviz.show` asked for a model that does not fit. Otherwise "".
 * @param {SceneContext} context @param {string} key the setting that names the model @param {Summary[]} fitting @param {Summary} shown
 */
export function misfitNotice({ catalog, page, scene }, key, fitting, shown) {
  const settings = settingsOf(page);
  const named = settings[`${scene}.${key}`] ?? settings[key];
  const asked = catalog.models.filter(({ name }) => (named ? name === named : catalog.featured.includes(name)));
  if (!asked.length || asked.some((model) => fitting.includes(model))) return "";
  const reason = reasonFor(asked[0], catalog.needs[scene] ?? [], fitting);
  return `“${asked[0].name}” cannot be shown here: ${reason}. You see “${shown.title}” instead.`;
}
