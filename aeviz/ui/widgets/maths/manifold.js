// From the unit square to the latent plane, as in aeviz/analysis/manifold.py.
import { limits } from "../data/limits.js";
import { clamp, range } from "./arrays.js";
import { cdf, inverseCdf } from "./gaussian.js";

/** @type {Record<string, {toZ: (u: number) => number, toU: (z: number) => number}>} */
export const SPACINGS = {
  gaussian: { toZ: (u) => inverseCdf(clamp(u, 1e-6, 1 - 1e-6)), toU: cdf },
  linear: { toZ: (u) => limits.LINEAR_REACH * (2 * u - 1), toU: (z) => (z / limits.LINEAR_REACH + 1) / 2 },
};

/** The middles of n equal steps: (i + ½) / n. @param {number} n */
export const quantiles = (n) => range(n).map((i) => (i + 0.5) / n);

/** The prior's mass in step i of n, along one axis. @param {string} spacing @param {number} i @param {number} n */
export const stepMass = (spacing, i, n) => cdf(SPACINGS[spacing].toZ((i + 1) / n)) - cdf(SPACINGS[spacing].toZ(i / n));

/** A closed, smooth tour of the unit square, for t from 0 to 1. @param {number} t */
export const tour = (t) => [0.5 + 0.44 * Math.sin(6 * Math.PI * t), 0.5 + 0.44 * Math.sin(4 * Math.PI * t + 0.6)];
