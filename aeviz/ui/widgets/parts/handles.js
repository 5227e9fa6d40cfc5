// A diagonal Gaussian that is dragged by its middle and widened by two handles.
import { colours } from "./theme.js";

/** @typedef {import("../maths/likelihood.js").Gaussian} Gaussian */

const REACH = 2; // the handles sit on the contour at this many standard deviations

/** @param {Gaussian} q */
const handlesOf = ({ mu, sigma }) => [mu, [mu[0] + REACH * sigma[0], mu[1]], [mu[0], mu[1] + REACH * sigma[1]]];

/** @param {Pen} pen @param {Gaussian} q @param {string} colour */
export function drawGaussian(pen, q, colour) {
  pen.ellipse(q, REACH, colours.card, 6);
  pen.ellipse(q, REACH, colour, 3);
  pen.ellipse(q, 1, colour, 1.5);
  for (const [i, handle] of handlesOf(q).entries()) pen.probe(handle, colour, i ? 4.5 : 7);
}

/**
 * @param {import("./plane.js").Plane} map @param {() => Gaussian} current @param {() => number} grip how near a handle is grabbed from
 * @param {(mu: number[]) => void} onMean @param {(axis: number, sigma: number) => void} onWidth
 */
export function dragGaussian(map, current, grip, onMean, onWidth) {
  let held = 0;
  /** @param {number[]} point @param {boolean} starting */
  const onDrag = (point, starting) => {
    if (starting) {
      const distances = handlesOf(current()).map(([x, y]) => Math.hypot(x - point[0], y - point[1]));
      held = Math.min(...distances) < grip() ? distances.indexOf(Math.min(...distances)) : 0;
    }
    if (held) onWidth(held - 1, Math.abs(point[held - 1] - current().mu[held - 1]) / REACH);
    else onMean(point);
  };
  map.drag(() => current().mu, onDrag, onMean);
}
