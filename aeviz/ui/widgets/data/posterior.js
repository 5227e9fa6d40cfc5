// The true posterior of an image under a 2-latent VAE, integrated by the server.
import { descending, range, row, sum } from "../maths/arrays.js";
import { logLikelihoodOf } from "../maths/likelihood.js";
import { routeOf } from "./model.js";
import { askFloats } from "./server.js";

/** @typedef {{z: number[], side: number, logDensity: number, mass: number}} Patch */

/** An image as the bound needs it: binary, with its encoder's q. @param {import("./model.js").Model} model @param {Float32Array} grey */
export async function observed(model, grey) {
  const x = grey.map((value) => Number(value > 0.5));
  return { x, q: await model.posterior(x), logLikelihood: logLikelihoodOf(model.aside.decoder, x) };
}

/** log p(x), and square patches of p(z | x), densest first. @param {import("./model.js").Model} model @param {Float32Array} x */
export async function truePosterior(model, x) {
  const answer = await askFloats(routeOf(model.summary, "posterior"), x);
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
