// One probe on three linked views: the unit square, the latent plane and the decoded tiles.
import { clamp, range, stack } from "../maths/arrays.js";
import { quantiles, SPACINGS, stepMass, tour } from "../maths/manifold.js";
import { axisLabel, byNumber, ownAxes, symbol, toCode, valueAt } from "../models/axes.js";
import { loadPreviewCodes } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { renamed } from "../models/names.js";
import { nameButton } from "../models/naming.js";
import { modelPicker } from "../models/picker.js";
import { buttons, choice, integers, note, select, slider, stat } from "../parts/controls.js";
import { across, down, el, listed, onPhone, percent, symbolOf } from "../parts/dom.js";
import { enlarged } from "../parts/images.js";
import { describeGrid, picture } from "../parts/picture.js";
import { plane } from "../parts/plane.js";
import { classKey, drawCodes } from "../parts/scatter.js";
import { colours, pixelsOf, sharpness, units } from "../parts/theme.js";

/** @type {[number, number]} */
const SHEET = [28, 23.5];
const EXTENT = 3.3; // of the latent plane, in standard deviations
const SQUARE = [0, 1, 0, 1];
const GRID = integers(2, 20, (n) => `${n} × ${n}`);
const SAVED_SIDE = 1600;
const EDGE = 0.001; // the inverse CDF is infinite at 0 and 1

