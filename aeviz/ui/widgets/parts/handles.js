// A diagonal Gaussian that is dragged by its middle and widened by two handles.
import { instruct } from "./alternatives.js";
import { listed } from "./dom.js";
import { onSpace } from "./dragging.js";
import { colours } from "./theme.js";

/** @typedef {import("../maths/likelihood.js").Gaussian} Gaussian */

const HANDLES = ["middle", "width", "height"];
const REACH = 2; // the handles sit on the contour at this many standard deviations

/** @param {Gaussian} q */
const handlesOf = ({ mu, sigma }) => [mu, [mu[0] + REACH * sigma[0], mu[1]], [mu[0], mu[1] + REACH * sigma[1]]];

/**
 * Lets a plane's Gaussian be dragged, and returns what draws it.
 * @param {import("./plane.js").Plane} map @param {() => Gaussian} current @param {() => number} grip how near a handle is grabbed from
 * @param {(mu: number[]) => void} onMean @param {(axis: number, sigma: number) => void} onWidth
 */
export function dragGaussian(map, current, grip, onMean, onWidth) {
  let held = 0;
  /** @type {(pen: Pen) => void} */
  let under = () => {};
  /** @param {typeof under} [marks] drawn under it */
  const draw = (marks = under) => {
    const q = current();
    under = marks;
    map.marks(
      (pen) => {
        under(pen);
        pen.ellipse(q, REACH, colours.card, 6);
        pen.ellipse(q, REACH, colours.encoder, 3);
        pen.ellipse(q, 1, colours.encoder, 1.5);
        for (const [i, handle] of handlesOf(q).entries()) pen.probe(handle, colours.encoder, i === held ? 7 : 4.5);
      },
      `q has μ = ${listed(q.mu)} and σ = ${listed(q.sigma, 3)}. You hold its ${HANDLES[held]}.`,
    );
  };
  /** @param {number[]} point */
  const move = (point) =>
    held ? onWidth(held - 1, Math.abs(point[held - 1] - current().mu[held - 1]) / REACH) : onMean(point);
  /** @param {number[]} point @param {boolean} starting */
  const onDrag = (point, starting) => {
    if (starting) {
      const distances = handlesOf(current()).map(([x, y]) => Math.hypot(x - point[0], y - point[1]));
      held = Math.min(...distances) < grip() ? distances.indexOf(Math.min(...distances)) : 0;
    }
    move(point);
  };
  map.drag(() => handlesOf(current())[held], onDrag, move);
  instruct(map.canvas, "Drag a handle. With the keyboard, Space takes the next handle and the arrows move it.");
  onSpace(map.canvas, () => {
    held = (held + 1) % HANDLES.length;
    draw();
  });
  return draw;
}
