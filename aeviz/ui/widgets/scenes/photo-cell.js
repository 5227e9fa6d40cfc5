// The pixels that one cell of the code depends on, and those that depend on it.
import { pause } from "../data/server.js";
import { clamp, magnitude, sum } from "../maths/arrays.js";
import { instruct } from "../parts/alternatives.js";
import { sentence } from "../parts/controls.js";
import { across, div, down, el, onPhone, percent, symbolOf } from "../parts/dom.js";
import { followArrows, followPointer } from "../parts/dragging.js";
import { hourglass } from "../parts/hourglass.js";
import { tinted } from "../parts/images.js";
import { difference, imageOf, strength } from "../photos/measures.js";
import { spatialModel } from "../photos/models.js";
import { photoPicker } from "../photos/photos.js";
import { codeGrid, modelRow, photoControls, square } from "../photos/views.js";

/** @typedef {import("../parts/figure.js").Image} Image */

const [MAGNIFIED_CELLS, DIM, REST_MS] = [9, 0.3, 300];

/** A large picture that is lit where the cell matters, and that influence magnified. @param {string} title @param {string} glow a colour @param {number} cell its side in pixels */
function influenceView(title, glow, cell) {
  const [whole, near] = [square(title, [20, 11.3]), square(`${title}, magnified`, [7, 11.3], true)];
  const [paper, outline] = [div("paper outlined"), el("i", { class: "outline" })];
  whole.canvas.replaceWith(paper);
  paper.append(whole.canvas, outline);
  near.rename(`${title}, magnified`, "Magnified");
  /** @param {number} top @param {number} left @param {number} side of the picture */
  const mark = (top, left, side) => {
    const [size, x, y] = [cell, left, top].map((pixels) => percent(pixels / side, 2));
    outline.setAttribute("style", `width:${size};height:${size};left:${x};top:${y}`);
  };
  /** @param {Image} picture @param {Image} influence @param {number} top @param {number} left */
  const show = (picture, influence, top, left) => {
    const [side, { pixels }] = [picture.shape[1], strength(influence)];
    const strongest = magnitude(pixels) || 1;
    const light = pixels.map((value) => value && (value / strongest) ** 0.25);
    /** @param {number} size of a square around the cell */
    const around = (size) =>
      imageOf([1, size, size], (_, v, u) => {
        const [y, x] = [top + v - (size - cell) / 2, left + u - (size - cell) / 2];
        return y >= 0 && y < side && x >= 0 && x < side ? light[y * side + x] : 0;
      });
    const columns = new Set();
    for (let i = 0; i < pixels.length; i++) if (pixels[i]) columns.add(i % side);
    const outside = 1 - (strongest * sum(around(cell).pixels.map((value) => value ** 4))) / (sum(pixels) || 1);
    const about = `It reaches ${columns.size} pixels across, and ${percent(outside)} of that is outside the cell's square.`;
    const lit = (/** @type {number} */ i) => DIM + (1 - DIM) * Math.min(1, 2 * light[i % light.length]);
    whole.show(
      imageOf(picture.shape, (_, __, ___, i) => picture.pixels[i] * lit(i)),
      about,
    );
    const magnified = around(MAGNIFIED_CELLS * cell);
    near.show(tinted(magnified.pixels, magnified.shape, "#000000", glow), about);
    return {
      width: columns.size === side ? "the whole picture" : `${columns.size} pixels across`,
      outside: percent(outside),
    };
  };
  return { whole, near, mark, show };
}

/** @param {SceneContext} context */
export default async function (context) {
  const model = await spatialModel(context);
  const { codec } = model;
  const { cell, side } = codec;
  const photos = photoPicker(context, codec);
  const at = context.settings.numbers("at", [0.42, 0.3], 0, 1);
  const [sees, paints] = [
    influenceView("What the cell sees", "#5ff5dc", cell),
    influenceView("What the cell paints", "#ffb070", cell),
  ];
  const [grid, told, decode, cells] = [codeGrid("The code", [15, 11]), sentence(), codec.decoder(), side / cell];
  const chosen = () => at.value.map((fraction) => clamp(Math.floor(fraction * cells), 0, cells - 1));
  for (const { whole } of [sees, paints]) {
    followPointer(whole.canvas, (to) => at.set(to));
    followArrows(
      whole.canvas,
      () => at.value,
      (to) => at.set(to),
      1 / cells,
    );
    instruct(whole.canvas, "Drag, or use the arrows, to choose a cell.");
  }
  at.follow(() => {
    for (const view of [sees, paints]) view.mark(cell * chosen()[1], cell * chosen()[0], side);
  });

  const shown = context.watch([photos.cell, at], async (isStale) => {
    const { photo, code } = await photos.load();
    const [column, row] = chosen();
    const place = row * cells + column;
    grid.show(code, place);
    if (codec.preview) {
      if (sees.whole.canvas.width === 1) sees.whole.show(photo);
      told.say("Asking the model…");
      await pause(REST_MS);
      if (isStale()) return;
    }
    const seen = sees.show(photo, await codec.slopes(photo, place), cell * row, cell * column);
    const drawn = await decode(code);
    const nudged = await decode(
      imageOf(code.shape, (_, v, u, i) => code.pixels[i] + Number(v === row && u === column)),
    );
    const painted = paints.show(drawn, difference(nudged, drawn), cell * row, cell * column);
    told.say(
      `The cell's own square is ${cell} pixels across. It sees {encoder|${seen.width}} and paints ` +
        `{decoder|${painted.width}}; ${painted.outside} of that paint lands outside the square.`,
    );
    context.live({ sees: seen.width, paints: painted.width });
  });
  if (!codec.preview) await shown;

  const ends = [symbolOf("encoder", sees.whole.node), symbolOf("decoder", paints.whole.node)];
  const diagram = hourglass(ends[0], grid.node, ends[1], { half: [11, 6], height: [20, 11], neck: [15, 11] });
  const words = down(38, onPhone(2, told.node), modelRow(model));
  const magnified = [symbolOf("encoder", sees.near.node), symbolOf("decoder", paints.near.node)].map((node) =>
    onPhone(1, node),
  );
  return [down(77, diagram.node, across(down(20, ...photoControls(photos)), magnified[0], words, magnified[1]))];
}
