// One slider for each true factor of a generated data set.
import { slider } from "./controls.js";
import { fixed } from "./dom.js";

/** @type {Record<string, (value: number) => string>} */
const FORMATS = { rotation: (value) => `${fixed(value, 0)}°`, size: (value) => `× ${fixed(value)}` };

/** @param {SceneContext} context @param {import("../maths/stage.js").Stage} stage */
export function factorSliders(context, stage) {
  const middle = stage.factors.map(({ low, high }) => (low + high) / 2);
  const scales = stage.factors.map(({ name, low, high, levels, words }) => {
    const inUnits = FORMATS[name] ?? ((value) => `${fixed(value, 1)} px`);
    /** @param {number} value */
    const format = (value) => words[Math.round(((value - low) / (high - low)) * (words.length - 1))] ?? inUnits(value);
    return { min: low, max: high, step: words.length === levels ? 1 : (high - low) / 100, format };
  });
  const cells = stage.factors.map(({ name }, k) =>
    context.settings.number(name, context.given.starts?.[name] ?? middle[k], scales[k]),
  );
  const nodes = stage.factors.map(({ name }, k) => slider(name, cells[k]));
  return { cells, middle, nodes, values: () => cells.map((cell) => cell.value) };
}
