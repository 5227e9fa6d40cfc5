// A linear map from a cell's channels to its colour, which stands in for a decoder that takes seconds.
import { range } from "../maths/arrays.js";
import { channelOf, clamped, difference, imageOf, resized, strength } from "./measures.js";

/** @typedef {import("../parts/figure.js").Image} Image */

const RIDGE = 1e-3;

/** Gauss–Jordan elimination on rows [A | B] with A positive definite, which leaves A⁻¹ B on the right. @param {number[][]} rows */
function solved(rows) {
  for (const j of range(rows.length)) {
    const pivot = rows[j].map((value) => value / rows[j][j]);
    for (const [i, row] of rows.entries()) rows[i] = i === j ? pivot : row.map((value, k) => value - row[j] * pivot[k]);
  }
  return rows.map((row) => row.slice(rows.length));
}

export class LinearPreview {
  /** For each channel and then for a constant: its weight in each colour. @type {number[][]} */
  weights = [];

  /** @param {number} channels @param {number} colours @param {number} side of a photo */
  constructor(channels, colours, side) {
    this.colours = colours;
    this.side = side;
    /** The normal equations of least squares, over every photo so far. */
    this.equations = range(channels + 1).map((i) => range(channels + 1 + colours).map((j) => (i === j ? RIDGE : 0)));
  }

  /** @param {Image} photo @param {Image} code */
  learn(photo, code) {
    const planesOf = (/** @type {Image} */ image) => range(image.shape[0]).map((c) => channelOf(image, c).pixels);
    const inputs = planesOf(code);
    const planes = [...inputs, inputs[0].map(() => 1), ...planesOf(resized(photo, code.shape[1]))];
    for (const [i, row] of this.equations.entries()) {
      for (const [j, plane] of planes.entries())
        row[j] += plane.reduce((total, value, n) => total + value * planes[i][n], 0);
    }
    this.weights = solved([...this.equations]);
  }

  /** @param {Image} code */
  #mapped({ pixels, shape: [channels, height, width] }) {
    const small = imageOf([this.colours, height, width], (colour, v, u) =>
      this.weights.reduce(
        (total, each, c) => total + each[colour] * (c < channels ? pixels[(c * height + v) * width + u] : 1),
        0,
      ),
    );
    return resized(small, this.side);
  }

  /** The picture of a code. Cells that have not changed since a true picture keep that. @param {Image} code @param {{code: Image, picture: Image}} [known] */
  draw(code, known) {
    const guess = this.#mapped(code);
    if (!known) return clamped(guess);
    const moved = strength(difference(code, known.code));
    const { pixels: isNew } = clamped(
      resized({ ...moved, pixels: moved.pixels.map((value) => Math.min(1, 4 * value)) }, this.side),
    );
    const old = known.picture.pixels;
    return clamped(
      imageOf(guess.shape, (_, __, ___, i) => old[i] + isNew[i % isNew.length] * (guess.pixels[i] - old[i])),
    );
  }
}
