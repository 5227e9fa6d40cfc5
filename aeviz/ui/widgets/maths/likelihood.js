// log p(x) and its lower bound for a Bernoulli VAE, as in aeviz/analysis/likelihood.py.
import { extent, row, stack, sum } from "./arrays.js";
import { logNormal } from "./gaussian.js";

/** @typedef {{mu: number[], sigma: number[]}} Gaussian */
/** @typedef {(z: Float32Array) => Promise<number[]>} LogLikelihood */

// Gauss-Hermite quadrature of order 7 for N(0, 1).
const NODES = [-3.7504397177, -2.3667594107, -1.1544053947, 0, 1.1544053947, 2.3667594107, 3.7504397177];
const WEIGHTS = [0.0005482689, 0.030757124, 0.2401231786, 0.4571428571, 0.2401231786, 0.030757124, 0.0005482689];

/** @param {(z: Float32Array) => Promise<Float32Array>} decoder to logits @param {Float32Array} x @returns {LogLikelihood} */
export const logLikelihoodOf = (decoder, x) => async (z) => {
  const logits = await decoder(z);
  return Array.from({ length: logits.length / x.length }, (_, n) => {
    let total = 0;
    for (let i = 0; i < x.length; i++) {
      const u = logits[n * x.length + i];
      total += x[i] * u - Math.max(u, 0) - Math.log1p(Math.exp(-Math.abs(u)));
    }
    return total;
  });
};

/** KL(q ‖ N(0, I)). @param {Gaussian} q */
export const rate = ({ mu, sigma }) => sum(mu.map((m, j) => 0.5 * (m * m + sigma[j] ** 2 - 1) - Math.log(sigma[j])));

/** The ELBO of a q over two latents, and its two terms. @param {LogLikelihood} logLikelihood @param {Gaussian} q */
export async function bound(logLikelihood, q) {
  const z = stack(NODES.flatMap((a) => NODES.map((b) => [q.mu[0] + q.sigma[0] * a, q.mu[1] + q.sigma[1] * b])));
  const values = await logLikelihood(z);
  const fit = sum(values.map((value, n) => value * WEIGHTS[Math.floor(n / NODES.length)] * WEIGHTS[n % NODES.length]));
  return { fit, rate: rate(q), elbo: fit - rate(q) };
}

/** z = μ + σ ⊙ ε for rows of ε. @param {Gaussian} q @param {Float32Array} epsilon */
export const reparameterize = ({ mu, sigma }, epsilon) =>
  epsilon.map((e, i) => mu[i % mu.length] + sigma[i % mu.length] * e);

/** @param {Gaussian} q @param {Float32Array} z */
const logDensity = ({ mu, sigma }, z) => sum(mu.map((m, j) => logNormal(z[j], m, sigma[j])));

/** @type {Gaussian} */
export const PRIOR = { mu: [0, 0], sigma: [1, 1] };

/** log p(x, z) − log q(z) for rows of z. @param {LogLikelihood} logLikelihood @param {Gaussian} q @param {Float32Array} z */
export const logWeights = async (logLikelihood, q, z) =>
  (await logLikelihood(z)).map((value, n) => {
    const prior = { mu: q.mu.map(() => 0), sigma: q.mu.map(() => 1) };
    return value + logDensity(prior, row(z, n, q.mu.length)) - logDensity(q, row(z, n, q.mu.length));
  });

/** The log of a mean, from the logs of its terms. @param {number[]} values */
export function logMeanExp(values) {
  const top = extent(values)[1];
  return top + Math.log(sum(values.map((value) => Math.exp(value - top))) / values.length);
}

/**
 * Climbs `score` one coordinate at a time, with steps that shrink, and yields each better point.
 * @param {(point: number[]) => Promise<number>} score @param {number[]} start @param {number[]} limits of each |value|
 */
export async function* climb(score, start, limits) {
  let [point, best] = [start, await score(start)];
  for (let step = 0.1; step > 0.004; ) {
    const before = best;
    for (const j of start.keys()) {
      for (const sign of [1, -1]) {
        const tried = point.map((value, i) => (i === j ? value + sign * step * limits[j] : value));
        const scored = Math.abs(tried[j]) <= limits[j] ? await score(tried) : -Infinity;
        if (scored <= best) continue;
        [point, best] = [tried, scored];
        yield point;
        break;
      }
    }
    if (best === before) step /= 2;
  }
}
