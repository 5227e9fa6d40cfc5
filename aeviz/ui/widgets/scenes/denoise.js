// One corrupted image through a plain and a denoising autoencoder, each scored against the clean one.
import { FITS, isNoisy, loadProfiles } from "../data/catalog.js";
import { isDrawing, MOST_STROKE_NUMBERS } from "../data/digit.js";
import { loadModel } from "../data/model.js";
import { meanSquaredError } from "../maths/arrays.js";
import { corrupt, NOISE_NAMES } from "../maths/noise.js";
import { coverage, PAD } from "../maths/strokes.js";
import { chart } from "../parts/chart.js";
import { button, buttons, choice, note, slider } from "../parts/controls.js";
import { across, down, fixed, onPhone } from "../parts/dom.js";
import { followPen } from "../parts/dragging.js";
import { INPUT_WIDTH, modelInput } from "../parts/input.js";
import { modelPicker } from "../parts/picker.js";
import { picture } from "../parts/picture.js";
import { colours } from "../parts/theme.js";

/** @typedef {import("../data/catalog.js").Summary} Summary */
/** @typedef {import("../shell/lesson.js").Lesson} Lesson */

const BRUSHES = { erase: { to: 0, width: 0.16 }, scribble: { to: 1, width: 0.06 } }; // shares of the image

/** The model and its closest opposite, plain first. @param {Summary[]} models @param {Summary} chosen */
function pairOf(models, chosen) {
  const others = models.filter((each) => each.dataKey === chosen.dataKey && isNoisy(each) !== isNoisy(chosen));
  const partner = others.find(({ recipe }) => recipe.latents === chosen.recipe.latents) ?? others[0];
  return [chosen, ...(partner ? [partner] : [])].sort((a, b) => Number(isNoisy(a)) - Number(isNoisy(b)));
}

/** Damage done by hand on a picture. @param {Lesson} lesson @param {HTMLCanvasElement} canvas */
function handDamage(lesson, canvas) {
  const brush = lesson.choice("brush", "erase", Object.keys(BRUSHES));
  const marks = Object.keys(BRUSHES).map((key) => lesson.cell(key, /** @type {number[][]} */ ([]), isDrawing));
  followPen(canvas, (at, starting) => {
    const cell = marks[Object.keys(BRUSHES).indexOf(brush.value)];
    const point = at.map((share) => Math.round(share * PAD));
    if (cell.value.flat().length + 2 > MOST_STROKE_NUMBERS) return;
    cell.set(
      starting ? [...cell.value, point] : [...cell.value.slice(0, -1), [...(cell.value.at(-1) ?? []), ...point]],
    );
  });
  return {
    marks,
    brush: choice("Draw on the corrupted image to", brush, [
      ["erase", "Erase"],
      ["scribble", "Scribble"],
    ]),
    wipe: button("Remove my marks", () => marks.map((cell) => cell.set([]))),
    /** @param {Float32Array} x @param {number[]} shape */
    apply: (x, [, height, width]) =>
      Object.values(BRUSHES).reduce((image, { to, width: share }, b) => {
        const strokes = marks[b].value.map((stroke) =>
          stroke.map((value, i) => (value / PAD) * (i % 2 ? height : width)),
        );
        const ink = coverage(strokes, height, width, share * width);
        return image.map((value, i) => value + ink[i % ink.length] * (to - value));
      }, x),
  };
}

/** @param {Lesson} lesson */
export default async function (lesson) {
  const picker = modelPicker(lesson, FITS.denoise, "dae");
  const pair = pairOf(picker.models, picker.summary());
  const [input, models, profiles] = await Promise.all([
    modelInput(lesson, pair[0]),
    Promise.all(pair.map(loadModel)),
    Promise.all(pair.map(loadProfiles)),
  ]);
  const { shape } = pair[0];
  const scale = { min: 0, max: 1 };
  const kind = lesson.choice("noise", "gaussian", Object.keys(NOISE_NAMES));
  const level = lesson.number("level", 0.4, scale);
  const seed = lesson.seed("New noise");

  const names = pair.map((each) => (isNoisy(each) ? "Denoising AE" : "Plain AE"));
  const inks = pair.map((each) => (isNoisy(each) ? colours.accent : colours.second));
  /** @param {string} title @param {number} phone */
  const framed = (title, phone) => picture(title, [14.5, phone]);
  const [clean, corrupted, outputs] = [
    framed("Clean", 11.3),
    framed("Corrupted", 11.3),
    names.map((name) => framed(name, 11.3)),
  ];
  const hand = handDamage(lesson, corrupted.canvas);
  const curve = chart("Error against noise level", [30, 23.5], [11.6, 13]);
  curve.remark("dots: this image");
  const unseen = note();

  await lesson.watch([input.cell, kind, level, seed.cell, ...hand.marks], async () => {
    const x = await input.pixels();
    const noisy = hand.apply(corrupt(x, shape, kind.value, level.value, seed.cell.value), shape);
    const drawn = await Promise.all(models.map((model) => model.reconstruct(noisy)));
    const errors = drawn.map((each) => meanSquaredError(x, each));
    clean.show(x, shape);
    for (const [i, view] of [corrupted, ...outputs].entries()) {
      view.show([noisy, ...drawn][i], shape);
      view.remark(fixed([meanSquaredError(x, noisy), ...errors][i], 3));
    }
    const met = pair.filter(isNoisy).map(({ recipe }) => recipe.noise[kind.value]);
    unseen.textContent = met
      .map((top) =>
        top ? `Trained on this noise, at levels up to ${top}.` : "The denoiser never met this noise in training.",
      )
      .join("");
    const lines = profiles.map((each) =>
      (each[`mse_${kind.value}`] ?? []).map((mse, i, all) => [i / (all.length - 1), mse]),
    );
    curve.draw({
      x: { label: "noise level", low: 0, high: 1 },
      y: { label: "MSE", low: 0, high: 1.08 * Math.max(0.02, ...errors, ...lines.flat().map(([, mse]) => mse)) },
      series: names.flatMap((name, i) => [
        { name, kind: "line", colour: inks[i], points: lines[i], keyed: true, dashed: !isNoisy(pair[i]) },
        { name: `${name}, this image`, kind: "dots", colour: inks[i], points: [[level.value, errors[i]]] },
      ]),
    });
  });

  const controls = down(
    30,
    onPhone(-1, choice("Noise", kind, Object.entries(NOISE_NAMES))),
    onPhone(-1, slider("Noise level", level, scale)),
    onPhone(1, across(hand.brush, down(10, buttons(seed.node, hand.wipe)))),
    onPhone(1, unseen),
  );
  return [
    onPhone(2, down(INPUT_WIDTH, input.node, picker.node)),
    down(
      61.5,
      onPhone(-2, across(clean.node, corrupted.node, ...outputs.map(({ node }) => node))),
      across(controls, onPhone(3, curve.node)),
    ),
  ];
}
