import { columns, mean, range } from "./arrays.js";

export const LOG_ROOT_TWO_PI = 0.5 * Math.log(2 * Math.PI);

/** @param {number} z */
const density = (z) => Math.exp(-0.5 * z * z - LOG_ROOT_TWO_PI);

/** log N(x; μ, σ²). @param {number} x @param {number} mu @param {number} sigma */
export const logNormal = (x, mu, sigma) => -0.5 * ((x - mu) / sigma) ** 2 - Math.log(sigma) - LOG_ROOT_TWO_PI;

/** Φ(z) = ½ + φ(z) (z + z³/3 + z⁵/15 + …). @param {number} z */
export function cdf(z) {
  if (Math.abs(z) > 7) return z > 0 ? 1 : 0;
  let total = 0;
  for (let term = z, n = 3; Math.abs(term) > 1e-14; n += 2) {
    total += term;
    term *= (z * z) / n;
  }
  return 0.5 + density(z) * total;
}

/** Φ⁻¹(u) for 0 < u < 1. From 0, Newton's method approaches it from one side. @param {number} u */
export function inverseCdf(u) {
  let z = 0;
  for (let i = 0; i < 30; i++) z -= (cdf(z) - u) / density(z);
  return z;
}

/** Seeded draws, so that a link shows the same noise on every device. */
export class Random {
  /** @param {number} seed */
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x85ebca6b);
  }

  /** In (0, 1): a Weyl sequence through an integer hash. */
  uniform() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return (((bits ^ (bits >>> 15)) >>> 0) + 0.5) / 2 ** 32;
  }

  normal() {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** @param {number} count */
  normals(count) {
    return Float32Array.from({ length: count }, () => this.normal());
  }
}

/** The map from N(0, I) to the Gaussian with the mean and covariance of these 2-D points. @param {Float32Array} points */
export function fitGaussian(points) {
  const both = columns(points, 2);
  const centre = both.map(mean);
  /** @param {number} a @param {number} b */
  const covariance = (a, b) => mean(both[a].map((value, i) => (value - centre[a]) * (both[b][i] - centre[b])));
  const first = Math.sqrt(covariance(0, 0)) || 1e-9;
  const lean = covariance(0, 1) / first;
  const second = Math.sqrt(Math.max(0, covariance(1, 1) - lean ** 2));
  return (/** @type {ArrayLike<number>} */ e) => [centre[0] + first * e[0], centre[1] + lean * e[0] + second * e[1]];
}

/** Points round a circle. @param {number} radius */
export const circle = (radius) =>
  range(65).map((i) => [radius * Math.cos((i * Math.PI) / 32), radius * Math.sin((i * Math.PI) / 32)]);
