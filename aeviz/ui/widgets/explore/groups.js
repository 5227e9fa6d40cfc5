// A group of images, described so briefly that a link can carry it.
import { enclosed, indicesWhere, isLine } from "./geometry.js";
import { isLayout, layoutOf } from "./layouts.js";

/**
 * A lasso `on` a layout, a label, part of a file's name, or the tenth at one `end` of a column.
 * @typedef {{lasso: number[], on: string} | {label: number} | {search: string} | {column: string, end: -1 | 1}} Group
 */

/** @param {DatasetEncoding} encoding @param {any} group */
export function isGroup(encoding, group) {
  if (group?.constructor !== Object) return false;
  if ("lasso" in group) return isLine(group.lasso, 3) && isLayout(encoding, group.on);
  if ("label" in group) return Number.isInteger(group.label) && group.label in encoding.about.words.labels;
  if ("search" in group) return typeof group.search === "string";
  return encoding.columns.some(({ key }) => key === group.column) && Math.abs(group.end) === 1;
}

/** It is taken within each class, or else it would mostly tell the classes apart. @param {DatasetEncoding} encoding @param {Float32Array} values @param {number} end */
function tenth({ known: { labels }, count }, values, end) {
  /** @type {Map<number, number[]>} */
  const classes = new Map();
  for (let i = 0; i < count; i++) {
    const label = labels?.[i] ?? 0;
    if (!classes.has(label)) classes.set(label, []);
    classes.get(label)?.push(end * values[i]);
  }
  const cutOf = (/** @type {number[]} */ own) => Float32Array.from(own).sort()[Math.floor(0.9 * own.length)];
  const cuts = new Map([...classes].map(([label, own]) => [label, cutOf(own)]));
  return indicesWhere(count, (i) => end * values[i] >= (cuts.get(labels?.[i] ?? 0) ?? 0));
}

/** Its points, in order. @param {DatasetEncoding} encoding @param {Group} group @param {AbortSignal} signal */
export async function membersOf(encoding, group, signal) {
  if ("lasso" in group) return enclosed((await layoutOf(encoding, group.on, signal)).points, group.lasso);
  if ("label" in group) return indicesWhere(encoding.count, (i) => encoding.known.labels?.[i] === group.label);
  if ("search" in group) {
    const [nameOf, wanted] = [await encoding.fileNames(), group.search.toLowerCase()];
    return indicesWhere(encoding.count, (i) => nameOf(i).toLowerCase().includes(wanted));
  }
  return tenth(encoding, encoding.columns.filter(({ key }) => key === group.column)[0].values, group.end);
}

/** @param {DatasetEncoding} encoding @param {Group} group */
export function groupName(encoding, group) {
  if ("lasso" in group) return "lasso";
  if ("label" in group) return encoding.about.words.labels[group.label];
  if ("search" in group) return group.search;
  return `${group.end < 0 ? "low" : "high"} ${encoding.columns.find(({ key }) => key === group.column)?.name}`;
}

/** The same images in another encoding of the same data, as far as its sample holds them. @param {DatasetEncoding} from @param {DatasetEncoding} to @param {Int32Array} points */
export function inOther(from, to, points) {
  if (from.count === to.count) return points;
  const rows = new Set(points.map(from.rowOf));
  return indicesWhere(to.count, (i) => rows.has(to.rowOf(i)));
}
