// The true posterior of an image under a 2-latent VAE, integrated by the server unless there is none or it is busy.
import { askFloats, once, Problem, send } from "../data/server.js";
import { descending, range, row, sum } from "../maths/arrays.js";
import { integrated } from "../maths/integral.js";
import { logLikelihoodOf } from "../maths/likelihood.js";
import { loadCatalog } from "./catalog.js";
import { routeOf } from "./model.js";

/** @typedef {{z: number[], side: number, logDensity: number, mass: number}} Patch */

/** An image as the bound needs it: binary, with its encoder's q. @param {Model} model @param {Float32Array} grey */
export async function observed(model, grey) {
  const x = grey.map((value) => Number(value > 0.5));
  return { x, q: await model.posterior(x), logLikelihood: logLikelihoodOf(model.background.decoder, x) };
}

/** A decoder that keeps its answer for the first cells, which are the same for every image. @param {Model} model */
function keepingFirst({ summary, background }) {
  let calls = 0;
  return (/** @type {Float32Array} */ z) =>
    calls++ ? background.decoder(z) : once(`first cells ${summary.weights}`, () => background.decoder(z));
}

/** Nothing if this browser would be quicker. @param {Model} model @param {Float32Array} x */
async function fromServer({ summary, layers }, x) {
  if (!layers) return askFloats(routeOf(summary, "posterior"), x);
  if (!(await loadCatalog()).server) return;
  const response = await send(routeOf(summary, "posterior?soon"), x.slice());
  if (response.ok) return new Float32Array(await response.arrayBuffer());
}

/** log p(x), and square patches of p(z | x), densest first. @param {Model} model @param {Float32Array} x */
export async function truePosterior(model, x) {
  const answer = (await fromServer(model, x)) ?? (await integrated(logLikelihoodOf(keepingFirst(model), x)));
  if (!answer) throw new Problem("This posterior is too sharp or too rough to integrate in a browser.");
  const all = range((answer.length - 1) / 4).map((i) => {
    const [first, second, side, logDensity] = row(answer.subarray(1), i, 4);
    return { z: [first, second], side, logDensity, mass: Math.exp(logDensity) * side * side };
  });
  const order = descending(all.map(({ logDensity }) => logDensity));
  return { evidence: answer[0], patches: order.map((i) => all[i]).filter(({ mass }) => mass > 1e-9) };
}

/** The patches in a square about a point. @param {Patch[]} patches @param {number[]} centre @param {number} reach */
export const patchesNear = (patches, centre, reach) =>
  patches.filter(({ z }) => z.every((value, j) => Math.abs(value - centre[j]) < reach));

/** @param {Patch[]} patches */
export const massOf = (patches) => sum(patches.map(({ mass }) => mass));

/** Half the side of a square about `centre` that shows q and the peak beside it. @param {Patch[]} patches @param {number[]} centre @param {number[]} sigma */
export function reachAround(patches, centre, sigma) {
  const widest = Math.max(...sigma);
  const near = patchesNear(patches, centre, 12 * widest);
  const bright = near.filter(({ logDensity }) => logDensity > near[0].logDensity - 4);
  return Math.max(4.5 * widest, ...bright.flatMap(({ z }) => z.map((value, j) => 1.15 * Math.abs(value - centre[j]))));
}
