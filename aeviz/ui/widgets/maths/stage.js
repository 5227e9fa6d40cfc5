// Draws a generated data set's image from factor values, as aeviz/datasets/stamped.py does.

/** @typedef {{name: string, low: number, high: number, levels: number | null}} Factor */
/** @typedef {{side: number, zoom: number, factors: Factor[], stamps: ArrayLike<number>[]}} Stage */

/** @param {Stage} stage @param {ArrayLike<number>} values in the order of `stage.factors` */
export function drawFactors({ side, zoom, factors, stamps }, values) {
  const { x, y, rotation, size = 1, shape = 0 } = Object.fromEntries(factors.map(({ name }, i) => [name, values[i]]));
  const stamp = stamps[Math.round(shape)];
  const width = Math.sqrt(stamp.length);
  const [cos, sin] = [Math.cos, Math.sin].map((part) => part((rotation * Math.PI) / 180) / (zoom * size));
  /** @param {number} i @param {number} j */
  const at = (i, j) => (i < 0 || j < 0 || i >= width || j >= width ? 0 : stamp[i * width + j]);
  return new Float32Array(side * side).map((_, pixel) => {
    const right = (pixel % side) + 0.5 - side / 2 - x;
    const down = Math.floor(pixel / side) + 0.5 - side / 2 + y;
    const u = cos * right - sin * down + width / 2 - 0.5;
    const v = sin * right + cos * down + width / 2 - 0.5;
    const i = Math.floor(v);
    const j = Math.floor(u);
    const upper = (j + 1 - u) * at(i, j) + (u - j) * at(i, j + 1);
    const lower = (j + 1 - u) * at(i + 1, j) + (u - j) * at(i + 1, j + 1);
    return (i + 1 - v) * upper + (v - i) * lower;
  });
}
