// A group of examples, described so briefly that a link can carry it.
import { brief, dateText } from "./columns.js";
import { enclosed, indicesWhere, isLine } from "./geometry.js";
import { isLayout, layoutOf } from "./layouts.js";

/**
 * Those `where` a column is `among` some categories, of which −1 is missing; is `within` two bounds; or `has` a text.
 * @typedef {{where: string, among?: number[], within?: (number | null)[], has?: string}} Condition
 */
/**
 * A lasso `on` a layout, a label, part of a file's name, the tenth at one `end` of a column, or a condition.
 * @typedef {{lasso: number[], on: string} | {label: number} | {search: string} | {column: string, end: -1 | 1} | Condition} Group
 */

const LAST_DATE = 8.64e15; // milliseconds, that a Date can hold
const MAX_LISTED = 1000; // values of one category

/** @param {DatasetEncoding} encoding @param {any} group */
export function isCondition(encoding, group) {
  const column = encoding.columns.find(({ key }) => key === group?.where);
  if (!column) return false;
  const { among, within, has } = group;
  if (column.type === "text") return typeof has === "string" && !among && !within;
  if (column.type === "category") {
    return Array.isArray(among) && among.every((n) => Number.isInteger(n) && n >= -1 && n < column.names.length);
  }
  const most = column.type === "date" ? LAST_DATE : Number.MAX_VALUE;
  const isBound = (/** @type {unknown} */ at) => at === null || (typeof at === "number" && Math.abs(at) <= most);
  return Array.isArray(within) && within.length === 2 && within.every(isBound) && !among;
}

/** @param {DatasetEncoding} encoding @param {any} group */
export function isGroup(encoding, group) {
  if (group?.constructor !== Object) return false;
  if ("lasso" in group) return isLine(group.lasso, 3) && isLayout(encoding, group.on);
  if ("label" in group) return Number.isInteger(group.label) && group.label in encoding.about.words.labels;
  if ("search" in group) return typeof group.search === "string";
  if ("where" in group) return isCondition(encoding, group);
  return encoding.columns.some(({ key }) => key === group.column) && Math.abs(group.end) === 1;
}

/** It is taken within each class, or else it would mostly tell the classes apart. @param {DatasetEncoding} encoding @param {ArrayLike<number>} values @param {number} end */
function tenth({ known: { labels }, count }, values, end) {
  /** @type {Map<number, number[]>} */
  const classes = new Map();
  for (let i = 0; i < count; i++) {
    const label = labels?.[i] ?? 0;
    if (!classes.has(label)) classes.set(label, []);
    if (!Number.isNaN(values[i])) classes.get(label)?.push(end * values[i]);
  }
  const cutOf = (/** @type {number[]} */ own) => Float64Array.from(own).sort()[Math.floor(0.9 * own.length)];
  const cuts = new Map([...classes].map(([label, own]) => [label, cutOf(own)]));
  return indicesWhere(count, (i) => end * values[i] >= (cuts.get(labels?.[i] ?? 0) ?? 0));
}

/** @param {DatasetEncoding} encoding @param {Condition} condition @returns {Promise<(point: number) => boolean>} */
async function testOf(encoding, { where, among, within, has = "" }) {
  const { values, names } = await encoding.column(where).load();
  if (among) {
    const wanted = new Set(among);
    return (i) => wanted.has(values[i] >= 0 ? values[i] : -1);
  }
  if (within) {
    // Rounded as the values are, so that a bound of 0.1 takes a float32 of 0.1.
    const bounds = [within[0] ?? -Infinity, within[1] ?? Infinity];
    const [low, high] = values instanceof Float32Array ? bounds.map(Math.fround) : bounds;
    return (i) => values[i] >= low && values[i] <= high;
  }
  const matches = names.map((name) => name.toLowerCase().includes(has.toLowerCase()));
  return (i) => matches[values[i]];
}

/** The points that meet every condition, or null if there is none. @param {DatasetEncoding} encoding @param {Condition[]} conditions */
export async function passing(encoding, conditions) {
  const tests = await Promise.all(conditions.map((condition) => testOf(encoding, condition)));
  return tests.length ? indicesWhere(encoding.count, (i) => tests.every((test) => test(i))) : null;
}

/** Its points, in order. @param {DatasetEncoding} encoding @param {Group} group @param {AbortSignal} signal */
export async function membersOf(encoding, group, signal) {
  if ("lasso" in group) return enclosed((await layoutOf(encoding, group.on, signal)).points, group.lasso);
  if ("label" in group) return indicesWhere(encoding.count, (i) => encoding.known.labels?.[i] === group.label);
  if ("search" in group) {
    const texts = encoding.columns.filter(({ type }) => type === "text");
    const tests = await Promise.all(texts.map(({ key }) => testOf(encoding, { where: key, has: group.search })));
    const [nameOf, wanted] = [await encoding.fileNames(), group.search.toLowerCase()];
    return indicesWhere(encoding.count, (i) => nameOf(i).toLowerCase().includes(wanted) || tests.some((is) => is(i)));
  }
  if ("where" in group) return indicesWhere(encoding.count, await testOf(encoding, group));
  return tenth(encoding, (await encoding.column(group.column).load()).values, group.end);
}

/** The points of both, where null stands for all. @param {DatasetEncoding} encoding @param {Int32Array | null} a @param {Int32Array | null} b */
export function inBoth({ count }, a, b) {
  if (!a || !b) return a ?? b;
  const isInB = new Uint8Array(count);
  for (const point of b) isInB[point] = 1;
  return a.filter((point) => isInB[point]);
}

/** @param {DatasetEncoding} encoding @param {Condition} condition */
function conditionName(encoding, { where, among, within, has }) {
  const { name, names, type } = encoding.column(where);
  if (among) return `${name}: ${among.map((n) => names[n] ?? "missing").join(", ")}`;
  if (!within) return `${name} has “${has}”`;
  const written = (/** @type {number} */ at) => (type === "date" ? dateText(at).slice(0, 10) : brief(at, 7));
  const [low, high] = within.map((at) => at !== null && written(at));
  return low && high ? `${name}: ${low} to ${high}` : low ? `${name} ≥ ${low}` : `${name} ≤ ${high}`;
}

/** @param {DatasetEncoding} encoding @param {Group} group */
export function groupName(encoding, group) {
  if ("lasso" in group) return "lasso";
  if ("label" in group) return encoding.about.words.labels[group.label];
  if ("search" in group) return group.search;
  if ("where" in group) return conditionName(encoding, group);
  return `${group.end < 0 ? "low" : "high"} ${encoding.column(group.column).name}`;
}

/** Those with one value of a category. @param {string} key of the column @param {number} value @returns {Group} */
export const classGroup = (key, value) => (key === "label" ? { label: value } : { where: key, among: [value] });

/** A group for each class, and for each value of these categories. @param {import("./columns.js").Column[]} columns @returns {Group[]} */
export const classGroups = (columns) =>
  columns.flatMap(({ key, names }) => names.slice(0, MAX_LISTED).map((_, n) => classGroup(key, n)));

/** The same examples in another encoding of the same data, as far as its sample holds them. @param {DatasetEncoding} from @param {DatasetEncoding} to @param {Int32Array} points */
export function inOther(from, to, points) {
  if (from.count === to.count) return points;
  const rows = new Set(points.map(from.rowOf));
  return indicesWhere(to.count, (i) => rows.has(to.rowOf(i)));
}
