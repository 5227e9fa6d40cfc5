// What a picture looks like, in words, measured from its pixels.
import { mean, range, sum } from "../maths/arrays.js";
import { percent } from "./dom.js";

const STANDS_OUT = 0.25; // from the backdrop, in the channel that differs most
const SAMPLED = 48; // pixels a side
const HUES = ["red", "orange", "yellow", "green", "green", "green", "cyan", "blue", "blue", "purple", "pink", "pink"];

/** @param {number[]} channels one or three, in [0, 1] */
function colourName([red, green = red, blue = red]) {
  const [high, low] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  if (high - low < 0.12) return high < 0.2 ? "black" : high > 0.75 ? "white" : "grey";
  const turn = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) / (2 * Math.PI);
  const shade = high < 0.5 ? "dark " : low > 0.6 ? "pale " : "";
  return shade + HUES[Math.round((turn + 1) * HUES.length) % HUES.length];
}

/** Which ninth of a square a point is in. @param {number} right @param {number} below as fractions, from the top left */
export function placeName(right, below) {
  const third = (/** @type {number} */ fraction) => Number(fraction > 0.42) + Number(fraction > 0.58);
  return `${["top", "", "bottom"][third(below)]} ${["left", "", "right"][third(right)]}`.trim() || "middle";
}

/** The backdrop, and the colour, size, place and lean of what stands out from it. @param {import("./figure.js").Image} image */
export function appearance({ pixels, shape: [channels, height, width] }) {
  const step = Math.ceil(Math.max(height, width) / SAMPLED);
  /** @param {number} x @param {number} y */
  const colourAt = (x, y) => range(channels).map((c) => pixels[(c * height + y) * width + x]);
  const corners = [0, height - 1].flatMap((y) => [colourAt(0, y), colourAt(width - 1, y)]);
  const backdrop = range(channels).map((c) => mean(corners.map((colour) => colour[c])));
  /** @type {number[][]} */
  const [xs, ys] = [[], []];
  for (let y = 0; y < height; y += step) {
    for (let x = 0; x < width; x += step) {
      if (!backdrop.some((value, c) => Math.abs(pixels[(c * height + y) * width + x] - value) > STANDS_OUT)) continue;
      xs.push(x);
      ys.push(y);
    }
  }
  if (!xs.length) return `Plain ${colourName(backdrop)}.`;
  const ink = range(channels).map((c) => mean(xs.map((x, i) => pixels[(c * height + ys[i]) * width + x])));
  const [x, y] = [mean(xs), mean(ys)];
  const slant = sum(xs.map((each, i) => (each - x) * (y - ys[i]))) / (sum(ys.map((each) => (each - y) ** 2)) || 1);
  const lean = Math.abs(slant) < 0.15 ? "upright" : `leaning ${slant > 0 ? "right" : "left"}`;
  const [wide, tall] = [xs, ys].map((all) => Math.max(...all) - Math.min(...all) + step);
  const cover = percent(Math.min(1, (xs.length * step * step) / (height * width)));
  const place = placeName((x + 0.5) / width, (y + 0.5) / height);
  return `On ${colourName(backdrop)}, a ${colourName(ink)} shape ${wide} by ${tall} pixels, ${lean}, at the ${place}. It covers ${cover}.`;
}
