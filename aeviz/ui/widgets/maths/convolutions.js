// The convolutions of aeviz/model/layers.py, on images that are stored channels first.
import { PLACES, weightedSums } from "./simd.js";

/** @typedef {{shape: number[], values: Float32Array}} Tensor */
/** @typedef {{kind: string, inputs: number, outputs: number, kernel: number, stride: number}} Window */
/** Top, left, bottom and right; the last two are just outside. @typedef {number[]} Box */

/** @param {number[]} shape @returns {Box} */
export const wholeOf = ([, height, width]) => [0, 0, height, width];

/** Of the places from `first` to just before `last`, those for which 0 ≤ place · step + shift < side. @type {(...numbers: number[]) => number[]} */
const within = (first, last, step, shift, side) => [
  Math.max(first, Math.ceil(-shift / step)) | 0,
  Math.min(last, Math.ceil((side - shift) / step)) | 0,
];

/** Channel, row and column of each value in a square of `side`. @param {number} channels @param {number} side */
const placesIn = (channels, side) =>
  [
    (/** @type {number} */ i) => i / side ** 2,
    (/** @type {number} */ i) => (i / side) % side,
    (/** @type {number} */ i) => i % side,
  ].map((part) => Int32Array.from({ length: channels * side ** 2 }, (_, i) => part(i)));

/**
 * At each place it reads a square of `reads` pixels and writes one of `writes`. An ordinary convolution writes one
 * pixel. A transposed one writes stride² pixels, from the few inputs whose kernels cover them.
 */
export class Convolution {
  /** @param {Window} layer @param {Tensor} weight @param {Tensor} bias */
  constructor({ kind, inputs, outputs, kernel, stride }, { values: weight }, { values: bias }) {
    const [isTransposed, padding] = [kind === "transposed", Math.floor((kernel - stride + 1) / 2)];
    this.reads = isTransposed ? kernel / stride : kernel;
    this.step = isTransposed ? 1 : stride;
    this.before = isTransposed ? this.reads - 1 : padding;
    this.writes = isTransposed ? stride : 1;
    this.crop = isTransposed ? padding : 0;
    this.bias = bias;
    this.read = placesIn(inputs, this.reads);
    this.written = placesIn(outputs, this.writes);
    const [[from, down, right], [to, row, column]] = [this.read, this.written];
    this.weights = new Float32Array(4 * Math.ceil(to.length / 4) * from.length);
    for (let o = 0; o < to.length; o++) {
      for (let i = 0; i < from.length; i++) {
        const [y, x] = [(this.before - down[i]) * stride + row[o], (this.before - right[i]) * stride + column[o]];
        const at = isTransposed ? ((from[i] * outputs + to[o]) * kernel + y) * kernel + x : o * from.length + i;
        this.weights[this.#weightAt(o, i)] = weight[at];
      }
    }
  }

  /** Four outputs' weights lie side by side. @param {number} o @param {number} i */
  #weightAt(o, i) {
    return (o & ~3) * this.read[0].length + 4 * i + (o & 3);
  }

