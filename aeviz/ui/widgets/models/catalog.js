// What is known of each model before its weights are fetched, and which pages it fits.
import { readTensors } from "../data/bytes.js";
import { limits } from "../data/limits.js";
import { askBytes, askJson, forget, once, stored } from "../data/server.js";
import { kindOf } from "../kinds/kind.js";
import { columns } from "../maths/arrays.js";
import { factorReader } from "../maths/reader.js";

/**
 * @typedef {object} Recipe
 * @property {string} bottleneck
 * @property {string} network
 * @property {string} activation
 * @property {boolean} binarize
 * @property {number} latents
 * @property {number} beta
 * @property {number} seed
 * @property {number | null} beta_start
 * @property {number | null} delta
 * @property {Record<string, number>} noise
 *
 * @typedef {object} Summary as catalog.json has it
 * @property {string} name
 * @property {string} title
 * @property {string} publicName that visitors know it by
 * @property {string} label
 * @property {boolean} shipped
 * @property {string[]} can
 * @property {string[]} fits the scenes that can show it
 * @property {Recipe} recipe
 * @property {number[]} shape
 * @property {import("../kinds/kind.js").Described} kind
 * @property {{keeps: number | null, classes: number, cell: number, linear: boolean}} code
 * @property {Record<"encoder" | "decoder", import("../maths/dense.js").Layer[]> | null} layers null if the server runs it
 * @property {{name: string, credit: string, label_names: string[], factor_names: string[]}} data
 * @property {string} dataKey the same for models whose preview codes are of the same images
 * @property {boolean} sampled whether its preview codes cover only some of its test images
 * @property {string | null} source the built-in data set that it learned from
 * @property {string} noun for one of its examples
 * @property {string} caveat
 * @property {string | null} seeds the study that holds its recipe's other seeds
 * @property {Record<string, number>} measures
 * @property {string[]} warnings
 * @property {string} ladder the same for models that differ in β, ρ or k only
 * @property {number} rung its β, ρ or k
 * @property {boolean} leads whether its ladder's sliders take their order from it
 * @property {string | null} weights
 * @property {string} atlas the hash of its file of preview codes
 *
 * @typedef {{mayTrain: boolean, isHost: boolean, roomAddress: string | null, inRoom: boolean, private: string[]}} Server
 * @typedef {{models: Summary[], featured: string[], needs: Record<string, string[]>, server: Server | null}} Catalog
 * @typedef {(model: Summary) => boolean} Fits
 */

export const HOST_LINK_ADVICE = "If you are the host, open the link that aeviz printed in its terminal.";

/** @returns {Promise<Catalog>} */
export const loadCatalog = () =>
  once("catalog", async () => {
    const catalog = await askJson("catalog.json");
    Object.assign(limits, catalog.limits);
    return catalog;
  });
export const forgetCatalog = () => forget("catalog");

/** Figures per latent or per noise level. @param {Summary} model @returns {Promise<Record<string, number[]>>} */
export const loadProfiles = (model) => stored(`profiles/${encodeURIComponent(model.name)}.json`);

/** @param {Summary} model @returns {Promise<import("../maths/stage.js").Stage>} */
export const loadStage = (model) => stored(`stages/${model.source}.json`);

/** @param {string} name */
export const loadStudy = (name) => stored(`studies/${name}.json`);

/** Codes of test images, as rows and as columns, with what else is stored beside the weights. @param {Summary} model */
export const loadPreviewCodes = (model) =>
  once(model.atlas, async () => {
    const tensors = readTensors(await askBytes(`files/${model.atlas}`));
    const { codes, labels, factors, examples, pca } = tensors;
    if (examples) kindOf(model).cover(examples.values);
    return {
      reader: factorReader(tensors, model.shape),
      codes: codes?.values ?? new Float32Array(),
      latents: codes ? columns(codes.values, codes.shape[1]) : [],
      factors: factors ? columns(factors.values, factors.shape[1]) : [],
      labels: /** @type {Float32Array | undefined} */ (labels?.values),
      examples: examples?.values ?? new Float32Array(),
      pca: /** @type {Float32Array | undefined} */ (pca?.values),
    };
  });

/** @typedef {Awaited<ReturnType<typeof loadPreviewCodes>>} PreviewCodes */

/** @param {string[]} abilities @returns {Fits} */
export const can =
  (...abilities) =>
  (model) =>
    abilities.every((ability) => model.can.includes(ability));

export const isVae = can("posterior");
export const isNoisy = can("noise");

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
export function ladderOf(models, model) {
  const isRung = (/** @type {Summary} */ other) => other.ladder === model.ladder;
  return family(models, model, isRung, ({ rung }) => rung);
}

/** The models of this one's kind with other code lengths. @param {Summary[]} models @param {Summary} model */
export function sizesOf(models, model) {
  /** @param {Summary} each */
  const kind = (each) => [each.label, each.recipe.binarize, each.recipe.network].join();
  const isAlike = (/** @type {Summary} */ other) => kind(other) === kind(model);
  return family(models, model, isAlike, ({ recipe }) => recipe.latents);
}
