// What is known of each model before its weights are fetched, and which pages it fits.
import { columns } from "../maths/arrays.js";
import { readTensors } from "./bytes.js";
import { askBytes, askJson, forget, once, stored } from "./server.js";

/**
 * @typedef {object} Recipe
 * @property {"gaussian" | "plain" | "sparse" | "topk"} bottleneck
 * @property {string} network
 * @property {string} activation
 * @property {string} likelihood
 * @property {number[]} hidden
 * @property {boolean} tied
 * @property {boolean} binarize
 * @property {number} latents
 * @property {number} examples
 * @property {number} beta
 * @property {number} seed
 * @property {number | null} beta_start
 * @property {number | null} delta
 * @property {number | null} rho
 * @property {number | null} k
 * @property {Record<string, number>} noise
 *
 * @typedef {object} Summary
 * @property {string} name
 * @property {string} label
 * @property {Recipe} recipe
 * @property {number[]} shape
 * @property {{name: string, credit: string, fingerprint: string | null, label_names: string[], factor_names: string[]}} data
 * @property {string} dataKey the same for models whose atlases hold the same images
 * @property {Record<string, number>} measures
 * @property {string[]} warnings
 * @property {string} ladder the same for models that differ in β, ρ or k only
 * @property {string | null} weights null if the server runs it
 * @property {string} atlas
 *
 * @typedef {{mayTrain: boolean, isHost: boolean, roomAddress: string | null, inRoom: boolean}} Server
 * @typedef {{models: Summary[], featured: string[], server: Server | null}} Catalog
 * @typedef {(model: Summary) => boolean} Fits
 */

const MOST_MAPPED_LATENTS = 128; // longer codes are not stored; see aeviz/store/atlases.py

/** @returns {Promise<Catalog>} */
export const loadCatalog = () => once("catalog", () => askJson("catalog.json"));
export const forgetCatalog = () => forget("catalog");

/** Figures per latent or per noise level. @param {Summary} model @returns {Promise<Record<string, number[]>>} */
export const loadProfiles = (model) => stored(`profiles/${encodeURIComponent(model.name)}.json`);

/** @param {Summary} model @returns {Promise<import("../maths/stage.js").Stage>} */
export const loadStage = (model) => stored(`stages/${model.data.name}.json`);

/** @param {string} name */
export const loadStudy = (name) => stored(`studies/${name}.json`);

/** Codes of test images, as rows and as columns, with what else is stored beside the weights. @param {Summary} model */
export const loadAtlas = (model) =>
  once(model.atlas, async () => {
    const { codes, labels, factors, examples, pca } = readTensors(await askBytes(`files/${model.atlas}`));
    return {
      codes: codes?.values ?? new Float32Array(),
      latents: codes ? columns(codes.values, codes.shape[1]) : [],
      factors: factors ? columns(factors.values, factors.shape[1]) : [],
      labels: /** @type {Float32Array | undefined} */ (labels?.values),
      examples: examples?.values ?? new Float32Array(),
      pca: /** @type {Float32Array | undefined} */ (pca?.values),
    };
  });

/** @typedef {Awaited<ReturnType<typeof loadAtlas>>} Atlas */

/** @type {Fits} */
export const isVae = (model) => model.recipe.bottleneck === "gaussian";
/** @type {Fits} */
export const isNoisy = (model) => Object.keys(model.recipe.noise).length > 0;
/** @type {Fits} */
export const takesDigits = (model) => /^mnist/i.test(model.data.name) && model.shape.join() === "1,28,28";
/** @type {Fits} */
export const hasStage = (model) => ["threes", "sprites"].includes(model.data.name) && model.data.credit !== "";
/** @type {Fits} */
const hasInput = (model) => takesDigits(model) || model.recipe.examples > 0;
/** @type {Fits} */
export const isMapped = (model) =>
  (isVae(model) || model.recipe.bottleneck === "plain") && model.recipe.latents <= MOST_MAPPED_LATENTS;

/** @type {Record<string, Fits>} */
export const FITS = {
  reconstruct: hasInput,
  denoise: (model) => hasInput(model) && (model.recipe.bottleneck === "plain" || isNoisy(model)),
  sparse: (model) => hasInput(model) && ["sparse", "topk"].includes(model.recipe.bottleneck),
  generate: (model) => hasInput(model) && isVae(model) && isMapped(model),
  elbo: (model) =>
    hasInput(model) && isVae(model) && model.recipe.latents === 2 && model.recipe.likelihood === "bernoulli",
  manifold: (model) => isMapped(model) && model.recipe.latents >= 2,
  traverse: isMapped,
  compare: isMapped,
};

/** What a ladder steps through. @param {Summary} model */
export const rungOf = ({ recipe }) => recipe.rho ?? recipe.k ?? recipe.beta;

/**
 * The model and one relative for each other value of `key`, in that order. Shipped relatives come first.
 * @param {Summary[]} models @param {Summary} model @param {Fits} related @param {(model: Summary) => number} key
 */
export function family(models, model, related, key) {
  const members = [model, ...models.filter((other) => other.dataKey === model.dataKey && related(other))];
  const distinct = members.filter((each, i) => members.findIndex((other) => key(other) === key(each)) === i);
  return distinct.sort((a, b) => key(a) - key(b));
}

/** The models that differ from this one in a fixed β, ρ or k only. @param {Summary[]} models @param {Summary} model */
export const ladderOf = (models, model) => family(models, model, (other) => other.ladder === model.ladder, rungOf);

/** The models of this one's kind with other code lengths. @param {Summary[]} models @param {Summary} model */
export function sizesOf(models, model) {
  /** @param {Summary} each */
  const kind = (each) => [each.label, each.recipe.binarize, isNoisy(each), each.recipe.network].join();
  return family(
    models,
    model,
    (other) => kind(other) === kind(model),
    (each) => each.recipe.latents,
  );
}
