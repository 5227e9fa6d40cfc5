// The first thing seen: digits pass through a real autoencoder with two latents, until someone touches the scene.
import { digit } from "../data/digit.js";
import { limits } from "../data/limits.js";
import { recall } from "../data/storage.js";
import { chaptersOf } from "../lecture/bar.js";
import { settingsOf } from "../lecture/settings.js";
import { inverseCdf } from "../maths/gaussian.js";
import { tour } from "../maths/manifold.js";
import { loadPreviewCodes } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { modelPicker } from "../models/picker.js";
import { buttons } from "../parts/controls.js";
import { down, el, grouped, listed, symbolOf } from "../parts/dom.js";
import { hourglass } from "../parts/hourglass.js";
import { modelInput } from "../parts/input.js";
import { picture } from "../parts/picture.js";
import { plane } from "../parts/plane.js";
import { classKey, showCodes } from "../parts/scatter.js";
import { lastPlace, score } from "../reading/progress.js";

const [TOURED, SECONDS_EACH] = [20, 1.3];

/** The card of the chapter that the reader is in leads to where she left off. @param {SceneContext} context */
function chapters(context) {
  const place = recall("presenting") ? undefined : lastPlace(context.outline);
  const cards = chaptersOf(context.outline).map(([name, topics], i) => {
    if (place?.topic.chapter === name) {
      const link = context.link(place.topic.page, "", { ...settingsOf(place.topic.page), scene: place.scene.name });
      link.append(el("b", {}, `Go on: ${place.topic.menu}`), el("span", {}, score(context.outline)));
      return el("li", { class: "here" }, link);
    }
    const [link, isStart] = [context.link(topics[0].page, ""), !i && !place];
    link.append(
      el("b", {}, isStart ? `Start here: ${name}` : `${i + 1} · ${name}`),
      el("span", {}, context.given.chapters[name] ?? ""),
    );
    return el("li", { class: isStart && "here" }, link);
  });
  return el("ol", { class: "topics" }, ...cards);
}

/** @param {SceneContext} context */
export default async function (context) {
  if (!context.catalog.models.some(context.fits)) return [down(77, chapters(context))];
  const summary = modelPicker(context, context.fits).summary();
  const pad = modelInput(context, summary, { width: 19 });
  const [model, previewCodes, input] = await Promise.all([loadModel(summary), loadPreviewCodes(summary), pad]);

  // The point is where the encoder puts the input, until it is dragged free.
  const z = context.settings.numbers("z", [0, 0], -1e4, 1e4);
  const free = context.settings.flag("free");
  let isEncoding = false;
  z.listen(() => isEncoding || free.set(true));
  context.settings.onOtherInput(input.cell, () => free.set(false));

  const map = plane("Its code: drag it", [19.5, 14.5]);
  const decoded = picture("Decoded", [19, 11.3]);
  symbolOf("code", map.node).classList.add("centred");
  showCodes(map, previewCodes.codes, previewCodes.labels, summary.data.label_names);
  map.dragCell(z);
  decoded.animate((t) => model.decode(tour(t).map(inverseCdf)), model.shape, 150);

  const own = input.cell.value;
  const tourOfDigits = context.player("Play", TOURED * SECONDS_EACH, (t) => {
    const step = Math.floor(t * TOURED);
    input.cell.set(step ? (limits.FIRST_DIGIT + step) % limits.TEST_DIGITS : own);
  });
  context.signal.addEventListener("abort", () => tourOfDigits.playing.value && input.cell.set(own));
  tourOfDigits.node.hidden = input.cell === digit && typeof own !== "number"; // a drawing is not played over
  const key = classKey(summary.data.label_names);
  const output = down(19, symbolOf("decoder", decoded.node), buttons(tourOfDigits.node), key);
  const diagram = hourglass(input.node, map.node, output, { half: [9.75, 4.5], height: [19.5, 11], neck: [9, 6] });
  await context.watch([input.cell, free], async () => {
    const read = await model.read(await input.pixels());
    diagram.encoder(read.hidden, free.value);
    isEncoding = true;
    if (!free.value) z.set([...read.z]);
    isEncoding = false;
  });
  await context.watch([z], async () => {
    const { pixels, hidden } = await model.draw(z.value);
    decoded.show(pixels, model.shape);
    diagram.decoder(hidden);
    map.marks((pen) => pen.probe(z.value));
    context.value("code", `(${listed(z.value)})`);
    context.live({ code: listed(z.value), inputs: grouped(pixels.length) });
  });
  if (!tourOfDigits.node.hidden) tourOfDigits.untilTouched();
  return [down(77, diagram.node, chapters(context))];
}
