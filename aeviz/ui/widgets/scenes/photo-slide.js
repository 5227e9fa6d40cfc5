// Adding one amount to every cell of a channel.
import { mean } from "../maths/arrays.js";
import { sentence, slider } from "../parts/controls.js";
import { fixed, symbolOf } from "../parts/dom.js";
import { channelOf, difference, imageOf } from "../photos/measures.js";
import { spatialModel } from "../photos/models.js";
import { photoPicker } from "../photos/photos.js";
import { channelPicker, codeGrid, decodedView, SIZES, workbench } from "../photos/views.js";

/** @typedef {import("../parts/figure.js").Image} Image */

/** @param {number} change of a pixel, from 0 to 1 */
const levels = (change) => `${change < 0 ? "" : "+"}${fixed(255 * change, 0)}`;

/** How far each colour's mean has moved, and how much of the change is left beside that. @param {Image} change */
function shiftsOf(change) {
  const names = change.shape[0] === 3 ? ["red", "green", "blue"] : ["grey"];
  const means = names.map((_, c) => mean(channelOf(change, c).pixels));
  const rest = imageOf(change.shape, (c, _, __, i) => (change.pixels[i] - means[c]) ** 2);
  return {
    shifts: names.map((name, c) => `${name} ${levels(means[c])}`).join(", "),
    rest: fixed(255 * Math.sqrt(mean(rest.pixels)), 0),
  };
}

/** @param {SceneContext} context */
export default async function (context) {
  const model = await spatialModel(context);
  const { codec } = model;
  const [photos, channel] = [photoPicker(context, codec), channelPicker(context, codec)];
  const amount = context.settings.number("amount", 0, { min: -2, max: 2, step: 0.05 });
  const [grid, told, decodeUntouched] = [codeGrid("The code", SIZES.code), sentence(), codec.decoder()];
  const output = decodedView(context, codec, "The picture", SIZES.output, async (drawn) => {
    const { shifts, rest } = shiftsOf(difference(drawn, await decodeUntouched((await photos.load()).code)));
    const moved = `Of 255 levels, the {decoder|mean colour} has moved by ${shifts}. Patterns make up ${rest} more.`;
    told.say(amount.value ? moved : "Nothing is added yet: this is the photo's own {code|code}.");
    context.live({ shifts });
  });
  await context.watch([photos.cell, channel.cell, amount], async () => {
    const { code } = await photos.load();
    const slid = imageOf(code.shape, (c, _, __, i) => code.pixels[i] + (c === channel.cell.value ? amount.value : 0));
    channel.show(code);
    grid.show(slid);
    grid.remark(
      amount.value
        ? `channel ${channel.cell.value + 1} ${amount.value < 0 ? "−" : "+"} ${fixed(Math.abs(amount.value))}`
        : "",
    );
    output.code.set(slid);
  });
  const added = symbolOf("code", slider("Add to every cell", amount));
  added.classList.add("large");
  return workbench(
    { controls: [added, channel.node], code: grid.node, output: output.node, told: told.node },
    photos,
    model,
  );
}
