// One slider per latent, and one large picture that follows the slider in hand.
import { Cell } from "../data/cells.js";
import { descending, range, row, stack } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { REACH, swing, traversal, withValue } from "../maths/traversal.js";
import { axisLabel, ladderAxes, toCode, toSliders } from "../models/axes.js";
import { isVae, ladderOf, loadPreviewCodes } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { modelPicker } from "../models/picker.js";
import { button, buttons, integers, note } from "../parts/controls.js";
import { across, div, down, el, fixed, onPhone, symbolOf } from "../parts/dom.js";
import { mosaic } from "../parts/images.js";
import { modelInput } from "../parts/input.js";
import { latentSlider } from "../parts/latent.js";
import { picture, strip } from "../parts/picture.js";
import { PHONE } from "../parts/theme.js";

const [MAX_ROWS, STEPS, GRID_WIDTH, LIST_HEIGHT] = [10, 7, 20, 25];
const SWING = 2.5;
const MIN_NATS = 0.05; // a slider that carries less does nothing that can be seen

/** @param {SceneContext} context */
export default async function (context) {
  const more = context.more("Every latent at once");
  const picker = modelPicker(context, context.fits, { forgets: ["moved", "held", "sample"] });
  const { latents } = picker.summary().recipe;
  const current = async () => {
    const summary = picker.summary();
    const loading = Promise.all([loadModel(summary), ladderAxes(picker.models, summary), loadPreviewCodes(summary)]);
    const [model, all, previewCodes] = await loading;
    const axes = all.map((axis) => ({ ...axis, active: axis.active && (axis.kl ?? 1) >= MIN_NATS }));
    /** @param {number[][]} lines of slider positions */
    const codes = (lines) => stack(lines.map((values) => toCode(axes, values)));
    /** @param {number} i */
    const stored = (i) => toSliders(axes, row(previewCodes.codes, i % previewCodes.latents[0].length, latents));
    const order = descending(axes.map(({ kl, scale, active }) => (kl ?? Math.abs(scale)) + 1e6 * Number(active)));
    const rows = order.slice(0, Math.min(MAX_ROWS, axes.filter(({ active }) => active).length || 1));
    return { model, axes, codes, stored, order, rows };
  };
  /** @param {number} i */
  const otherwise = (i) => current().then(({ model, codes, stored }) => model.decode(codes([stored(i)])));
  const input = await modelInput(context, picker.summary(), { otherwise });

  // A slider shows the start's value until it is moved. The start is the input, or else a draw from the prior.
  const untouched = () => range(latents).map(() => null);
  /** @param {any} value */
  const isMove = (value) => value === null || (Number.isFinite(value) && Math.abs(value) <= REACH + 1e-6);
  /** @param {any} list */
  const areMoves = (list) => Array.isArray(list) && list.length === latents && list.every(isMove);
  /** @type {Cell<(number | null)[]>} */
  const moved = context.settings.cell("moved", untouched(), areMoves);
  const sample = context.settings.number("sample", 0, integers(0, 2 ** 31));
  const held = context.settings.choice("held", (await current()).order[0], range(latents));
  const startOver = () => moved.set(untouched());
  input.cell.listen(() => [sample.set(0), startOver()], context.signal);
  sample.listen(startOver);
  /** @param {number} slot @param {number} position */
  const move = (slot, position) => {
    held.set(slot);
    moved.set(moved.value.map((old, i) => (i === slot ? position : old)));
  };
  const play = context.player("Play", 4, (t) => move(held.value, swing(t, SWING)));

  const sliders = range(latents).map((slot) => latentSlider(REACH, (position) => move(slot, position)));
  const [open, folded, foldedTitle] = [div("latents captioned"), div("folded"), el("summary")];
  const fold = el("details", {}, foldedTitle, folded);
  const size = more ? 17 : 24;
  const decoded = picture("Decoded", [size, 11.3]);
  const grid = more ? picture("Traversal grid", [GRID_WIDTH, 23.5]) : strip("", [size, 23.5], STEPS);
  grid.node.classList.toggle("bare", !more);
  await context.watch([picker.cell], async () => {
    const { axes, rows, order, model } = await current();
    for (const [slot, axis] of axes.entries()) sliders[slot].follow(axis);
    const rest = order.slice(rows.length);
    open.replaceChildren(...rows.map((slot) => sliders[slot].node));
    folded.replaceChildren(...rest.map((slot) => sliders[slot].node));
    fold.hidden = !rest.length;
    foldedTitle.textContent = `${rest.length} ${rest.some((slot) => axes[slot].active) ? "more" : "unused"}`;
    const tile = (GRID_WIDTH / STEPS) * (model.shape[1] / model.shape[2]);
    const height = Math.min(LIST_HEIGHT / rows.length, more ? tile : 4);
    open.style.setProperty("--row", String(height));
    if (more) grid.canvas.style.setProperty("--height", String((PHONE.matches ? 3.3 : height) * rows.length));
    const { rung, measures } = model.summary;
    context.value("prior", isVae(model.summary) ? `${rung} × ${fixed(measures.kl, 1)} nats` : "");
  });

  const now = new Cell({ values: range(latents).map(() => 0), label: 0 });
  /** @type {{of: unknown[], start: ArrayLike<number>, label: number} | undefined} */
  let read;
  await context.watch([picker.cell, input.cell, sample, moved, held], async () => {
    const { model, axes, codes } = await current();
    const of = [picker.cell.value, input.cell.value, sample.value];
    if (!read || read.of.some((each, i) => each !== of[i])) {
      const { z, label } = await model.read(await input.pixels());
      read = { of, label, start: sample.value ? new Random(sample.value).normals(latents) : toSliders(axes, z) };
    }
    const { start, label } = read;
    const values = moved.value.map((value, slot) => value ?? start[slot]);
    decoded.show(await model.decode(codes([values]), label), model.shape);
    decoded.remark(axisLabel(axes[held.value]));
    for (const [slot, value] of values.entries()) sliders[slot].show(value);
    now.set({ values, label });
  });

  /** @param {number[][]} lines @param {number} columns */
  const sheet = async (lines, columns) => {
    const { model, codes } = await current();
    return mosaic(await model.background.decode(codes(lines), now.value.label), model.shape, columns);
  };
  decoded.saves.gif = (t) => sheet([withValue(now.value.values, held.value, swing(t, SWING))], 1);
  if (more) {
    grid.saves.gif = async (t) => {
      const { stored, rows } = await current();
      const starts = [now.value.values, ...range(STEPS - 1).map((i) => stored(i + 1))];
      const lines = rows.flatMap((slot) => starts.map((start) => withValue(start, slot, swing(t, SWING))));
      return sheet(lines, STEPS);
    };
  }
  context.watchSlowly([now], async () => {
    const { axes, rows } = await current();
    if (!more) grid.rename(`Along ${axisLabel(axes[held.value])}`, "");
    const lines = (more ? rows : [held.value]).flatMap((slot) => traversal(now.value.values, slot, STEPS, SWING));
    grid.draw(await sheet(lines, STEPS));
  });

  const summary = picker.summary();
  const drawSample = button("Sample", () => sample.set(sample.value + 1));
  const tools = buttons(play.node, drawSample, button("Undo moves", startOver));
  const ladder = isVae(summary) && symbolOf("prior", picker.steps("β", ladderOf(picker.models, summary)));
  const keepsClass = "Trained with labels: the decoder is told the class, so the sliders keep it.";
  const remark = note(summary.code.classes ? keepsClass : summary.caveat);
  const stepping = [tools, ladder, remark].map((node) => node && onPhone(2, node));
  return [
    down(14, input.node, onPhone(3, picker.node), ...(more ? [] : stepping.slice(1))),
    down(size, decoded.node, ...(more ? stepping : [onPhone(2, grid.node)])),
    onPhone(1, down(more ? 21 : 34, open, more ? fold : across(fold, down(22, tools)))),
    more && onPhone(2, grid.node),
  ];
}
