// The autoencoder itself: an encoder and a decoder, drawn from the model's layers and lit by its activations.
import { extent } from "../maths/arrays.js";
import { contextOf, el, grouped, symbolOf } from "./dom.js";
import { between, colours, PHONE, UNIT, units } from "./theme.js";

/** @typedef {import("./theme.js").Size} Size */
/** Widths and heights in units. The neck is where a half meets the code. @typedef {{half: Size, height: Size, neck: Size}} Proportions */

const SHADES = 8;
const SHARPNESS = 2;

/** @param {"encoder" | "decoder"} role @param {Proportions} proportions */
function funnel(role, proportions) {
  const [width, height, neck] = [proportions.half, proportions.height, proportions.neck].map(
    (size) => units(size) * UNIT,
  );
  const canvas = el("canvas", {
    role: "img",
    "aria-label": `The ${role}`,
    width: SHARPNESS * width,
    height: SHARPNESS * height,
  });
  const sizes = el("p", { class: "note" });
  const node = el("div", { class: "funnel", style: `--width:${width / UNIT}` }, el("b", {}, role), canvas, sizes);
  const context = contextOf(canvas);
  /** Half of the height at a share of the way from the image to the code. @param {number} t */
  const reach = (t) => (height + (neck - height) * t * t * (3 - 2 * t)) / 2;
  const outline = new Path2D();
  for (let i = 0; i <= 41; i++) {
    const t = (i <= 20 ? i : 41 - i) / 20;
    outline.lineTo(t * width, height / 2 + (i <= 20 ? -1 : 1) * reach(t));
  }
  const shades = Array.from({ length: SHADES + 1 }, (_, i) => between(colours.card, colours[role], i / SHADES));

  /** One square for each unit. @param {Float32Array} values @param {number} t @param {number} room across */
  const drawLayer = (values, t, room) => {
    const tall = 2 * reach(Math.min(1, t + room / width / 2)) - 8;
    const across = Math.max(1, Math.floor(Math.sqrt((values.length * room) / tall)));
    const down = Math.ceil(values.length / across);
    const step = Math.min(14, tall / down, room / across);
    const strongest = Math.max(1e-9, ...extent(values).map(Math.abs));
    const paths = shades.map(() => new Path2D());
    for (let i = 0; i < values.length; i++) {
      const [x, y] = [
        t * width + ((i % across) - across / 2) * step,
        height / 2 + (Math.floor(i / across) - down / 2) * step,
      ];
      paths[Math.round(SHADES * Math.sqrt(Math.abs(values[i]) / strongest))]?.rect(x, y, 0.8 * step, 0.8 * step);
    }
    for (const [i, path] of paths.entries()) {
      context.fillStyle = shades[i];
      context.fill(path);
    }
  };
  /** @param {Float32Array[]} layers in the order in which they run @param {boolean} [asleep] */
  const light = (layers, asleep = false) => {
    const mirror = role === "decoder" ? -1 : 1;
    context.setTransform(mirror * SHARPNESS, 0, 0, SHARPNESS, mirror < 0 ? canvas.width : 0, 0);
    context.clearRect(0, 0, width, height);
    context.fillStyle = between(colours.paper, colours[role], 0.2);
    context.fill(outline);
    const inwards = mirror < 0 ? [...layers].reverse() : layers;
    for (const [i, values] of inwards.entries()) {
      drawLayer(values, (i + 0.55) / (layers.length + 0.1), Math.min(46, (0.66 * width) / layers.length));
    }
    node.classList.toggle("asleep", asleep);
    const text = layers.map(({ length }) => grouped(length)).join(", ");
    if (sizes.title !== text)
      Object.assign(sizes, { title: text, textContent: width > 50 * layers.length ? text : "" });
  };
  light([]);
  return { node: symbolOf(role, node), light };
}

/**
 * Input, encoder, code, decoder and output in a row. On a phone the two ends stand side by side, above the rest.
 * @param {HTMLElement} input @param {HTMLElement} code @param {HTMLElement} output @param {Proportions} proportions
 */
export function hourglass(input, code, output, proportions) {
  const [encoder, decoder] = [funnel("encoder", proportions), funnel("decoder", proportions)];
  const middle = el(
    "div",
    { class: "waist", style: `--height:${units(proportions.height)}` },
    encoder.node,
    code,
    decoder.node,
  );
  const row = PHONE.matches ? [input, output, middle] : [input, middle, output];
  return { node: el("div", { class: "hourglass" }, ...row), encoder: encoder.light, decoder: decoder.light };
}
