// Painting on one channel of a photo's code.
import { button, buttons, sentence, slider } from "../parts/controls.js";
import { counted, fixed, grouped, symbolOf } from "../parts/dom.js";
import { followPen } from "../parts/dragging.js";
import { areStrokes, painted, startStroke } from "../photos/brush.js";
import { spatialModel } from "../photos/models.js";
import { photoPicker } from "../photos/photos.js";
import { aboutChannel, channelPicker, decodedView, SIZES, shaded, square, workbench } from "../photos/views.js";

/** @typedef {import("../parts/figure.js").Image} Image */
/** @typedef {import("../photos/brush.js").Stroke} Stroke */

/** @param {SceneContext} context */
export default async function (context) {
  const model = await spatialModel(context);
  const { codec } = model;
  const [photos, channel] = [photoPicker(context, codec), channelPicker(context, codec)];
  const value = context.settings.number("value", 2, { min: -3, max: 3, step: 0.1, format: (each) => fixed(each, 1) });
  const width = context.settings.number("width", 3, {
    min: 1,
    max: 6,
    step: 1,
    format: (each) => counted(each, "cell"),
  });
  const strokes = context.settings.cell("strokes", /** @type {Stroke[]} */ ([]), areStrokes);
  context.settings.onOtherInput(photos.cell, () => strokes.set([]));
  const [sheet, told] = [square("The channel", SIZES.code, true), sentence()];
  const output = decodedView(context, codec, "The picture", SIZES.output);
  let { code: original } = await photos.load();

  /** @param {Image} code */
  const show = (code) => {
    output.code.set(code);
    channel.show(code);
    sheet.show(shaded(code, channel.cell.value), aboutChannel(code, channel.cell.value));
    sheet.rename("The channel", `Paint on channel ${channel.cell.value + 1}`);
    const changed = code.pixels.reduce((count, each, i) => count + Number(each !== original.pixels[i]), 0);
    const total = grouped(code.pixels.length);
    told.say(
      changed
        ? `You have changed {code|${grouped(changed)}} of its ${total} numbers.`
        : `The {code|code} has ${total} numbers, and all are still the photo's.`,
    );
    context.live({ changed: grouped(changed), total });
  };
  await context.watch([photos.cell, strokes, channel.cell], async () => {
    original = (await photos.load()).code;
    show(painted(original, strokes.value));
  });

  /** @param {number[]} points @returns {Stroke} */
  const strokeThrough = (points) => ({
    channel: channel.cell.value,
    value: value.value,
    radius: width.value / 2,
    points,
  });
  let stroke = strokeThrough([]);
  let moveTo = startStroke(original, stroke);
  /** @type {import("../parts/dragging.js").OnDrag} */
  const onDrag = (at, isStarting) => {
    if (isStarting) {
      stroke = strokeThrough([]);
      moveTo = startStroke(output.code.value ?? original, stroke);
    }
    const rounded = at.map((fraction) => Math.round(1000 * fraction) / 1000);
    stroke.points.push(...rounded);
    show(moveTo(rounded));
  };
  for (const { canvas } of [sheet, output]) followPen(canvas, onDrag, () => strokes.set([...strokes.value, stroke]));

  const stripe = () => {
    const height = (0.55 + 0.13 * strokes.value.length) % 1;
    strokes.set([...strokes.value, strokeThrough([0.12, height, 0.88, height])]);
  };
  const actions = buttons(
    button("Paint a stripe", stripe),
    button("Undo", () => strokes.set(strokes.value.slice(0, -1))),
    button("Clear", () => strokes.set([])),
  );
  const controls = [channel.node, symbolOf("code", slider("Paint the value", value)), slider("Brush", width), actions];
  return workbench(
    { controls, code: symbolOf("code", sheet.node), output: output.node, told: told.node },
    photos,
    model,
  );
}
