// Runs dense models off the page's thread; see `onWorker` in model.js.
import { readTensors } from "../data/bytes.js";
import { asPixels, denseNetworks } from "../maths/dense.js";

/** By the hash of their weights. @type {Map<string, ReturnType<typeof denseNetworks>>} */
const models = new Map();

addEventListener("message", ({ data: { summary, file, job, rows }, ports: [reply] }) => {
  if (file) models.set(summary.weights, denseNetworks(summary.layers, readTensors(file)));
  const output = models.get(summary.weights)?.[job === "encoder" ? "encoder" : "decoder"].run(rows) ?? rows;
  reply.postMessage(job === "pixels" ? asPixels(output, summary.code.linear) : output, [output.buffer]);
});
