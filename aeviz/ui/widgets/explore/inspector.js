// The example that was picked: itself, its reconstruction, what is known of it, and its neighbours in the full code.
import { closest } from "../maths/arrays.js";
import { el, symbolOf } from "../parts/dom.js";
import { picture } from "../parts/picture.js";
import { units } from "../parts/theme.js";
import { factNodes, factsOf } from "./facts.js";
import { gallery } from "./gallery.js";
import { original } from "./thumbnails.js";

/** @typedef {import("../data/cells.js").Cell<number>} Picked */

const NEIGHBOURS = 10; // as in aeviz/analysis/neighbours.py

/** @param {SceneContext} context @param {DatasetEncoding} encoding @param {number} usual */
export const pickedCell = (context, { count }, usual = 0) =>
  context.settings.cell("picked", usual, (point) => Number.isInteger(point) && point >= 0 && point < count);

/**
 * Joins the picked example to its neighbours on the map, and shows them. −1 picks none.
 * @param {SceneContext} context @param {import("./viewer.js").Viewer} viewer @param {Picked} picked
 * @param {string} name @param {{width: Size, lines?: number, withItself?: boolean}} options
 */
export function neighbourStrip(context, { map, encoding }, picked, name, { width, lines = 1, withItself = false }) {
  const across = (withItself ? NEIGHBOURS + 1 : NEIGHBOURS) / lines;
  const strip = gallery(context, encoding, name, { width, across, lines, picked, paged: false });
  /** @type {number[]} */
  let points = [];
  map.onPick = (point) => picked.set(point);
  map.marks.push((marker) => picked.value >= 0 && marker.picked(picked.value, points));
  picked.listen(() => picked.value >= 0 && map.reveal(picked.value));
  context.watch([picked], () => {
    const near = picked.value < 0 ? [] : closest(encoding.codes, encoding.code(picked.value), NEIGHBOURS, picked.value);
    points = near.map(({ index }) => index);
    const shown = withItself && near.length ? [{ index: picked.value, distance: 0 }, ...near] : near;
    strip.show({
      title: name,
      points: shown.map(({ index }) => index),
      scores: { distance: (n) => shown[n].distance },
    });
    return map.redraw();
  });
  return strip.node;
}

/** The picked example's name and all that is known of it. @param {SceneContext} context @param {DatasetEncoding} encoding @param {Picked} picked @param {Size[]} size */
export function factSheet(context, encoding, picked, [width, height]) {
  const [file, facts] = [el("p", { class: "file" }), el("dl", { class: "facts" })];
  context.watch([picked], async () => {
    const point = picked.value;
    const [nameOf, known] = await Promise.all([encoding.fileNames(), factsOf(encoding, point)]);
    file.replaceChildren(el("bdi", {}, nameOf(point)));
    file.title = nameOf(point);
    facts.replaceChildren(...factNodes(known));
  });
  const style = `--width:${units(width)};--height:${units(height)}`;
  const attributes = { class: "fact-sheet", style, tabindex: 0, role: "group", "aria-label": "What is known of it" };
  return el("div", attributes, file, facts);
}

/** The picked example and its reconstruction: two pictures, or one drawing with both. @param {SceneContext} context @param {import("./loading.js").Opened} opened @param {Picked} picked @param {Size[]} size of each */
export function pickedPictures(context, { encoding, model }, picked, [width, height]) {
  const [own, rebuilt] = [picture("Original", width, height), picture("Rebuilt", width, height)];
  const { isOverlaid } = encoding.look;
  if (isOverlaid) own.rename("Original", "Picked, and as rebuilt");
  context.watch([picked], async () => {
    const point = picked.value;
    const decoding = model.decode(encoding.code(point), encoding.classOf(point));
    const [x, decoded] = await Promise.all([original(encoding, point), decoding]);
    own.show(x, model.kind, decoded);
    if (!isOverlaid) rebuilt.show(decoded, model.kind);
  });
  return isOverlaid ? [own.node] : [own.node, symbolOf("decoder", rebuilt.node)];
}
