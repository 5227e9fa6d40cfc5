// The worker that paints a map's points, and picks those that become thumbnails. The page only moves its picture, so a
// frame of a pan costs the same however many points there are.
import { clamp } from "../maths/arrays.js";

/**
 * A point at (x, y) is painted at (left + x × across, top − y × down) of a picture of `width` by `height`.
 * @typedef {Record<"width" | "height" | "left" | "top" | "across" | "down" | "sharp" | "thumbnail", number>} Region
 */
/** @typedef {{points: Float32Array, shades: Uint16Array, palette: number[][], paper: number[], shown?: Int32Array | null, selected: Int32Array | null}} Scatter */
/** Its points in the order in which they are painted; `indices` are their own numbers. @typedef {{xy: Float32Array, shades: Uint16Array, indices: Int32Array}} Layer */

const FADED = 0.16; // of its colour, for a point outside the selection

/** @type {{layers: Layer[], palette: number[][], paper: number[]}} */
let held = { layers: [], palette: [], paper: [] };

/** The same shuffle every time, since data that are sorted by class would hide the first classes under the last. @param {Int32Array} indices */
function shuffle(indices) {
  for (let i = indices.length - 1, state = 1; i > 0; i--) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const j = Math.floor((state / 2 ** 32) * (i + 1));
    [indices[i], indices[j]] = [indices[j], indices[i]];
  }
}

/** @param {Scatter} scatter @param {Int32Array} indices @returns {Layer} */
function layerOf({ points, shades }, indices) {
  shuffle(indices);
  const layer = { xy: new Float32Array(2 * indices.length), shades: new Uint16Array(indices.length), indices };
  for (let n = 0; n < indices.length; n++) {
    layer.xy[2 * n] = points[2 * indices[n]];
    layer.xy[2 * n + 1] = points[2 * indices[n] + 1];
    layer.shades[n] = shades[indices[n]];
  }
  return layer;
}

/** A disc with a soft edge: each pixel's offset in the picture, and its opacity of 256. @param {number} radius @param {number} width */
function discOf(radius, width) {
  const [reach, stamp] = [Math.floor(radius + 0.25), /** @type {number[]} */ ([])];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(x, y));
      if (cover > 0.1) stamp.push(4 * (y * width + x), Math.round(220 * cover));
    }
  }
  return { reach, stamp: Int32Array.from(stamp) };
}

/** @param {Uint8Array} pixels @param {Region} region @param {Layer} layer @param {Uint8Array} palette rows of three */
function paint(pixels, { width, height, left, top, across, down, sharp }, { xy, shades }, palette) {
  const spacing = Math.sqrt((across * down) / shades.length);
  const { reach, stamp } = discOf(clamp(0.5 * spacing, 0.5, 3 * sharp), width);
  for (let n = 0; n < shades.length; n++) {
    const x = left + xy[2 * n] * across;
    const y = top - xy[2 * n + 1] * down;
    if (!(x >= reach && x < width - reach && y >= reach && y < height - reach)) continue;
    const centre = 4 * ((y | 0) * width + (x | 0));
    const colour = 3 * shades[n];
    for (let s = 0; s < stamp.length; s += 2) {
      const at = centre + stamp[s];
      pixels[at] += ((palette[colour] - pixels[at]) * stamp[s + 1]) >> 8;
      pixels[at + 1] += ((palette[colour + 1] - pixels[at + 1]) * stamp[s + 1]) >> 8;
      pixels[at + 2] += ((palette[colour + 2] - pixels[at + 2]) * stamp[s + 1]) >> 8;
    }
  }
}

/** Points whose thumbnails do not overlap, and whether each lies outside the first layer. The earlier in the shuffle wins, so most stay as the map moves. @param {Region} region @param {Layer[]} layers */
function spaced({ width, height, left, top, across, down, thumbnail }, layers) {
  const [cell, reach] = [thumbnail / 8, 8];
  const [columns, lines] = [Math.ceil(width / cell) + 2 * reach + 1, Math.ceil(height / cell) + 2 * reach + 1];
  const [x0, y0] = [left, top].map((edge) => Math.round(edge / cell) + reach); // the cells are fixed to the map
  const [taken, chosen] = [new Uint8Array(columns * lines), new Map()];
  for (const [depth, { xy, indices }] of layers.entries()) {
    for (let n = 0; n < indices.length; n++) {
      const x = x0 + Math.floor((xy[2 * n] * across) / cell);
      const y = y0 - Math.floor((xy[2 * n + 1] * down) / cell);
      if (!(x >= reach && x < columns - reach && y >= reach && y < lines - reach) || taken[y * columns + x]) continue;
      chosen.set(indices[n], depth > 0);
      for (let line = y - reach; line <= y + reach; line++) {
        taken.fill(1, line * columns + x - reach, line * columns + x + reach + 1);
      }
    }
  }
  return chosen;
}

/** @param {Scatter} scatter */
function hold(scatter) {
  const all = scatter.shown ?? new Int32Array(scatter.shades.length).map((_, i) => i);
  const layers = [all, ...(scatter.selected ? [scatter.selected] : [])].map((chosen) => layerOf(scatter, chosen));
  held = { layers, palette: scatter.palette, paper: scatter.paper };
}

/** @param {Region} region */
function picture(region) {
  const { layers, palette, paper } = held;
  const image = new ImageData(region.width, region.height);
  const pixels = new Uint8Array(image.data.buffer);
  new Uint32Array(pixels.buffer).fill(new Uint32Array(Uint8Array.of(...paper, 255).buffer)[0]);
  for (const layer of layers) {
    const strength = layer !== layers.at(-1) ? FADED : region.thumbnail ? 0.55 : 1;
    const mixed = palette.flatMap((colour) => colour.map((channel, c) => paper[c] + strength * (channel - paper[c])));
    paint(pixels, region, layer, Uint8Array.from(mixed));
  }
  return createImageBitmap(image);
}

addEventListener("message", async ({ data: { scatter, region }, ports: [reply] }) => {
  if (scatter) hold(scatter);
  const shown = region.thumbnail ? spaced(region, [...held.layers].reverse()) : new Map();
  const bitmap = await picture(region);
  reply.postMessage({ bitmap, shown }, [bitmap]);
});
