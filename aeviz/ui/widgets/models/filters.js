// What each unit of a code adds to the decoder's output.
import { row, stack } from "../maths/arrays.js";

/** The output for each unit alone at 1, less the output for silence. @param {Model} model @param {number[]} units */
export async function filtersOf(model, units) {
  const alone = units.map((unit) => new Float32Array(model.latents).fill(1, unit, unit + 1));
  const codes = [new Float32Array(model.latents), ...alone];
  const outputs = await model.background.decoder(stack(codes));
  const size = outputs.length / codes.length;
  return units.map((_, n) => row(outputs, n + 1, size).map((value, i) => value - outputs[i]));
}
