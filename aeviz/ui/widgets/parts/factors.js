// One slider for each true factor of a generated data set.
import { slider } from "./controls.js";
import { fixed } from "./dom.js";

const SHAPES = ["square", "ellipse", "heart"];

/** @type {Record<string, (value: number) => string>} */
const FORMATS = {
  shape: (value) => SHAPES[value],
  rotation: (value) => `${fixed(value, 0)}°`,
  size: (value) => `× ${fixed(value)}`,
};

/** @param {import("../shell/lesson.js").Lesson} lesson @param {import("../maths/stage.js").Stage} stage @param {Record<string, number>} [starts] for those that do not start in the middle */
export function factorSliders(lesson, stage, starts = {}) {
  const middle = stage.factors.map(({ low, high }) => (low + high) / 2);
  const scales = stage.factors.map(({ name, low, high }) => ({
    min: low,
    max: high,
    step: name === "shape" ? 1 : (high - low) / 100,
    format: FORMATS[name] ?? ((/** @type {number} */ value) => `${fixed(value, 1)} px`),
  }));
  const cells = stage.factors.map(({ name }, k) => lesson.number(name, starts[name] ?? middle[k], scales[k]));
  return {
    cells,
    middle,
    nodes: stage.factors.map(({ name }, k) => slider(name, cells[k], scales[k])),
    values: () => cells.map((cell) => cell.value),
  };
}