  /** @param {number} side of the input */
  #placesAlong(side) {
    return Math.floor((side + 2 * this.before - this.reads) / this.step) + 1;
  }

  /** @param {number[]} shape of the input */
  shapeAfter([, ...sides]) {
    return [this.bias.length, ...sides.map((side) => this.#placesAlong(side) * this.writes - 2 * this.crop)];
  }

  /**
   * Fills in all of `y` that depends on a box of `x`, and returns that box of `y`.
   * @param {Float32Array} x @param {number[]} shape of x @param {Float32Array} y @param {Box} changed
   * @param {(value: number, index: number) => number} [finish] is applied to each value of y
   */
  run(x, shape, y, changed = wholeOf(shape), finish = undefined) {
    const { reads, step, before, writes, crop } = this;
    const [top, left] = changed.slice(0, 2).map((at) => Math.max(0, Math.ceil((at + before - reads + 1) / step)));
    const [bottom, right] = changed
      .slice(2)
      .map((at, i) => Math.min(this.#placesAlong(shape[i + 1]), Math.ceil((at + before) / step)));
    const { sums, pitch, places } = this.#sumsIn([top, left, bottom, right], x, shape);
    const [[to, row, column], [, tall, wide]] = [this.written, this.shapeAfter(shape)];
    for (let o = 0; o < to.length; o++) {
      const bias = this.bias[to[o]];
      const [first, last] = within(left, right, writes, column[o] - crop, wide);
      const [firstLine, lastLine] = within(top, bottom, writes, row[o] - crop, tall);
      for (let line = firstLine; line < lastLine; line++) {
        const start = (to[o] * tall + line * writes + row[o] - crop) * wide + column[o] - crop;
        const from = o * places + (line - top) * pitch - left;
        for (let place = first, i = start + first * writes; place < last; place++, i += writes) {
          y[i] = finish ? finish(sums[from + place] + bias, i) : sums[from + place] + bias;
        }
      }
    }
    return [top, left, bottom, right].map((at, i) => Math.max(0, Math.min(i % 2 ? wide : tall, at * writes - crop)));
  }

  /**
   * Every output at a box of places. What they read is copied, with its padding, into one plane for each channel and
   * each remainder of the step. A weight then meets neighbouring numbers at neighbouring places.
   * @param {Box} box @param {Float32Array} x @param {number[]} shape
   */
  #sumsIn([top, left, bottom, right], x, [channels, height, width]) {
    const { step, before } = this;
    const [from, down, along] = this.read;
    const beyond = Math.floor((this.reads - 1) / step);
    const [lines, pitch] = [bottom - top + beyond, right - left + beyond];
    /** @param {number} c @param {number} dy @param {number} dx */
    const startOf = (c, dy, dx) =>
      (((c * step + (dy % step)) * step + (dx % step)) * lines + Math.floor(dy / step)) * pitch + Math.floor(dx / step);
    /** @param {Float32Array} planes */
    const fill = (planes) => {
      for (let phase = 0; phase < step * step; phase++) {
        const [dy, dx] = [Math.floor(phase / step), phase % step];
        const [first, last] = within(left, right + beyond, step, dx - before, width);
        const [firstLine, lastLine] = within(top, bottom + beyond, step, dy - before, height);
        for (let c = 0; c < channels; c++) {
          for (let line = firstLine, plane = startOf(c, dy, dx); line < lastLine; line++) {
            const start = (c * height + line * step + dy - before) * width + dx - before;
            const to = plane + (line - top) * pitch - left;
            for (let place = first; place < last; place++) planes[to + place] = x[start + place * step];
          }
        }
      }
    };
    const offsets = from.map((c, i) => startOf(c, down[i], along[i]));
    const places = PLACES * Math.ceil(((bottom - top) * pitch) / PLACES);
    const count = channels * step * step * lines * pitch + beyond + PLACES;
    return { sums: weightedSums(this.weights, offsets, places, count, fill), pitch, places };
  }

  /** The gradient at the input, from that at the output. Where that is 0 it costs nothing. @param {Float32Array} gradient @param {number[]} shape of the input */
  back(gradient, shape) {
    const [[from, down, right], [to, row, column]] = [this.read, this.written];
    const { step, before, writes, crop, weights } = this;
    const [[channels, height, width], [, tall, wide]] = [shape, this.shapeAfter(shape)];
    const [found, sums] = [new Float32Array(channels * height * width), new Float64Array(from.length)];
    for (let line = 0; line < this.#placesAlong(height); line++) {
      for (let place = 0; place < this.#placesAlong(width); place++) {
        let isReached = false;
        for (let o = 0; o < to.length; o++) {
          const v = line * writes - crop + row[o];
          const u = place * writes - crop + column[o];
          const slope = v >= 0 && v < tall && u >= 0 && u < wide ? gradient[(to[o] * tall + v) * wide + u] : 0;
          if (!slope) continue;
          isReached = true;
          for (let i = 0, w = this.#weightAt(o, 0); i < sums.length; i++, w += 4) sums[i] += slope * weights[w];
        }
        for (let i = 0; isReached && i < sums.length; i++) {
          const v = line * step - before + down[i];
          const u = place * step - before + right[i];
          if (v >= 0 && v < height && u >= 0 && u < width) found[(from[i] * height + v) * width + u] += sums[i];
          sums[i] = 0;
        }
      }
    }
    return found;
  }
}

/** @param {number[]} shape */
export const sizeOf = (shape) => shape.reduce((size, side) => size * side, 1);

/** A convolution as a step of a network, over rows that each hold an image. @param {Convolution} convolution @param {number[]} shape of one input */
export function convolved(convolution, shape) {
  const [inputs, outputs] = [shape, convolution.shapeAfter(shape)].map(sizeOf);
  return {
    /** @param {Float32Array} x */
    forward(x) {
      const y = new Float32Array((x.length / inputs) * outputs);
      for (let n = 0; n < x.length / inputs; n++)
        convolution.run(x.subarray(n * inputs), shape, y.subarray(n * outputs));
      return y;
    },
    back: (/** @type {Float32Array} */ gradient) => convolution.back(gradient, shape),
  };
}

/** The step that adds a learned image, and trims what was drawn beyond it. @param {Tensor} bias @param {number[]} shape of one input */
export function offset({ shape: [, height, width], values: bias }, [channels, tall, wide]) {
  const inputs = channels * tall * wide;
  const sources = Int32Array.from(bias, (_, i) => {
    const line = Math.floor(i / width);
    return (Math.floor(line / height) * tall + (line % height)) * wide + (i % width);
  });
  return {
    /** @param {Float32Array} x */
    forward(x) {
      const y = new Float32Array((x.length / inputs) * bias.length);
      for (let from = 0, to = 0; from < x.length; from += inputs) {
        for (let i = 0; i < bias.length; i++) y[to++] = x[from + sources[i]] + bias[i];
      }
      return y;
    },
    /** @param {Float32Array} gradient */
    back(gradient) {
      const found = new Float32Array(inputs);
      for (const [i, source] of sources.entries()) found[source] = gradient[i];
      return found;
    },
  };
}
