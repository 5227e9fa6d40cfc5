// The networks of aeviz/model/layers.py that have a flat code, run on Float32Arrays.
import { Convolution, convolved, offset } from "./convolutions.js";

/** @typedef {{shape: number[], values: Float32Array}} Tensor */
/** @typedef {(rows: Float32Array) => Float32Array} Rows */
/** @typedef {import("./convolutions.js").Window & {shape: number[]}} Layer as the catalog lists it */

/** @param {number} u */
export const sigmoid = (u) => 1 / (1 + Math.exp(-u));

/** @type {Record<string, (u: number) => number>} */
export const ACTIVATIONS = {
  silu: (u) => u * sigmoid(u),
  relu: (u) => Math.max(u, 0),
  leaky_relu: (u) => (u > 0 ? u : 0.01 * u),
  tanh: Math.tanh,
  sigmoid,
};

/** Four outputs at a time share each load of the input. @param {Tensor} weight @param {Tensor} bias @returns {Rows} */
export function linear({ shape: [outputs, inputs], values: w }, { values: bias }) {
  return (x) => {
    const y = new Float32Array((x.length / inputs) * outputs);
    for (let from = 0, to = 0; from < x.length; from += inputs, to += outputs) {
      for (let o = 0; o < outputs; o += 4) {
        const last = outputs - 1;
        const o1 = Math.min(o + 1, last);
        const o2 = Math.min(o + 2, last);
        const o3 = Math.min(o + 3, last);
        const w0 = o * inputs;
        const w1 = o1 * inputs;
        const w2 = o2 * inputs;
        const w3 = o3 * inputs;
        let a = bias[o];
        let b = bias[o1];
        let c = bias[o2];
        let d = bias[o3];
        for (let i = 0; i < inputs; i++) {
          const value = x[from + i];
          a += value * w[w0 + i];
          b += value * w[w1 + i];
          c += value * w[w2 + i];
          d += value * w[w3 + i];
        }
        y[to + o] = a;
        y[to + o1] = b;
        y[to + o2] = c;
        y[to + o3] = d;
      }
    }
    return y;
  };
}

/** The transpose of an encoder layer. Silent units cost nothing. @param {Tensor} weight @param {Tensor} bias @returns {Rows} */
function tied({ shape: [units, pixels], values: w }, { values: bias }) {
  return (z) => {
    const y = new Float32Array((z.length / units) * pixels);
    for (let from = 0, to = 0; from < z.length; from += units, to += pixels) {
      y.set(bias, to);
      for (let j = 0; j < units; j++) {
        const value = z[from + j];
        if (value) for (let i = 0; i < pixels; i++) y[to + i] += value * w[j * pixels + i];
      }
    }
    return y;
  };
}

/** @typedef {{forward: Rows, back: (gradient: Float32Array, input: Float32Array) => Float32Array, isHidden?: boolean}} Step */

/** @param {(u: number) => number} activation @returns {Step} */
export const activated = (activation) => ({
  forward(u) {
    const h = new Float32Array(u.length);
    for (let i = 0; i < u.length; i++) h[i] = activation(u[i]);
    return h;
  },
  back: (gradient, u) => gradient.map((g, i) => (g * (activation(u[i] + 1e-4) - activation(u[i] - 1e-4))) / 2e-4),
  isHidden: true,
});

/** @param {Step[]} steps */
const network = (steps) => ({
  /** @param {Float32Array} rows @param {Float32Array[]} [hidden] gets each hidden layer's activations */
  run: (rows, hidden) =>
    steps.reduce((h, { forward, isHidden }) => {
      const output = forward(h);
      if (isHidden) hidden?.push(output);
      return output;
    }, rows),
  /** Backpropagates for one row. @param {Float32Array} x @param {Float32Array} gradient at the output @param {Float32Array[]} [hidden] gets it at each hidden layer, in the layers' order */
  back(x, gradient, hidden) {
    const inputs = [x];
    for (const { forward } of steps) inputs.push(forward(inputs[inputs.length - 1]));
    return steps.reduceRight((g, { back, isHidden }, i) => {
      if (isHidden) hidden?.unshift(g);
      return back(g, inputs[i]);
    }, gradient);
  },
});

/**
 * The encoder, up to the bottleneck, and the decoder, up to the final sigmoid.
 * @param {Record<"encoder" | "decoder", Layer[]>} layers @param {Record<string, Tensor>} weights
 */
export function denseNetworks(layers, weights) {
  /** @type {Tensor} */
  let matrix;
  /** Of the images between convolutions. @type {number[]} */
  let shape;
  /** @param {"encoder" | "decoder"} half @returns {Step[]} */
  const stepsOf = (half) =>
    layers[half].flatMap((layer, i) => {
      const { kind, inputs } = layer;
      const [weight, bias, mean] = ["weight", "bias", "mean"].map((part) => weights[`${half}.${i}.${part}`]);
      const none = { shape: [inputs], values: new Float32Array(inputs) };
      matrix = weight ?? matrix;
      if (kind === "linear") return { forward: linear(matrix, bias), back: tied(matrix, none) };
      if (kind === "tied") return { forward: tied(matrix, bias), back: linear(matrix, none) };
      if (kind === "offset") return offset(bias, shape);
      if (kind === "conv" || kind === "transposed") {
        const [convolution, before] = [new Convolution(layer, weight, bias), shape];
        shape = convolution.shapeAfter(before);
        return convolved(convolution, before);
      }
      if (layer.shape.length) shape = layer.shape;
      if (kind === "centre") return { forward: (x) => x.map((v, j) => v - mean.values[j % inputs]), back: (g) => g };
      return kind in ACTIVATIONS ? activated(ACTIVATIONS[kind]) : [];
    });
  return { encoder: network(stepsOf("encoder")), decoder: network(stepsOf("decoder")) };
}
