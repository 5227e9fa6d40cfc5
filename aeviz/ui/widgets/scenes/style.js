// Draw one digit, and see all ten in that handwriting.
import { range, stack } from "../maths/arrays.js";
import { codeBars, draggedCode } from "../parts/code.js";
import { sentence } from "../parts/controls.js";
import { across, down, el, onPhone, symbolOf } from "../parts/dom.js";
import { modelWithInput } from "../parts/input.js";
import { strip } from "../parts/picture.js";

const [ACROSS, MAX_CLASSES, REACH] = [5, 10, 3.2];

/** @param {SceneContext} context */
export default async function (context) {
  const { picker, summary, model, input } = await modelWithInput(context, ["code"], { width: 13 });
  const labels = range(Math.min(model.summary.code.classes, MAX_CLASSES));
  const dragged = draggedCode(context, [input.cell]);
  const code = codeBars("Its style", "code", [13, 11.3], [7.5, 11.3]);
  const all = strip("Every class in that style", [61, 23.5], ACROSS, Math.ceil(labels.length / ACROSS));
  const told = sentence();
  code.drag((z) => dragged.cell.set(z));
  await context.watch([input.cell, dragged.cell], async () => {
    const read = await model.read(await input.pixels());
    const z = dragged.or(read.z);
    all.tile(await model.decode(stack(labels.map(() => z)), labels), model.shape);
    code.show(z, REACH);
    const name = symbolOf("encoder", el("b", {}, summary.data.label_names[read.label]));
    context.live({ label: summary.data.label_names[read.label], latents: model.latents });
    told.node.replaceChildren("The encoder reads ", name, ". The decoder gets its style, and each class in turn.");
  });
  const below = across(told.node, onPhone(2, picker.node));
  return [down(13, input.node, code.node), down(61, symbolOf("decoder", all.node), below)];
}
