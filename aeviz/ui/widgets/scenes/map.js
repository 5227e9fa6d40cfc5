// The first thing seen: a point that wanders over the 2-D map until someone takes hold of it.
import { FITS, loadAtlas } from "../data/catalog.js";
import { loadModel } from "../data/model.js";
import { inverseCdf } from "../maths/gaussian.js";
import { tour } from "../maths/manifold.js";
import { buttons } from "../parts/controls.js";
import { down, el, fixed } from "../parts/dom.js";
import { modelPicker } from "../parts/picker.js";
import { picture } from "../parts/picture.js";
import { plane } from "../parts/plane.js";
import { classKey, showCodes } from "../parts/scatter.js";

/** @param {import("../shell/lesson.js").Lesson} lesson */
function topics(lesson) {
  const items = lesson.around.outline.slice(1).map(({ page, menu, title }) => {
    const link = lesson.around.link(page, menu);
    link.append(el("span", {}, title));
    return el("li", {}, link);
  });
  return down(27.5, el("ol", { class: "topics" }, ...items));
}

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  /** @type {import("../data/catalog.js").Fits} */
  const isFlat = (model) => FITS.manifold(model) && model.recipe.latents === 2;
  if (!lesson.catalog.models.some(isFlat)) return [topics(lesson)];
  const summary = modelPicker(lesson, isFlat, "vae-2").summary();
  const [model, atlas] = await Promise.all([loadModel(summary), loadAtlas(summary)]);

  const z = lesson.numbers("z", [0, 0], -1e4, 1e4);
  const map = plane("Test images, by their codes", [27.5, 15]);
  const decoded = picture("Decoded", [19, 7.6]);
  showCodes(map, atlas.codes, atlas.labels, summary.data.label_names);

  const wander = lesson.player("Wander", 60, (t) => z.set(tour(t).map(inverseCdf)));
  const held = lesson.choice("held", false, [false, true]);
  wander.playing.set(!held.value && !matchMedia("(prefers-reduced-motion: reduce)").matches);
  map.drag(
    () => z.value,
    (point) => {
      wander.stop();
      held.set(true);
      z.set(point);
    },
  );
  decoded.saves.gif = async (t) => ({ pixels: await model.decode(tour(t).map(inverseCdf)), shape: model.shape });
  decoded.saves.frames = 150;

  const where = el("p", { class: "formula" });
  await lesson.watch([z], async () => {
    map.marks((pen) => pen.probe(z.value));
    where.textContent = `z = (${z.value.map((value) => fixed(value)).join(", ")})`;
    decoded.show(await model.decode(z.value), model.shape);
  });
  return [
    map.node,
    down(19, decoded.node, where, buttons(wander.node), classKey(summary.data.label_names)),
    topics(lesson),
  ];
}
