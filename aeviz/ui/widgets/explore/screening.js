// Screening's results, and what follows from them at a false-alarm rate; see aeviz/ui/features/explore/screening.py.
import { readTensors } from "../data/bytes.js";
import { askBytes, once, Problem } from "../data/server.js";
import { row } from "../maths/arrays.js";
import { whenComputed } from "./encoding.js";

/**
 * @typedef {object} Screening
 * @property {Float32Array} scores by point
 * @property {Int32Array} order the points, the oddest first
 * @property {Float32Array} normal the sorted scores of the normal examples
 * @property {Float32Array} thresholds one for each false-alarm rate
 * @property {(point: number) => Promise<Float32Array[]>} reasonsOf what each number of the example adds to its score, and what was expected of it
 */

/** A bit for each point. @param {number} count @param {Int32Array | null} points null stands for all */
function maskOf(count, points) {
  const bits = new Uint8Array(Math.ceil(count / 8)).fill(points ? 0 : 255);
  for (const point of points ?? []) bits[point >> 3] |= 128 >> (point & 7);
  return bits;
}

/** @param {Record<string, {values: Float32Array}>} tensors @param {Screening["reasonsOf"]} reasonsOf @returns {Screening} */
function screeningOf({ scores: { values: scores }, normal, thresholds }, reasonsOf) {
  const order = Int32Array.from(scores.keys()).sort((a, b) => scores[b] - scores[a]);
  return { scores, order, normal: normal.values, thresholds: thresholds.values, reasonsOf };
}

/**
 * Has the server fit a screen on some points of `own`, and score `scored`: all of them, or an upload.
 * @param {DatasetEncoding} own @param {Int32Array | null} normal @param {DatasetEncoding} scored
 * @param {AbortSignal} signal @param {(progress: import("./encoding.js").Progress) => void} onProgress
 */
export async function screenOnServer(own, normal, scored, signal, onProgress) {
  const mask = maskOf(own.count, normal);
  const pathOf = (/** @type {string} */ file) => `${own.path(file)}&new=${encodeURIComponent(scored.upload)}`;
  const response = await whenComputed(pathOf("screening.bin"), signal, onProgress, mask);
  /** @param {number} point */
  const reasonsOf = async (point) => {
    const { where, expected } = readTensors(await askBytes(`${pathOf("reasons.bin")}&points=${point}`, mask));
    return [where.values, expected.values];
  };
  return screeningOf(readTensors(await response.arrayBuffer()), reasonsOf);
}

/** From a static site, which has one for all examples and one for each label. @param {DatasetEncoding} encoding @param {number | "all"} label */
export async function storedScreening(encoding, label) {
  const path = encoding.path(`screenings/${label}.bin`);
  const tensors = await once(path, async () => readTensors(await askBytes(path)));
  return screeningOf(tensors, async (point) => {
    const { explained, where, expected } = tensors;
    const place = explained.values.indexOf(point);
    if (place < 0) throw new Problem(`This site says where for the ${explained.values.length} oddest only.`);
    return [where, expected].map(({ values }) => row(values, place, encoding.kind.size));
  });
}

/**
 * The ROC curve, as [false alarms, found] from the highest threshold down, and the area under it. Equal scores move together.
 * @param {Screening} screening @param {(point: number) => boolean | undefined} isOdd undefined for a point with no label
 */
export function rocOf({ scores, order }, isOdd) {
  const labelled = order.filter((point) => isOdd(point) !== undefined);
  const counts = [[0, 0]];
  let [normal, odd, area] = [0, 0, 0];
  for (const [n, point] of labelled.entries()) {
    if (isOdd(point)) odd++;
    else normal++;
    if (scores[labelled[n + 1]] === scores[point]) continue;
    const [normalBefore, oddBefore] = counts[counts.length - 1];
    area += ((normal - normalBefore) * (odd + oddBefore)) / 2;
    counts.push([normal, odd]);
  }
  return { normal, odd, auc: area / (normal * odd), curve: counts.map(([a, b]) => [a / normal, b / odd]) };
}
