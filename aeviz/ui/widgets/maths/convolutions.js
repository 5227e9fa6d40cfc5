// The convolutions of aeviz/model/layers.py, on images that are stored channels first.

/** @typedef {{shape: number[], values: Float32Array}} Tensor */
/** @typedef {{kind: string, inputs: number, outputs: number, kernel: number, stride: number}} Window */
/** Top, left, bottom and right; the last two are just outside. @typedef {number[]} Box */

/** @param {number[]} shape @returns {Box} */
export const wholeOf = ([, height, width]) => [0, 0, height, width];

/**
 * out[place, o] = Σᵢ rows[place, i] · weights[o, i], for two places and four outputs at a time, which share their loads.
 * @param {Float64Array} rows @param {Float64Array} weights @param {Float64Array} out
 * @param {number} places @param {number} inputs @param {number} outputs a multiple of 4
 */
function multiply(rows, weights, out, places, inputs, outputs) {
  for (let place = 0; place < places; place += 2) {
    for (let o = 0; o < outputs; o += 4) {
      let [a0, a1, a2, a3, b0, b1, b2, b3] = [0, 0, 0, 0, 0, 0, 0, 0];
      for (let i = place * inputs, end = i + inputs, w = o * inputs; i < end; i++, w += 4) {
        const a = rows[i];
        const b = rows[i + inputs];
        const w0 = weights[w];
        const w1 = weights[w + 1];
        const w2 = weights[w + 2];
        const w3 = weights[w + 3];
        a0 += a * w0;
        a1 += a * w1;
        a2 += a * w2;
        a3 += a * w3;
        b0 += b * w0;
        b1 += b * w1;
        b2 += b * w2;
        b3 += b * w3;
      }
      const at = place * outputs + o;
      out[at] = a0;
      out[at + 1] = a1;
      out[at + 2] = a2;
      out[at + 3] = a3;
      out[at + outputs] = b0;
      out[at + outputs + 1] = b1;
      out[at + outputs + 2] = b2;
      out[at + outputs + 3] = b3;
    }
  }
}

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
    [this.reads, this.step, this.before] = isTransposed
      ? [kernel / stride, 1, kernel / stride - 1]
      : [kernel, stride, padding];
    [this.writes, this.crop] = isTransposed ? [stride, padding] : [1, 0];
    this.bias = bias;
    this.read = placesIn(inputs, this.reads);
    this.written = placesIn(outputs, this.writes);
    const [[from, down, right], [to, row, column]] = [this.read, this.written];
    this.weights = new Float64Array(4 * Math.ceil(to.length / 4) * from.length);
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
    const [[from, down, right], [to, row, column]] = [this.read, this.written];
    const { reads, step, before, writes, crop, bias } = this;
    const [[, height, width], [, tall, wide]] = [shape, this.shapeAfter(shape)];
    const [top, left] = changed.slice(0, 2).map((at) => Math.max(0, Math.ceil((at + before - reads + 1) / step)));
    const [bottom, end] = changed
      .slice(2)
      .map((at, i) => Math.min(this.#placesAlong(shape[i + 1]), Math.ceil((at + before) / step)));
    const [places, inputs, outputs] = [end - left, from.length, this.weights.length / from.length];
    const [rows, out] = [new Float64Array((places + 1) * inputs), new Float64Array((places + 1) * outputs)];
    for (let line = top; line < bottom; line++) {
      for (let i = 0; i < inputs; i++) {
        const v = line * step - before + down[i];
        const start = (from[i] * height + v) * width;
        const limit = v >= 0 && v < height ? width : 0;
        for (let place = 0, u = left * step - before + right[i]; place < places; place++, u += step) {
          rows[place * inputs + i] = u >= 0 && u < limit ? x[start + u] : 0;
        }
      }
      multiply(rows, this.weights, out, places, inputs, outputs);
      for (let o = 0; o < to.length; o++) {
        const v = line * writes - crop + row[o];
        const start = (to[o] * tall + v) * wide;
        const limit = v >= 0 && v < tall ? wide : 0;
        for (let place = 0, u = left * writes - crop + column[o]; place < places; place++, u += writes) {
          const value = out[place * outputs + o] + bias[to[o]];
          if (u >= 0 && u < limit) y[start + u] = finish ? finish(value, start + u) : value;
        }
      }
    }
    return [top, left, bottom, end].map((at, i) => Math.max(0, Math.min(i % 2 ? wide : tall, at * writes - crop)));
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
