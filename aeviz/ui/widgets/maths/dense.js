// The dense networks of aeviz/model/networks.py, run on Float32Arrays.

/** @typedef {{shape: number[], values: Float32Array}} Tensor */
/** @typedef {(rows: Float32Array) => Float32Array} Layer */

/** @param {number} u */
export const sigmoid = (u) => 1 / (1 + Math.exp(-u));

/** @type {Record<string, (u: number) => number>} */
const ACTIVATIONS = {
  silu: (u) => u * sigmoid(u),
  relu: (u) => Math.max(u, 0),
  leaky_relu: (u) => (u > 0 ? u : 0.01 * u),
  tanh: Math.tanh,
  sigmoid,
};

/** Four outputs at a time share each load of the input. @param {Tensor} weight @param {Tensor} bias @returns {Layer} */
function linear({ shape: [outputs, inputs], values: w }, { values: bias }) {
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

/** The transpose of an encoder layer. Silent units cost nothing. @param {Tensor} weight @param {Tensor} bias @returns {Layer} */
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

/**
 * The encoder, up to the bottleneck, and the decoder, up to the final sigmoid.
 * @param {{activation: string, tied: boolean, bottleneck: string}} recipe @param {Record<string, Tensor>} weights
 */
export function denseNetworks(recipe, weights) {
  const activation = ACTIVATIONS[recipe.activation];
  /** @type {Layer} */
  const fire = (u) => {
    for (let i = 0; i < u.length; i++) u[i] = activation(u[i]);
    return u;
  };
  const centre = weights["encoder.0.mean"].values;
  /** @param {string} half */
  const layers = (half) =>
    Object.keys(weights)
      .filter((name) => name.startsWith(half) && name.endsWith(".weight"))
      .map((name) => Number(name.split(".")[1]))
      .sort((a, b) => a - b)
      .flatMap((i) => [fire, linear(weights[`${half}.${i}.weight`], weights[`${half}.${i}.bias`])])
      .slice(1);
  /** @param {Layer[]} chain @returns {Layer} */
  const through = (chain) => (rows) => chain.reduce((h, layer) => layer(h), rows);
  return {
    encoder: through([
      (x) => x.map((value, i) => value - centre[i % centre.length]),
      ...layers("encoder"),
      ...(recipe.bottleneck === "sparse" ? [fire] : []),
    ]),
    decoder: recipe.tied ? tied(weights["encoder.2.weight"], weights["decoder.0.bias"]) : through(layers("decoder")),
  };
}
