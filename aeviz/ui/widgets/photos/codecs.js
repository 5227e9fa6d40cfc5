// One interface for a model with a spatial code, whether the browser runs it or the server does.
import { readTensors } from "../data/bytes.js";
import { limits } from "../data/limits.js";
import { askBytes, askFloats, askJson, once } from "../data/server.js";
import { scalingOf } from "../maths/scalings.js";
import { imageOf } from "./measures.js";
import { SpatialNetwork } from "./network.js";
import { LinearPreview } from "./preview.js";

/** @typedef {import("../parts/figure.js").Image} Image */
/**
 * @typedef {object} Codec
 * @property {string} name
 * @property {number} channels of the code
 * @property {number} colours of a photo: 3, or 1
 * @property {number} cell pixels along the side of one cell
 * @property {number} side of the photos that it is given
 * @property {(photo: Image) => Promise<Image>} encode
 * @property {() => (code: Image) => Promise<Image>} decoder a new one, which is quickest for a code much like its last
 * @property {(photo: Image, place: number) => Promise<Image>} slopes the gradient of the sum of one cell's channels
 * @property {LinearPreview} [preview] if the server runs it
 */

/** @param {Summary} summary @returns {Promise<Codec>} */
async function inBrowser(summary) {
  const weights = readTensors(await askBytes(`files/${summary.weights}`));
  const encoder = new SpatialNetwork(summary, "encoder", weights);
  const [channels, { cell }, { examples }] = [summary.recipe.latents, summary.code, scalingOf(summary)];
  const [side, across] = [limits.SPATIAL_SIDE, limits.SPATIAL_SIDE / cell];
  return {
    name: summary.name,
    channels,
    colours: summary.shape[0],
    cell,
    side,
    encode: async (photo) => ({
      pixels: encoder.run(photo).output.pixels.slice(0, channels * across * across),
      shape: [channels, across, across],
    }),
    decoder() {
      const network = new SpatialNetwork(summary, "decoder", weights);
      return async (code) => {
        const { pixels, shape } = network.run(code).output;
        return { pixels: examples(pixels.slice()), shape };
      };
    },
    async slopes(photo, place) {
      const chosen = imageOf(encoder.run(photo).output.shape, (c, v, u) =>
        Number(c < channels && v * across + u === place),
      );
      return { pixels: encoder.back(chosen.pixels), shape: photo.shape };
    },
  };
}

/** @param {string} route @param {string} model */
export const routeFor = (route, model) => `api/photos/${route}?model=${encodeURIComponent(model)}`;

/** @param {string} name @returns {Promise<Codec>} */
async function onServer(name) {
  const { channels, colours, cell, side } = await askJson(routeFor("about", name));
  const [photoShape, codeShape] = [
    [colours, side, side],
    [channels, side / cell, side / cell],
  ];
  const preview = new LinearPreview(channels, colours, side);
  /** @param {string} path @param {Image} given @param {number[]} shape */
  const run = async (path, { pixels }, shape) => ({ pixels: await askFloats(path, pixels), shape });
  return {
    name,
    channels,
    colours,
    cell,
    side,
    preview,
    async encode(photo) {
      const code = await run(routeFor("encode", name), photo, codeShape);
      preview.learn(photo, code);
      return code;
    },
    decoder: () => (code) => run(routeFor("decode", name), code, photoShape),
    slopes: (photo, place) => run(`${routeFor("slopes", name)}&place=${place}`, photo, photoShape),
  };
}

/** A model of the catalog, or one named "hf:…". @param {Catalog} catalog @param {string} name */
export function loadCodec(catalog, name) {
  const summary = catalog.models.find((each) => each.name === name);
  return once(`codec ${name} ${summary?.weights ?? summary?.atlas}`, () =>
    summary?.layers ? inBrowser(summary) : onServer(name),
  );
}
