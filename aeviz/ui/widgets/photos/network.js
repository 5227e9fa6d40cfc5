// One half of a spatial network. It keeps what each layer last gave, and computes again only what a change reaches.
import { Convolution, sizeOf, wholeOf } from "../maths/convolutions.js";
import { ACTIVATIONS, activated } from "../maths/dense.js";

/** @typedef {import("../parts/figure.js").Image} Image */
/** @typedef {import("../maths/convolutions.js").Box} Box */
/** @typedef {Record<string, import("../maths/dense.js").Tensor>} Weights */
/** @typedef {Pick<Convolution, "shapeAfter" | "run"> & {back: (gradient: Float32Array, shape: number[]) => Float32Array}} Stage */

/** Subtracts each channel's mean. @param {Float32Array} means @returns {Stage} */
const centre = (means) => ({
  shapeAfter: (shape) => shape,
  run(x, shape, y, changed = wholeOf(shape)) {
    const area = shape[1] * shape[2];
    for (const [c, mean] of means.entries()) for (let i = c * area; i < (c + 1) * area; i++) y[i] = x[i] - mean;
    return changed;
  },
  back: (gradient) => gradient,
});

/** x + mix(activation(wide(x))). @param {Convolution} wide @param {Convolution} mix @param {(u: number) => number} activation @returns {Stage} */
function residual(wide, mix, activation) {
  let [before, after] = [new Float32Array(), new Float32Array()]; // the activation
  return {
    shapeAfter: (shape) => shape,
    run(x, shape, y, changed) {
      if (before.length !== x.length) [before, after] = [new Float32Array(x.length), new Float32Array(x.length)];
      const reached = wide.run(x, shape, after, changed, (u, i) => {
        before[i] = u;
        return activation(u);
      });
      return mix.run(after, shape, y, reached, (change, i) => x[i] + change);
    },
    back(gradient, shape) {
      const inner = wide.back(activated(activation).back(mix.back(gradient, shape), before), shape);
      return inner.map((slope, i) => slope + gradient[i]);
    },
  };
}

/** The smallest box outside which two images are equal, if they differ. @param {Float32Array} a @param {Float32Array} b @param {number[]} shape */
function differingBox(a, b, [channels, height, width]) {
  const box = [height, width, 0, 0];
  for (let line = 0; line < channels * height; line++) {
    for (let u = 0; u < width; u++) {
      if (a[line * width + u] === b[line * width + u]) continue;
      box[0] = Math.min(box[0], line % height);
      box[1] = Math.min(box[1], u);
      box[2] = Math.max(box[2], (line % height) + 1);
      box[3] = Math.max(box[3], u + 1);
    }
  }
  return box[2] ? box : undefined;
}

export class SpatialNetwork {
  /** The last input, and then what each stage made of it. @type {Image[]} */
  #images = [];

  /** @param {Summary} summary @param {"encoder" | "decoder"} half @param {Weights} weights */
  constructor({ layers, recipe }, half, weights) {
    /** @type {Stage[]} */
    this.stages = (layers?.[half] ?? []).map((layer, i) => {
      /** @param {string} name */
      const convolution = (name, window = layer) =>
        new Convolution(window, weights[`${name}.weight`], weights[`${name}.bias`]);
      const name = `${half}.${i}`;
      if (layer.kind === "centre") return centre(weights[`${name}.mean`].values);
      if (layer.kind !== "residual") return convolution(name);
      const mix = convolution(`${name}.mix`, { ...layer, kernel: 1 });
      return residual(convolution(`${name}.wide`), mix, ACTIVATIONS[recipe.activation]);
    });
  }

  /** The output, which the next call overwrites, and the box in which it has changed, if it has. @param {Image} input */
  run({ pixels, shape }) {
    const isNew = String(this.#images[0]?.shape) !== String(shape);
    if (isNew) {
      const shapes = [shape];
      for (const [i, stage] of this.stages.entries()) shapes.push(stage.shapeAfter(shapes[i]));
      this.#images = shapes.map((each) => ({ pixels: new Float32Array(sizeOf(each)), shape: each }));
    }
    const images = this.#images;
    const first = isNew ? wholeOf(shape) : differingBox(pixels, images[0].pixels, shape);
    images[0].pixels.set(pixels);
    /** @param {Box} box @param {Stage} stage @param {number} i */
    const advance = (box, stage, i) => stage.run(images[i].pixels, images[i].shape, images[i + 1].pixels, box);
    return { output: images[this.stages.length], changed: first && this.stages.reduce(advance, first) };
  }

  /** The gradient at the last input. @param {Float32Array} gradient at its output */
  back(gradient) {
    return this.stages.reduceRight((slopes, stage, i) => stage.back(slopes, this.#images[i].shape), gradient);
  }
}
