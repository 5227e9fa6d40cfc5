// One slider per latent, and one large picture that follows the slider in hand.
import { Cell } from "../data/cells.js";
import { kindOf } from "../kinds/kind.js";
import { clamp, descending, range, row, stack } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { REACH, swing, traversal, withValue } from "../maths/traversal.js";
import { axisLabel, ladderAxes, symbol, toCode, toSliders, within } from "../models/axes.js";
import { isVae, ladderOf, loadPreviewCodes } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { renamed } from "../models/names.js";
import { nameButton } from "../models/naming.js";
import { modelPicker } from "../models/picker.js";
import { button, buttons, integers, note } from "../parts/controls.js";
import { div, down, el, fixed, onPhone, symbolOf } from "../parts/dom.js";
import { modelInput } from "../parts/input.js";
import { latentSlider } from "../parts/latent.js";
import { picture, strip } from "../parts/picture.js";
import { PHONE } from "../parts/theme.js";

const [MAX_ROWS, STEPS, GRID_WIDTH, LIST_HEIGHT] = [10, 7, 20, 25];
const [FEW_LATENTS, MIN_ROW, MAX_ROW] = [3, 2.5, 5.2]; // so few have all their sweeps on show; a slider's height in units
const [FEW_SLIDERS_HEIGHT, FEW_SWEEPS_HEIGHT] = [8.7, 11.2];
const TOLD_LENGTH = 75; // characters of the columns that a slider is said to move
const ONE_LINE = "overflow:hidden;text-overflow:ellipsis;white-space:nowrap";
const SWING = 2.5;
const ACROSS = `along the slider, to ${SWING} standard deviations on either side`;
const MIN_NATS = 0.05; // a slider that carries less does nothing that can be seen