/** @param {SceneContext} context */
export default async function (context) {
  const more = context.more("Grid size and axes");
  const picker = modelPicker(context, context.fits, { forgets: ["across", "up"] });
  const summary = picker.summary();
  const loading = Promise.all([loadModel(summary), loadPreviewCodes(summary), ownAxes(summary)]);
  const [model, { latents, labels }, axes] = await loading;
  const u = context.settings.numbers("u", [0.7, 0.7], EDGE, 1 - EDGE);
  const { kind } = model;
  const n = context.settings.number("grid", kind.usualGrid, GRID);
  const spacing = context.settings.choice("spacing", "gaussian", Object.keys(SPACINGS));
  const shown = context.settings.twoOf(["across", "up"], byNumber(axes, [0, 1]), byNumber(axes));
  /** Slider positions as the two latents' own values. @param {ArrayLike<number>} point */
  const own = (point) => shown.map((cell, j) => valueAt(axes[cell.value], point[j]));
  /** @param {number} fraction */
  const toZ = (fraction) => SPACINGS[spacing.value].toZ(fraction);
  /** @param {number[]} point on the unit square */
  const codeAt = (point) => {
    const values = axes.map(() => 0);
    for (const [j, cell] of shown.entries()) values[cell.value] = toZ(point[j]);
    return toCode(axes, values);
  };

  const [square, latent] = [plane("Unit square", [13, 11.3]), plane("Latent plane", [13, 11.3])];
  const [tiles, decoded] = [plane("Every tile, decoded", SHEET), picture("At the probe", [more ? 16 : 20, 11.3])];
  const mass = stat("of the prior is in this tile", colours.prior);
  const sweep = context.player("Play a sweep", 30, (t) => u.set(tour(t)));
  /** @param {number[]} point */
  const moveTo = (point) => u.set(point.map((fraction) => clamp(fraction, EDGE, 1 - EDGE)));
  /** @param {number[]} z */
  const toSquare = (z) =>
    shown.map(({ value }, j) => SPACINGS[spacing.value].toU((z[j] - axes[value].centre) / axes[value].scale));
  const probe = () => own(u.value.map(toZ));
  for (const view of [square, tiles]) view.drag(() => u.value, moveTo);
  latent.drag(probe, (z) => moveTo(toSquare(z)));
  decoded.animate((t) => model.decode(codeAt(tour(t))), kind, 150);

  await context.watch([u, n, spacing, ...shown], async () => {
    const cell = u.value.map((fraction) => Math.floor(fraction * n.value));
    for (const view of [square, tiles, latent]) {
      /** @param {number[]} point */
      const warp = (point) => (view === latent ? own(point.map(toZ)) : point);
      const [[left, bottom], [right, top]] = [0, 1].map((step) => warp(cell.map((i) => (i + step) / n.value)));
      view.marks((pen) => {
        pen.outline([left, right, bottom, top], view === tiles ? "#a19cff" : colours.code, 3);
        if (view !== tiles) pen.probe(warp(u.value), colours.code, 6);
      });
    }
    context.value("prior", listed(u.value));
    context.value("code", listed(probe()));
    const share = percent(stepMass(spacing.value, cell[0], n.value) * stepMass(spacing.value, cell[1], n.value), 2);
    mass.show(share);
    context.live({ share, tiles: n.value ** 2 });
    decoded.show(await model.decode(codeAt(u.value)), kind);
  });

  // The sheet is drawn on a square, which is squeezed back to the shape of the images.
  tiles.canvas.style.aspectRatio = String(kind.aspect);
  tiles.node.style.setProperty("--width", String(units(SHEET) * Math.min(1, kind.aspect)));
  let decodedTiles = new Float32Array();
  context.watchSlowly([n, spacing, ...shown], async (isStale) => {
    const [side, size] = [n.value, kind.size];
    const edges = range(side + 1).map((i) => i / side);
    /** @param {Pen} pen @param {number[]} lines @param {(point: number[]) => number[]} [warp] */
    const rule = (pen, lines, warp = (point) => point) => {
      /** @param {number[][]} ends */
      const draw = (...ends) => pen.line(ends.map(warp), colours.prior, 0.6);
      for (const at of lines) {
        draw([at, -9], [at, 9]);
        draw([-9, at], [9, at]);
      }
    };
    const points = stack(range(latents[0].length).map((i) => shown.map((cell) => latents[axes[cell.value].latent][i])));
    square.backdrop(SQUARE, null, (pen) => rule(pen, edges));
    const box = shown.flatMap((cell) => [-EXTENT, EXTENT].map((end) => valueAt(axes[cell.value], end)));
    const names = shown.map((cell) => symbol(axes[cell.value].latent));
    latent.backdrop(box, names, (pen) => {
      pen.faded(0.5, () => drawCodes(pen, points, labels, summary.data.label_names));
      rule(pen, edges.map(toZ), own);
    });
    if (decodedTiles.length !== side * side * size) decodedTiles = new Float32Array(side * side * size);
    const steps = quantiles(side);
    for (const line of range(side)) {
      const codes = stack(steps.map((fraction) => codeAt([fraction, steps[side - 1 - line]])));
      decodedTiles.set(await model.background.decode(codes), line * side * size);
      if (isStale() && n.value === side) break;
    }
    const [rows, wide] = [decodedTiles.slice(), pixelsOf(SHEET)];
    const sheet = (/** @type {number} */ sharp) =>
      kind.paint(el("canvas"), rows, { width: wide, height: wide, sharp, across: side });
    const image = sheet(sharpness());
    tiles.backdrop(
      SQUARE,
      null,
      (pen) => pen.ctx.drawImage(image, 0, 0, pen.side, pen.side),
      describeGrid(kind, rows, side),
    );
    tiles.saves.png = () => enlarged(sheet(Math.ceil(SAVED_SIDE / wide)), SAVED_SIDE);
    tiles.saves.csv = kind.csvOf(rows);
  });

  const nameOf = (/** @type {number} */ slot) => axisLabel(axes[slot]);
  const [legend, pair] = [note(), across()];
  await context.watch([renamed, ...shown], () => {
    legend.textContent = `Across: ${nameOf(shown[0].value)}. Up: ${nameOf(shown[1].value)}.`;
  });
  await context.watch([renamed], () => {
    if (axes.length > 2) pair.replaceChildren(select("Across", shown[0], nameOf), select("Up", shown[1], nameOf));
  });
  /** @param {number} j */
  const runs = (j) => `${nameOf(shown[j].value)}, ${axes[shown[j].value].scale > 0 ? "rising" : "falling"} →`;
  tiles.saves.labels = () => ({ across: runs(0), up: runs(1) });
  const naming = nameButton(picker.summary, () => shown.map((cell) => axes[cell.value]));
  const steps = choice("Steps", spacing, ["Inverse CDF", "Linear"]);
  const facts = down(more ? 16 : 12, mass.node, legend, onPhone(3, classKey(summary.data.label_names)));
  const controls = [across(steps, picker.node), ...(more ? [across(slider("Grid", n)), pair] : [])];
  return [
    onPhone(2, down(13, symbolOf("prior", square.node), symbolOf("code", latent.node))),
    symbolOf("decoder", tiles.node),
    down(33, across(decoded.node, onPhone(1, facts)), onPhone(1, down(33, ...controls, buttons(sweep.node, naming)))),
  ];
}
