// A disc of one photo's code, blended into another's.
import { clamp } from "../maths/arrays.js";
import { instruct } from "../parts/alternatives.js";
import { sentence, slider } from "../parts/controls.js";
import { div, el, fixed, percent, symbolOf } from "../parts/dom.js";
import { followArrows, followPointer } from "../parts/dragging.js";
import { imageOf, psnr } from "../photos/measures.js";
import { spatialModel } from "../photos/models.js";
import { photoPicker } from "../photos/photos.js";
import { codeGrid, decodedView, SIZES, workbench } from "../photos/views.js";

/** @typedef {import("../parts/figure.js").Image} Image */

const ALL = 1.5; // a radius that covers the square from any centre

/** @param {SceneContext} context */
export default async function (context) {
  const model = await spatialModel(context);
  const { codec } = model;
  const photos = photoPicker(context, codec);
  const others = photoPicker(context, codec, {
    key: "other",
    label: "Take cells from",
    first: photos.cell.value === "cat" ? "astronaut" : "cat",
  });
  const at = context.settings.numbers("at", [0.4, 0.36], 0, 1);
  const size = context.settings.number("size", 0.45, {
    min: 0.1,
    max: 1,
    format: (each) => (each < 1 ? percent(each) : "all"),
  });
  const amount = context.settings.number("amount", 1, { min: 0, max: 1, format: (each) => percent(each) });
  const radius = () => (size.value < 1 ? size.value / 2 : ALL);

  /** It serves codes and photos alike; the disc's edge is one cell soft. @param {Image} a @param {Image} b */
  const blended = (a, b) => {
    const [side, cells, [x, y], reach] = [a.shape[1], codec.side / codec.cell, at.value, radius()];
    const { pixels: mask } = imageOf([1, side, side], (_, v, u) => {
      const distance = Math.sqrt(((u + 0.5) / side - x) ** 2 + ((v + 0.5) / side - y) ** 2);
      return amount.value * clamp((reach - distance) * cells + 0.5, 0, 1);
    });
    return imageOf(a.shape, (_, v, u, i) => a.pixels[i] + mask[v * side + u] * (b.pixels[i] - a.pixels[i]));
  };
  const both = () => Promise.all([photos.load(), others.load()]);
  const [grid, told] = [codeGrid("The mixed code", SIZES.code), sentence()];
  const output = decodedView(context, codec, "The picture", SIZES.output, async (drawn) => {
    const [a, b] = await both();
    const alike = fixed(psnr(drawn, blended(a.photo, b.photo)), 1);
    told.say(`The {code|codes} are mixed. Against the same mix of pixels, the picture scores {decoder|${alike} dB}.`);
    context.live({ alike });
  });
  const [paper, outline] = [div("paper outlined"), el("i", { class: "outline round" })];
  output.canvas.replaceWith(paper);
  paper.append(output.canvas, outline);
  followPointer(output.canvas, (to) => at.set(to));
  followArrows(
    output.canvas,
    () => at.value,
    (to) => at.set(to),
    0.03,
  );
  instruct(output.canvas, "Drag, or use the arrows, to move the disc.");

  await context.watch([photos.cell, others.cell, at, size, amount], async () => {
    const [width, left, top] = [2 * radius(), ...at.value.map((centre) => centre - radius())].map((each) =>
      percent(each, 1),
    );
    outline.setAttribute("style", `width:${width};height:${width};left:${left};top:${top}`);
    const [a, b] = await both();
    const code = blended(a.code, b.code);
    grid.show(code);
    output.code.set(code);
  });
  const controls = [others.node, slider("Size of the disc", size), symbolOf("code", slider("Blend", amount))];
  return workbench({ controls, code: grid.node, output: output.node, told: told.node }, photos, model);
}
