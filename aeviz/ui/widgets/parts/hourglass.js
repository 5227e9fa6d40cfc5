import { magnitude } from "../maths/arrays.js";
import { describe } from "./alternatives.js";
import { contextOf, div, el, grouped, symbolOf } from "./dom.js";
import { between, channelsOf, colours, PHONE, pixelsOf, sharpness, UNIT, units } from "./theme.js";

/** Widths and heights in units. The neck is where a half meets the code. @typedef {{half: Size, height: Size, neck: Size}} Proportions */

/** @param {"encoder" | "decoder"} role @param {Proportions} proportions */
export function funnel(role, proportions) {
  const [width, mouth, neck] = [proportions.half, proportions.height, proportions.neck].map(pixelsOf);
  const height = Math.max(mouth, neck); // a sparse code is wider than its input
  const sharp = sharpness();
  const label = `The ${role}`;
  const canvas = el("canvas", { role: "img", "aria-label": label, width: sharp * width, height: sharp * height });
  const sizes = el("p", { class: "note" });
  const node = el("div", { class: "funnel", style: `--width:${width / UNIT}` }, el("b", {}, role), canvas, sizes);
  const ctx = contextOf(canvas);
  /** Half of the height at a fraction of the way from the image to the code. @param {number} t */
  const reach = (t) => (mouth + (neck - mouth) * t * t * (3 - 2 * t)) / 2;
  const outline = new Path2D();
  for (let i = 0; i <= 41; i++) {
    const t = (i <= 20 ? i : 41 - i) / 20;
    outline.lineTo(t * width, height / 2 + (i <= 20 ? -1 : 1) * reach(t));
  }
  const [blank, full] = [colours.card, colours[role]].map(channelsOf);
  const cells = el("canvas");

  /** One square for each unit. @param {Float32Array} values @param {number} t @param {number} room across */
  const drawLayer = (values, t, room) => {
    const tall = 2 * reach(Math.min(1, t + room / width / 2)) - 8;
    const across = Math.max(1, Math.floor(Math.sqrt((values.length * room) / tall)));
    const down = Math.ceil(values.length / across);
    const step = Math.min(14, tall / down, room / across);
    const strongest = Math.max(1e-9, magnitude(values));
    const image = new ImageData(across, down);
    for (let i = 0; i < values.length; i++) {
      const shade = Math.sqrt(Math.abs(values[i]) / strongest);
      for (let c = 0; c < 3; c++) image.data[4 * i + c] = blank[c] + shade * (full[c] - blank[c]);
      image.data[4 * i + 3] = 255;
    }
    if (cells.width < across || cells.height < down) Object.assign(cells, { width: across, height: down });
    contextOf(cells).putImageData(image, 0, 0);
    const [wide, high] = [across * step, down * step];
    ctx.drawImage(cells, 0, 0, across, down, t * width - wide / 2, (height - high) / 2, wide, high);
  };
  /** @param {Float32Array[]} layers in the order in which they run @param {boolean} [isUnused] */
  const show = (layers, isUnused = false) => {
    const text = layers.map(({ length }) => grouped(length)).join(", ");
    const mirror = role === "decoder" ? -1 : 1;
    if (sizes.title !== text || !layers.length) {
      Object.assign(sizes, { title: text, textContent: width > 50 * layers.length ? text : "" });
      const about = layers.length ? `Hidden layers of ${text} units.` : "Its hidden layers are not shown.";
      describe(canvas, about);
      ctx.setTransform(mirror * sharp, 0, 0, sharp, mirror < 0 ? canvas.width : 0, 0);
      ctx.clearRect(0, 0, width, height);
      Object.assign(ctx, { fillStyle: between(colours.paper, colours[role], 0.2), imageSmoothingEnabled: false });
      ctx.fill(outline);
    }
    const inwards = mirror < 0 ? [...layers].reverse() : layers;
    for (const [i, values] of inwards.entries()) {
      drawLayer(values, (i + 0.55) / (layers.length + 0.1), Math.min(46, (0.66 * width) / layers.length));
    }
    node.classList.toggle("asleep", isUnused);
  };
  show([]);
  return { node: symbolOf(role, node), show };
}

/**
 * Input, encoder, code, decoder and output in a row. On a phone the two ends stand side by side, above the rest.
 * @param {HTMLElement} input @param {HTMLElement} code @param {HTMLElement} output @param {Proportions} proportions
 */
export function hourglass(input, code, output, proportions) {
  const [encoder, decoder] = [funnel("encoder", proportions), funnel("decoder", proportions)];
  const middle = div("waist", encoder.node, code, decoder.node);
  middle.setAttribute("style", `--height:${Math.max(units(proportions.height), units(proportions.neck))}`);
  const row = PHONE.matches ? [input, output, middle] : [input, middle, output];
  return { node: div("hourglass", ...row), encoder: encoder.show, decoder: decoder.show };
}
