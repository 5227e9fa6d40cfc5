// The smallest model with a code: z ~ N(0, 1), and an image of one pixel, x ~ N(sigmoid(θ z), 0.12²).
// Its integrals over z have no closed form, but a grid gives them to many digits.
import { linspace, sum } from "./arrays.js";
import { logNormal, Random } from "./gaussian.js";

/** @typedef {(z: number) => number} Curve */

export const TRUE_THETA = 3;
const PIXEL_NOISE = 0.12;
const [REACH, STEP] = [7, 0.025];
const GRID = linspace(-REACH, REACH, (2 * REACH) / STEP + 1);

/** ∫ f(z) dz. @param {Curve} f */
export const integral = (f) => STEP * sum(GRID.map(f));

/** @param {number} theta @param {number} z */
const decode = (theta, z) => 1 / (1 + Math.exp(-theta * z));

/** @type {Curve} */
export const logPrior = (z) => logNormal(z, 0, 1);

/** log p(x | z). @param {number} theta @param {number} x @returns {Curve} */
export const logLikelihood = (theta, x) => (z) => logNormal(x, decode(theta, z), PIXEL_NOISE);

/** log p(z, x). @param {number} theta @param {number} x @returns {Curve} */
export const logJoint = (theta, x) => (z) => logLikelihood(theta, x)(z) + logPrior(z);

/** p(x). @param {number} theta @param {number} x */
export const evidence = (theta, x) => integral((z) => Math.exp(logJoint(theta, x)(z)));

/** Images that the model makes with its true θ. @param {number} count @param {number} seed */
export function trainingImages(count, seed) {
  const random = new Random(seed);
  return Array.from({ length: count }, () => decode(TRUE_THETA, random.normal()) + PIXEL_NOISE * random.normal());
}

/** The integrand q(z) log (q(z) / p(z)). @param {Curve} logQ @param {Curve} logP @returns {Curve} */
export const divergence = (logQ, logP) => (z) => Math.exp(logQ(z)) * (logQ(z) - logP(z));

/** The ELBO of q = N(μ, σ²), and its two terms. @param {number} theta @param {number} x @param {number} mu @param {number} sigma */
export function elboOf(theta, x, mu, sigma) {
  const logQ = (/** @type {number} */ z) => logNormal(z, mu, sigma);
  const fit = integral((z) => Math.exp(logQ(z)) * logLikelihood(theta, x)(z));
  const rate = integral(divergence(logQ, logPrior));
  return { fit, rate, elbo: fit - rate };
}
