// The image that was picked: itself, its reconstruction, what is known of it, and its neighbours in the full code.
import { closest } from "../maths/arrays.js";
import { el, symbolOf } from "../parts/dom.js";
import { picture } from "../parts/picture.js";
import { brief } from "./colourings.js";
import { gallery } from "./gallery.js";
import { original } from "./thumbnails.js";

/** @typedef {import("../data/cells.js").Cell<number>} Picked */

const NEIGHBOURS = 10; // as in aeviz/analysis/neighbours.py

/** @param {SceneContext} context @param {DatasetEncoding} encoding @param {number} usual */
export const pickedCell = (context, { count }, usual = 0) =>
  context.settings.cell("picked", usual, (point) => Number.isInteger(point) && point >= 0 && point < count);

/**
 * Joins the picked image to its neighbours on the map, and shows them in a row. −1 picks none.
 * @param {SceneContext} context @param {import("./viewer.js").Viewer} viewer @param {Picked} picked
 * @param {string} name @param {Size} width
 */
export function neighbourStrip(context, { map }, picked, name, width, withItself = false) {
  const { encoding } = map;
  const across = withItself ? NEIGHBOURS + 1 : NEIGHBOURS;
  const strip = gallery(context, encoding, name, { width, across, lines: 1, picked, paged: false });
  /** @type {number[]} */
  let points = [];
  map.onPick = (point) => picked.set(point);
  map.marks.push((marker) => picked.value >= 0 && marker.picked(picked.value, points));
  picked.listen(() => picked.value >= 0 && map.reveal(picked.value));
  context.watch([picked], () => {
    const near = picked.value < 0 ? [] : closest(encoding.codes, encoding.code(picked.value), NEIGHBOURS, picked.value);
    points = near.map(({ index }) => index);
    const shown = withItself && near.length ? [{ index: picked.value, distance: 0 }, ...near] : near;
    const distances = shown.map(({ distance }) => distance);
    strip.show({ title: name, points: shown.map(({ index }) => index), scores: ["distance", distances] });
    return map.redraw();
  });
  return strip.node;
}

/** @param {SceneContext} context @param {import("./loading.js").Opened} opened @param {Picked} picked @param {number} side of each picture */
export function inspector(context, { encoding, model }, picked, side) {
  const [own, rebuilt] = [picture("Original", side), picture("Rebuilt", side)];
  const [file, facts] = [el("p", { class: "file" }), el("dl")];
  context.watch([picked], async () => {
    const point = picked.value;
    const [image, pixels, nameOf] = await Promise.all([
      original(encoding, point),
      model.decode(encoding.code(point), encoding.classOf(point)),
      encoding.fileNames(),
    ]);
    own.draw(image);
    rebuilt.show(pixels, model.shape);
    file.replaceChildren(el("bdi", {}, nameOf(point)));
    file.title = nameOf(point);
    const measured = encoding.columns.filter(({ key }) => ["error", "kl"].includes(key));
    const lines = [
      ["label", encoding.labelOf(point)],
      ["split", encoding.splitOf(point)],
      ...measured.map(({ name, values }) => [name, brief(values[point])]),
    ];
    const known = lines.filter(([, text]) => text);
    facts.replaceChildren(...known.flatMap(([term, text]) => [el("dt", {}, term), el("dd", { title: text }, text)]));
  });
  return el("div", { class: "inspector" }, own.node, symbolOf("decoder", rebuilt.node), el("div", {}, file, facts));
}