/** @param {SceneContext} context */
export default async function (context) {
  const more = context.more("Every latent at once");
  const picker = modelPicker(context, context.fits, { forgets: ["moved", "held", "sample"] });
  const [{ latents }, kind] = [picker.summary().recipe, kindOf(picker.summary())];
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
  context.settings.onOtherInput(input.cell, () => [sample.set(0), startOver()]);
  sample.listen(startOver);
  /** @param {number} slot @param {number} position */
  const move = (slot, position) => {
    held.set(slot);
    moved.set(moved.value.map((old, i) => (i === slot ? position : old)));
  };
  const play = context.player("Play", 4, (t) => move(held.value, swing(t, SWING)));

  const sliders = range(latents).map((slot) => latentSlider(REACH, (position) => move(slot, position)));
  const [list, moves] = [el("div", { class: "latents" }), note()];
  list.style.overflowY = "auto";
  for (const { node } of sliders) node.firstElementChild?.setAttribute("style", ONE_LINE);
  const unfolded = new Cell(false);
  const fold = button("", () => unfolded.set(!unfolded.value));
  const isFew = !more && latents <= FEW_LATENTS;
  const showsAll = more || isFew;
  const size = more ? 17 : isFew ? 27 : 24;
  const decoded = picture("Decoded", [size, 11.3]);
  const grid = more
    ? picture("Traversal grid", [GRID_WIDTH, 23.5])
    : strip(isFew ? "Each row sweeps one latent" : "", [isFew ? 33 : size, 23.5], STEPS, isFew ? latents : 1);
  grid.node.classList.toggle("bare", !showsAll);
  const room = isFew ? FEW_SLIDERS_HEIGHT : LIST_HEIGHT - (kind.columns.length ? 3 : 0);
  await context.watch([picker.cell, unfolded, renamed], async () => {
    const { axes, rows, order, model } = await current();
    for (const [slot, axis] of axes.entries()) sliders[slot].follow(axis);
    const [rest, listed] = [order.slice(rows.length), unfolded.value ? order : rows];
    list.replaceChildren(...listed.map((slot) => sliders[slot].node));
    const folded = `${rest.length} ${rest.some((slot) => axes[slot].active) ? "more" : "unused"}`;
    Object.assign(fold, { hidden: !rest.length, textContent: folded });
    fold.setAttribute("aria-expanded", String(unfolded.value));
    const tile = Math.min(room / rows.length, GRID_WIDTH / STEPS / kind.aspect);
    const height = more ? tile : clamp(room / listed.length, MIN_ROW, MAX_ROW);
    list.style.setProperty("--row", String(height));
    list.style.maxHeight = PHONE.matches ? "" : `calc(${room + 0.1} * var(--u))`;
    const lineHeight = PHONE.matches
      ? 23.5 / STEPS
      : more
        ? tile
        : Math.min(33 / STEPS, FEW_SWEEPS_HEIGHT / rows.length);
    if (showsAll) grid.canvas.style.setProperty("--height", String(lineHeight * rows.length));
    const { rung, measures } = model.summary;
    const kl = isVae(model.summary) ? fixed(measures.kl, 1) : "";
    context.value("prior", kl && `${rung} × ${kl} nats`);
    context.live({ used: axes.filter(({ active }) => active).length, latents, beta: rung, kl });
  });

  const now = new Cell({ values: range(latents).map(() => 0), label: 0, axis: (await current()).axes[0] });
  /** @type {{of: unknown[], start: ArrayLike<number>, label: number, drawn: Float32Array} | undefined} */
  let read;
  await context.watch([picker.cell, input.cell, sample, moved, held, renamed], async () => {
    const { model, axes, codes } = await current();
    const of = [picker.cell.value, input.cell.value, sample.value];
    if (!read || read.of.some((each, i) => each !== of[i])) {
      const { z, label } = await model.read(await input.pixels());
      const start = sample.value ? new Random(sample.value).normals(latents) : toSliders(axes, z);
      read = { of, label, start, drawn: await model.decode(codes([[...start]]), label) };
    }
    const { start, label, drawn } = read;
    const values = moved.value.map((value, slot) => value ?? start[slot]);
    if (moved.value.every((value) => value === null)) decoded.show(drawn, kind);
    else decoded.show(await model.decode(codes([values]), label), kind, drawn);
    decoded.remark(kind.columns.length ? "" : axisLabel(axes[held.value]));
    for (const [slot, value] of values.entries()) sliders[slot].show(value);
    now.set({ values, label, axis: axes[held.value] });
  });

  /** @param {number[][]} lines */
  const decodeAll = async (lines) => {
    const { model, codes } = await current();
    return model.background.decode(codes(lines), now.value.label);
  };
  decoded.animate((t) => decodeAll([withValue(now.value.values, held.value, swing(t, SWING))]), kind);
  if (showsAll) {
    grid.saves.gif = async (t) => {
      const { stored, rows } = await current();
      const starts = [now.value.values, ...range(STEPS - 1).map((i) => stored(i + 1))];
      const lines = rows.flatMap((slot) => starts.map((start) => withValue(start, slot, swing(t, SWING))));
      return kind.sheet(await decodeAll(lines), STEPS);
    };
  }
  context.watchSlowly([now], async () => {
    const [{ axes, rows }, { values, axis }] = [await current(), now.value];
    if (!showsAll) grid.rename(`Along ${axisLabel(axis)}`, "");
    const swept = showsAll ? rows : [held.value];
    const lines = swept.flatMap((slot) => traversal(values, slot, STEPS, SWING));
    grid.saves.labels = () => ({ rows: swept.map((slot) => axisLabel(axes[slot])), across: ACROSS });
    grid.tile(await decodeAll(lines), kind, STEPS);
    if (!kind.columns.length) return;
    const ends = await decodeAll(traversal(values, held.value, 2, SWING));
    const changes = kind.changes(row(ends, 0, kind.size), row(ends, 1, kind.size));
    moves.textContent = `From left to right, ${symbol(axis.latent)} moves ${within(changes, TOLD_LENGTH) || "next to nothing"}.`;
  });

  const summary = picker.summary();
  const drawSample = button("Sample", () => sample.set(sample.value + 1));
  const naming = nameButton(picker.summary, () => [now.value.axis]);
  const tools = buttons(play.node, drawSample, button("Undo moves", startOver), naming, fold);
  const ladder = isVae(summary) && symbolOf("prior", picker.steps("β", ladderOf(picker.models, summary)));
  const keepsClass = "Trained with labels: the decoder is told the class, so the sliders keep it.";
  const remark = note(summary.code.classes ? keepsClass : summary.caveat);
  const [stepping, sweeps] = [[ladder, remark].map((node) => node && onPhone(2, node)), onPhone(2, grid.node)];
  const below = more ? [onPhone(2, tools), ...stepping] : [!isFew && sweeps];
  return [
    down(14, input.node, onPhone(3, picker.node), ...(more ? [] : stepping)),
    down(size, decoded.node, ...below),
    onPhone(1, down(more ? 21 : isFew ? 33 : 34, div("captioned", list), moves, isFew && sweeps, !more && tools)),
    more && sweeps,
  ];
}
