// Runs dense models off the page's thread; see `onWorker` in model.js.
import { readTensors } from "../data/bytes.js";
import { denseNetworks } from "../maths/dense.js";
import { scalingOf } from "../maths/scalings.js";

/** By the hash of their weights. @type {Map<string, ReturnType<typeof denseNetworks>>} */
const models = new Map();

addEventListener("message", ({ data: { summary, file, job, rows }, ports: [reply] }) => {
  if (file) models.set(summary.weights, denseNetworks(summary.layers, readTensors(file)));
  const [networks, { inputs, examples }] = [models.get(summary.weights), scalingOf(summary)];
  const output = (job === "encoder" ? networks?.encoder.run(inputs(rows)) : networks?.decoder.run(rows)) ?? rows;
  const answer = job === "examples" ? examples(output) : output;
  reply.postMessage(answer, [answer.buffer]);
});
