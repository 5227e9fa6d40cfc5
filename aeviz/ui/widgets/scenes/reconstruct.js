// The hourglass: an example is squeezed into a code and rebuilt. PCA with as many components unfolds below.
import { Cell } from "../data/cells.js";
import { EMPTY, magnitude, range, sum } from "../maths/arrays.js";
import { throughPca } from "../maths/pca.js";
import { axisLabel } from "../models/axes.js";
import { loadPreviewCodes, sizesOf } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { loadNames, renamed } from "../models/names.js";
import { nameButton } from "../models/naming.js";
import { modelPicker } from "../models/picker.js";
import { codeBars, draggedCode } from "../parts/code.js";
import { buttons, sentence } from "../parts/controls.js";
import { across, down, fixed, grouped, overRow, symbolOf } from "../parts/dom.js";
import { hourglass } from "../parts/hourglass.js";
import { modelInput } from "../parts/input.js";
import { picture } from "../parts/picture.js";

const MAX_NAMED = 14; // latents; more bars have no room for names

/** @param {Float32Array} squares */
const summed = (squares) => fixed(sum(squares), sum(squares) < 0.995 ? 2 : 1);

/** The autoencoder's errors beside PCA's. @param {SceneContext} context @param {() => Summary} summary @param {Cell<{x: Float32Array, drawn: Float32Array}>} seen */
async function againstPca(context, summary, seen) {
  const titles = ["PCA: output", "PCA: error", "Autoencoder: error"];
  const [flat, missed, errors] = titles.map((title) => picture(title, [12.5, 7.4], [8.2, 7.4]));
  const versus = sentence();
  await context.watchSlowly([seen], async () => {
    const { x, drawn } = seen.value;
    const [{ kind, scaling }, { pca }] = await Promise.all([loadModel(summary()), loadPreviewCodes(summary())]);
    errors.show(...kind.difference(x, drawn));
    for (const { node } of [flat, missed]) node.hidden = !pca;
    if (!pca) return versus.say("No principal components are stored with this model.");
    const { output, code } = throughPca(pca, scaling.inputs(x));
    const rebuilt = scaling.fromInputs(output);
    flat.show(rebuilt, kind, x);
    missed.show(...kind.difference(x, rebuilt));
    versus.say(`PCA with ${code.length} numbers is off by ${summed(kind.squaredErrors(x, rebuilt))}.`);
  });
  return [down(14, versus.node), flat.node, missed.node, errors.node];
}

/** @param {SceneContext} context */
export default async function (context) {
  const more = context.more("Compare with PCA");
  const size = more ? 14 : 21;
  const picker = modelPicker(context, context.fits, { forgets: ["code"] });
  const input = await modelInput(context, picker.summary(), { width: size });
  const dragged = draggedCode(context, [input.cell, picker.cell]);
  /** @type {import("../models/names.js").Names | undefined} */
  let names;
  const code = codeBars("The code", "code", [11, 8.5], [0.66 * size, 9], (latent) => axisLabel({ latent, names }));
  const [output, told] = [picture("Autoencoder: output", [size, 11.3]), sentence()];
  code.drag((z) => dragged.cell.set(z));
  const diagram = hourglass(input.node, code.node, down(size, symbolOf("decoder", output.node), told.node), {
    half: [33 - size, 7.5],
    height: [size, 11],
    neck: [0.5 * size, 7],
  });
  const latents = () => range(picker.summary().recipe.latents).map((latent) => ({ latent }));
  const naming = nameButton(picker.summary, latents, "Name the latents…");

  const seen = new Cell({ x: EMPTY, drawn: EMPTY });
  await context.watch([picker.cell, input.cell, dragged.cell, renamed], async () => {
    const summary = picker.summary();
    const isNamed = summary.recipe.latents <= MAX_NAMED;
    const [model, { codes }, x] = await Promise.all([loadModel(summary), loadPreviewCodes(summary), input.pixels()]);
    names = isNamed ? await loadNames(summary) : undefined;
    naming.hidden = !isNamed;
    const read = await model.read(x);
    const z = dragged.or(read.z);
    const { pixels: drawn, hidden } = await model.draw(z, read.label);
    output.show(drawn, model.kind, x);
    output.rename("Autoencoder: output", `Rebuilt from those ${z.length}`);
    code.rename("The code", `${z.length} numbers`);
    code.show(z, 1.1 * Math.max(1, magnitude(codes.length ? codes.subarray(0, 2000) : read.z)));
    diagram.encoder(read.hidden, z !== read.z);
    diagram.decoder(hidden);
    const squares = model.kind.squaredErrors(x, drawn);
    const error = summed(squares);
    const terms = more ? "" : ` over ${grouped(squares.length)} ${model.kind.parts}`;
    told.say(`Off by {loss|${error}}${terms}`);
    context.value("loss", error);
    context.live({ error, latents: z.length, inputs: grouped(x.length) });
    seen.set({ x, drawn });
  });

  const sizes = picker.steps("Squeeze to", sizesOf(picker.models, picker.summary()), ({ recipe }) => recipe.latents);
  symbolOf("code", sizes);
  if (more)
    return overRow(diagram.node, down(20, sizes, picker.node), ...(await againstPca(context, picker.summary, seen)));
  return overRow(diagram.node, down(21, picker.node), across(down(14, sizes), down(14, buttons(naming))), down(21));
}
