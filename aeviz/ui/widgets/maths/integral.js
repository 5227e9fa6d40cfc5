// The true posterior over a plane, as `true_posterior` in aeviz/analysis/likelihood.py.
import { descending, range } from "./arrays.js";
import { LOG_ROOT_TWO_PI } from "./gaussian.js";
import { logMeanExp } from "./likelihood.js";

/** @typedef {{z: number[], side: number, logJoint: number, slope: number}} Square */

const [REACH, ACROSS, NEIGHBOURS, CELL_ERROR, MAX_CELLS] = [3, 40, 12, 1e-3, 20_000];

/** A square around `centre`, cut into count × count. @param {number} side @param {number} count @param {number[]} centre @returns {Square[]} */
function grid(side, count, centre = [0, 0]) {
  const axis = range(count).map((i) => ((i + 0.5) / count - 0.5) * side);
  return axis.flatMap((a) =>
    axis.map((b) => ({ z: [centre[0] + a, centre[1] + b], side: side / count, logJoint: 0, slope: 0 })),
  );
}

/** @param {number} inner @param {number} across */
const ring = (inner, across) => grid(6 * inner, 3 * across).filter(({ z }) => Math.max(...z.map(Math.abs)) > inner);

/** Gives a square, and those nearest to it, the slope between them if that is their steepest. @param {Square} square @param {Square[]} all */
function steepen(square, all) {
  /** @type {[number, Square][]} */
  const near = [];
  const [x, y] = square.z;
  let farthest = Infinity;
  for (const other of all) {
    const squared = (other.z[0] - x) ** 2 + (other.z[1] - y) ** 2;
    if (squared >= farthest || other === square) continue;
    const at = near.findIndex(([each]) => each > squared);
    near.splice(at < 0 ? near.length : at, 0, [squared, other]);
    if (near.length > NEIGHBOURS) near.pop();
    if (near.length === NEIGHBOURS) farthest = near[NEIGHBOURS - 1][0];
  }
  for (const [squared, other] of near) {
    const slope = Math.abs(other.logJoint - square.logJoint) / Math.sqrt(squared);
    for (const each of [square, other]) each.slope = Math.max(each.slope, slope);
  }
}

/**
 * log p(x), then z₁, z₂, side and log density for each cell; or nothing if too many cells are needed.
 * @param {import("./likelihood.js").LogLikelihood} logLikelihood
 */
export async function integrated(logLikelihood) {
  let fresh = [...grid(2 * REACH, ACROSS), ...ring(REACH, 8), ...ring(3 * REACH, 3), ...ring(9 * REACH, 3)];
  /** @type {Square[]} */
  let found = [];
  while (found.length < MAX_CELLS) {
    found = found.concat(fresh);
    const values = await logLikelihood(Float32Array.from(fresh.flatMap(({ z }) => z)));
    for (const [i, square] of fresh.entries()) {
      square.logJoint = values[i] - 0.5 * (square.z[0] ** 2 + square.z[1] ** 2) - 2 * LOG_ROOT_TWO_PI;
    }
    for (const square of fresh) steepen(square, found);
    const masses = found.map(({ logJoint, side }) => logJoint + 2 * Math.log(side));
    const evidence = logMeanExp(masses) + Math.log(masses.length);
    const errors = found.map(({ slope, side }, i) => {
      const rise = 0.8 * slope * side;
      return masses[i] - evidence + rise + 2 * Math.log(1 - Math.exp(-rise)) - Math.LN2;
    });
    const worst = descending(errors).slice(0, Math.floor(found.length / 25));
    const split = new Set(worst.filter((i) => errors[i] > Math.log(CELL_ERROR)).map((i) => found[i]));
    const describe = (/** @type {Square} */ { z, side, logJoint }) => [...z, side, logJoint - evidence];
    if (!split.size) return Float32Array.from([evidence, ...found.flatMap(describe)]);
    fresh = [...split].flatMap(({ z, side }) => grid(side, 3, z));
    found = found.filter((square) => !split.has(square));
  }
}
