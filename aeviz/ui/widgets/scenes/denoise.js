// Noise before the hourglass, and a loss that reaches back to the clean image.
import { Cell } from "../data/cells.js";
import { EMPTY, magnitude, squaredError } from "../maths/arrays.js";
import { corrupt, NOISE_NAMES } from "../maths/noise.js";
import { isNoisy, loadProfiles } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { modelPicker } from "../models/picker.js";
import { describe } from "../parts/alternatives.js";
import { chart, dots, line } from "../parts/chart.js";
import { codeBars, draggedCode } from "../parts/code.js";
import { buttons, choice, note, sentence, slider } from "../parts/controls.js";
import { damageOn } from "../parts/damage.js";
import { across, down, el, fixed, symbolOf } from "../parts/dom.js";
import { hourglass } from "../parts/hourglass.js";
import { modelInput } from "../parts/input.js";
import { picture } from "../parts/picture.js";
import { colours, PHONE } from "../parts/theme.js";

/** The model and its closest opposite, the denoiser first. @param {Summary[]} models @param {Summary} chosen */
function pairOf(models, chosen) {
  const others = models.filter((each) => each.dataKey === chosen.dataKey && isNoisy(each) !== isNoisy(chosen));
  const partner = others.find(({ recipe }) => recipe.latents === chosen.recipe.latents) ?? others[0];
  return [chosen, ...(partner ? [partner] : [])].sort((a, b) => Number(isNoisy(b)) - Number(isNoisy(a)));
}

/** @param {SceneContext} context */
export default async function (context) {
  const more = context.more("Compare with a plain autoencoder");
  const picker = modelPicker(context, context.fits, { forgets: ["code"] });
  const pair = pairOf(picker.models, picker.summary());
  const [size, { shape }] = [more ? 12.5 : 16, pair[0]];
  const loading = modelInput(context, pair[0], { width: size, result: "Clean" });
  const [input, model] = await Promise.all([loading, loadModel(pair[0])]);
  const kind = context.settings.choice("noise", "gaussian", Object.keys(NOISE_NAMES));
  const level = context.settings.number("level", 0.4, { min: 0, max: 1 });
  // A block at the level of unreadable noise would leave nothing to work from.
  kind.listen(() => kind.value === "block" && level.set(Math.min(level.value, context.given.block)));
  const seed = context.seed("New noise");

  const names = pair.map((each) => (isNoisy(each) ? "Denoising AE" : "Plain AE"));
  const narrow = more && pair[1] ? 7.5 : 11.3; // so that both outputs share a row with what they were fed
  const [corrupted, output] = ["Corrupted", names[0]].map((title) => picture(title, [size, narrow]));
  const hand = damageOn(context, corrupted.canvas);
  const causes = [input.cell, kind, level, seed.cell, ...hand.marks];
  const dragged = draggedCode(context, causes);
  const code = codeBars("Code", "code", [6.5, 8.5], [0.6 * size, 6]);
  code.drag((z) => dragged.cell.set(z));
  const diagram = hourglass(symbolOf("noise", corrupted.node), code.node, symbolOf("decoder", output.node), {
    half: [(66.5 - 3 * size) / 2, 7.5],
    height: [size, 7],
    neck: [0.45 * size, 4],
  });
  diagram.node.classList.add("reached");
  const [loss, unseen] = [sentence(), note()];
  symbolOf("loss", loss.node).classList.add("reach-back");
  loss.node.style.setProperty("--width", String(size));

  const seen = new Cell({ x: EMPTY, noisy: EMPTY, error: 0 });
  await context.watch([...causes, dragged.cell], async () => {
    const x = await input.pixels();
    const noisy = hand.apply(corrupt(x, shape, kind.value, level.value, seed.cell.value), shape);
    const read = await model.read(noisy);
    const z = dragged.or(read.z);
    const { pixels, hidden } = await model.draw(z, read.label);
    const error = squaredError(x, pixels);
    output.show(pixels, shape);
    corrupted.show(noisy, shape);
    describe(corrupted.canvas, `The image under ${NOISE_NAMES[kind.value]} noise of level ${fixed(level.value)}.`);
    const white = new Float32Array(x.length).fill(1);
    hand.outline(shape, kind.value === "block" ? corrupt(white, shape, "block", level.value, seed.cell.value) : null);
    code.show(z, 1.2 * Math.max(1, magnitude(read.z)));
    diagram.encoder(read.hidden, z !== read.z);
    diagram.decoder(hidden);
    const before = squaredError(x, noisy);
    const change = `${error < before ? "down" : "up"} from {noise|${fixed(before, 1)}}`;
    loss.say(`Scored against the {data|clean} image: off by {loss|${fixed(error, 1)}}, ${change}`);
    context.value("loss", fixed(error, 1));
    context.live({ error: fixed(error, 1), before: fixed(before, 1), level: fixed(level.value) });
    const top = pair[0].recipe.noise[kind.value];
    if (top) unseen.textContent = `Trained on this noise, at levels up to ${top}.`;
    else unseen.textContent = "It never met this noise in training.";
    seen.set({ x, noisy, error });
  });

  const rival = picture(names[1] ?? "", [11.5, narrow], [8.6, narrow]);
  const curve = chart("Error against noise level", [23, 23.5], [8.6, 12]);
  const inks = [colours.decoder, colours.quiet];
  if (more) {
    await context.watchSlowly([seen], async () => {
      const { x, noisy, error } = seen.value;
      const errors = [error];
      rival.node.hidden = !pair[1];
      if (pair[1]) {
        const drawn = await (await loadModel(pair[1])).background.reconstruct(noisy);
        rival.show(drawn, shape);
        errors.push(squaredError(x, drawn));
        rival.remark(fixed(errors[1], 1));
      }
      const profiles = await Promise.all(pair.map(loadProfiles));
      const means = profiles.map((each) => (each[`mse_${kind.value}`] ?? []).map((mse) => mse * x.length));
      const lines = means.map((all) => all.map((mean, i) => [i / (all.length - 1), mean]));
      curve.draw({
        x: { label: "", low: 0, high: 1 },
        y: { label: "", low: 0, high: 1.08 * Math.max(1, ...errors, ...means.flat()) },
        series: names.flatMap((name, i) => [
          line(name, inks[i], lines[i], { keyed: true, dashed: i > 0 }),
          dots(`${name}, this image`, inks[i], [[level.value, errors[i]]]),
        ]),
      });
    });
  }

  const noises = [choice("Noise", kind, Object.values(NOISE_NAMES)), slider("Noise level", level)];
  for (const node of noises) symbolOf("noise", node);
  const arrow = symbolOf("noise", el("b", { class: "arrow wide-only", style: `--height:${size}` }, "→"));
  const extras = down(more ? 0 : 26, hand.brush, buttons(seed.node, hand.wipe), picker.node);
  if (PHONE.matches) {
    if (more) output.node.after(rival.node);
    return [diagram.node, ...noises, loss.node, input.node, unseen, extras, more && curve.node];
  }
  const controls = more ? down(27, ...noises, picker.node) : down(28, ...noises, unseen);
  const below = across(down(size, input.tools), controls, ...(more ? [rival.node, curve.node] : [extras]));
  return [down(77, across(input.node, arrow, diagram.node), loss.node, below)];
}
