// The image that was picked: itself, its reconstruction, what is known of it, and its neighbours in the full code.
import { el, symbolOf } from "../parts/dom.js";
import { picture } from "../parts/picture.js";
import { brief } from "./colourings.js";
import { gallery } from "./gallery.js";
import { closest } from "./geometry.js";
import { original } from "./thumbnails.js";

/** @typedef {import("../shell/lesson.js").Lesson} Lesson */
/** @typedef {import("../data/cells.js").Cell<number>} Picked */

const NEIGHBOURS = 10; // as in aeviz/analysis/neighbours.py

/** @param {Lesson} lesson @param {import("./survey.js").Survey} survey @param {number} usual */
export const pickedCell = (lesson, { count }, usual = 0) =>
  lesson.cell("picked", usual, (point) => Number.isInteger(point) && point >= 0 && point < count);

/**
 * Joins the picked image to its neighbours on the map, and shows them in a row. −1 picks none.
 * @param {Lesson} lesson @param {import("./viewer.js").Viewer} viewer @param {Picked} picked
 * @param {string} name @param {import("../parts/theme.js").Size} width
 */
export function neighbourStrip(lesson, { map }, picked, name, width, withItself = false) {
  const { survey } = map;
  const strip = gallery(lesson, survey, name, {
    width,
    across: NEIGHBOURS + Number(withItself),
    lines: 1,
    picked,
    paged: false,
  });
  /** @type {number[]} */
  let points = [];
  map.onPick = (point) => picked.set(point);
  map.marks.push((marker) => picked.value >= 0 && marker.picked(picked.value, points));
  picked.listen(() => picked.value >= 0 && map.reveal(picked.value));
  lesson.watch([picked], () => {
    const near = picked.value < 0 ? [] : closest(survey.codes, survey.code(picked.value), NEIGHBOURS, picked.value);
    points = near.map(({ index }) => index);
    const shown = withItself && near.length ? [{ index: picked.value, distance: 0 }, ...near] : near;
    strip.show({
      title: name,
      points: shown.map(({ index }) => index),
      scores: ["distance", shown.map(({ distance }) => distance)],
    });
    return map.redraw();
  });
  return strip.node;
}

/** @param {Lesson} lesson @param {import("./opening.js").Opened} opened @param {Picked} picked @param {number} side of each picture */
export function inspector(lesson, { survey, model }, picked, side) {
  const [own, rebuilt] = [picture("Original", side), picture("Rebuilt", side)];
  const [file, facts] = [el("p", { class: "file" }), el("dl")];
  lesson.watch([picked], async () => {
    const point = picked.value;
    const [image, pixels, nameOf] = await Promise.all([
      original(survey, point),
      model.decode(survey.code(point), survey.classOf(point)),
      survey.fileNames(),
    ]);
    own.draw(image);
    rebuilt.show(pixels, model.shape);
    file.replaceChildren(el("bdi", {}, nameOf(point)));
    file.title = nameOf(point);
    const measured = survey.columns.filter(({ key }) => ["error", "kl"].includes(key));
    const lines = [
      ["label", survey.labelOf(point)],
      ["split", survey.splitOf(point)],
      ...measured.map(({ name, values }) => [name, brief(values[point])]),
    ];
    facts.replaceChildren(
      ...lines.flatMap(([term, text]) => (text ? [el("dt", {}, term), el("dd", { title: text }, text)] : [])),
    );
  });
  return el("div", { class: "inspector" }, own.node, symbolOf("decoder", rebuilt.node), el("div", {}, file, facts));
}
