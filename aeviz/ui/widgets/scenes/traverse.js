// One slider per latent, each beside its row of the traversal grid.
import { axisLabel, ladderAxes, toCode, toSliders } from "../data/axes.js";
import { FITS, isVae, ladderOf, loadAtlas } from "../data/catalog.js";
import { Cell } from "../data/cells.js";
import { loadModel } from "../data/model.js";
import { range, row, stack } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { REACH, swing, traversal, withValue } from "../maths/traversal.js";
import { button, buttons, note, rawSlider } from "../parts/controls.js";
import { down, el, fixed, onPhone } from "../parts/dom.js";
import { mosaic } from "../parts/images.js";
import { INPUT_WIDTH, modelInput } from "../parts/input.js";
import { modelPicker } from "../parts/picker.js";
import { picture } from "../parts/picture.js";
import { PHONE } from "../parts/theme.js";

const [MOST_ROWS, STEPS, GRID_WIDTH, GRID_HEIGHT] = [10, 7, 23, 26.4];
const GRID_REACH = 2.5;
const FACES =
  "Names are a reading of the pictures; the model knows none. The 819 portraits are mostly of older, light-skinned men on one backdrop.";

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const picker = modelPicker(lesson, FITS.traverse, "digits-beta");
  const { latents } = picker.summary().recipe;
  const current = async () => {
    const summary = picker.summary();
    const [model, axes, atlas] = await Promise.all([
      loadModel(summary),
      ladderAxes(picker.models, summary),
      loadAtlas(summary),
    ]);
    /** @param {number[][]} lines of slider values */
    const decode = (lines) => model.decode(stack(lines.map((values) => toCode(axes, values))));
    /** @param {number} i */
    const stored = (i) => toSliders(axes, row(atlas.codes, i % atlas.latents[0].length, latents));
    const rows = Math.min(MOST_ROWS, axes.map(({ active }) => active).lastIndexOf(true) + 1 || 1);
    return { model, axes, decode, stored, rows };
  };
  const input = await modelInput(lesson, picker.summary(), async (i) =>
    current().then(({ decode, stored }) => decode([stored(i)])),
  );

  // A slider shows the start's value until it is moved. The start is the input, or else a draw from the prior.
  const untouched = () => range(latents).map(() => null);
  /** @param {any} value */
  const isMove = (value) => value === null || (Number.isFinite(value) && Math.abs(value) <= REACH);
  /** @type {Cell<(number | null)[]>} */
  const moved = lesson.cell(
    "moved",
    untouched(),
    (list) => Array.isArray(list) && list.length === latents && list.every(isMove),
  );
  const sample = lesson.number("sample", 0, { min: 0, max: 2 ** 31, step: 1 });
  const startOver = () => moved.set(untouched());
  input.cell.listen(() => [sample.set(0), startOver()], lesson.signal);
  sample.listen(startOver);
  picker.node.addEventListener("change", startOver, { capture: true });

  const sliders = range(latents).map((slot) =>
    rawSlider("", { min: -REACH, max: REACH }, (value) =>
      moved.set(moved.value.map((old, i) => (i === slot ? value : old))),
    ),
  );
  const [open, folded, foldedTitle] = [
    el("div", { class: "latents captioned" }),
    el("div", { class: "folded" }),
    el("summary"),
  ];
  const fold = el("details", {}, foldedTitle, folded);
  const [decoded, grid] = [picture("Decoded", [17, 11.3]), picture("Traversal grid", GRID_WIDTH)];
  await lesson.watch([picker.cell], async () => {
    const { axes, rows, model } = await current();
    for (const [slot, { kl, active, name }] of axes.entries()) {
      sliders[slot].rename(axisLabel(axes, slot), name || kl === undefined ? "" : `${fixed(kl, 1)} nats`);
      sliders[slot].node.classList.toggle("idle", !active);
    }
    open.replaceChildren(...sliders.slice(0, rows).map(({ node }) => node));
    folded.replaceChildren(...sliders.slice(rows).map(({ node }) => node));
    fold.hidden = rows === latents;
    foldedTitle.textContent = `${latents - rows} ${axes.slice(rows).some(({ active }) => active) ? "more" : "unused"}`;
    const height = Math.min(GRID_HEIGHT / rows, (GRID_WIDTH / STEPS) * (model.shape[1] / model.shape[2]));
    open.style.setProperty("--row", String(height));
    grid.canvas.style.setProperty("--height", String(height * rows));
    if (!PHONE.matches)
      grid.node.style.setProperty("--width", String((height * STEPS * model.shape[2]) / model.shape[1]));
    decoded.remark(model.summary.label);
  });

  const values = new Cell(range(latents).map(() => 0));
  await lesson.watch([picker.cell, input.cell, sample, moved], async () => {
    const { model, axes, decode } = await current();
    const start = sample.value
      ? new Random(sample.value).normals(latents)
      : toSliders(axes, await model.encode(await input.pixels()));
    const now = moved.value.map((value, slot) => value ?? start[slot]);
    for (const [slot, value] of now.entries()) sliders[slot].show(value);
    decoded.show(await decode([now]), model.shape);
    values.set(now);
  });

  /** In the animation each row swings its own latent, from this start and from those of other test images. @param {number} t */
  const frameAt = async (t) => {
    const { model, decode, stored, rows } = await current();
    const starts = [values.value, ...range(STEPS - 1).map((i) => stored(i + 1))];
    return mosaic(
      await decode(range(rows).flatMap((slot) => starts.map((start) => withValue(start, slot, swing(t, GRID_REACH))))),
      model.shape,
      STEPS,
    );
  };
  const time = new Cell(0);
  const play = lesson.player("Play", 4, (t) => time.set(t));
  grid.saves.gif = frameAt;
  lesson.watchSlowly([values, time, play.playing], async () => {
    const { model, decode, rows } = await current();
    grid.remark(play.playing.value ? fixed(swing(time.value, GRID_REACH), 1) : `−${GRID_REACH} to ${GRID_REACH}`);
    if (play.playing.value) return grid.draw(await frameAt(time.value));
    grid.tile(
      await decode(range(rows).flatMap((slot) => traversal(values.value, slot, STEPS, GRID_REACH))),
      model.shape,
      STEPS,
    );
  });

  const tools = buttons(
    button("Sample", () => sample.set(sample.value + 1)),
    button("Undo moves", startOver),
    play.node,
  );
  const ladder = isVae(picker.summary()) && picker.steps("β", ladderOf(picker.models, picker.summary()));
  return [
    down(INPUT_WIDTH, input.node, onPhone(3, picker.node)),
    down(
      17,
      decoded.node,
      onPhone(2, tools),
      ladder && onPhone(2, ladder),
      onPhone(2, note(picker.summary().data.name === "portraits" ? FACES : "")),
    ),
    onPhone(1, down(20, open, fold)),
    onPhone(2, grid.node),
  ];
}
