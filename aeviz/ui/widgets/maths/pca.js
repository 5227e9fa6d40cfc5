import { range, row, sum } from "./arrays.js";

/** The principal components of a network's inputs, and those inputs rebuilt from them. @param {Float32Array} basis the mean, then one row per component @param {Float32Array} x */
export function throughPca(basis, x) {
  const [mean, ...components] = range(basis.length / x.length).map((i) => row(basis, i, x.length));
  const code = Float32Array.from(components, (axis) => sum(axis.map((weight, i) => weight * (x[i] - mean[i]))));
  const output = mean.map((start, i) => components.reduce((total, axis, j) => total + code[j] * axis[i], start));
  return { code, output };
}
