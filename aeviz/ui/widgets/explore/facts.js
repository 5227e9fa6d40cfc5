// What is known of one example, in words: beside it when it is picked, and on the map when it is pointed at.
import { Cell } from "../data/cells.js";
import { el } from "../parts/dom.js";
import { brief, cellOf } from "./columns.js";

/** @typedef {import("./columns.js").Column} Column */

const [REACH, GAP] = [14, 14]; // pixels from the pointer: to a point that counts as pointed at, and to the card
const MAX_ON_CARD = 16;

/** Names and texts. The column `first` leads. @param {DatasetEncoding} encoding @param {number} point @param {Column} [first] */
export async function factsOf(encoding, point, first) {
  const metadata = encoding.columns.filter(({ role }) => role === "metadata");
  const texts = metadata.length ? await encoding.metadataOf(point) : [];
  const usual = encoding.columns.filter(({ role, key }) => role !== "input" && key !== "brightness");
  /** @param {Column} column */
  const textOf = async (column) => {
    if (metadata.includes(column)) return texts[metadata.indexOf(column)];
    const value = cellOf(column, await column.load(), point);
    return typeof value === "number" ? brief(value, column.role === "input" ? 6 : 3) : value;
  };
  const shown = [...new Set([...(first ? [first] : []), ...usual])];
  const told = shown.filter(({ key, names }) => key !== "split" || names.length > 1);
  return Promise.all(told.map(async (column) => [column.name, (await textOf(column)) || "missing"]));
}

/** The children of a <dl>. @param {string[][]} facts */
export const factNodes = (facts) =>
  facts.flatMap(([term, text]) => [el("dt", { title: term }, term), el("dd", { title: text }, text)]);

/** A card beside the point under the pointer, which a screen reader speaks as the arrow keys move. @param {SceneContext} context @param {DatasetEncoding} encoding @param {import("./map.js").PointMap} map @param {() => Column} coloured */
export function hoverCard(context, encoding, map, coloured) {
  const { canvas } = map;
  const card = el("div", { class: "hover-card", role: "status" });
  /** Where the visitor points, and not where a film has got to. @type {Cell<number[] | null>} */
  const pointed = new Cell(null);
  canvas.addEventListener("pointermove", (event) => pointed.set(event.buttons ? null : map.at.value));
  canvas.addEventListener("keydown", () => pointed.set(map.at.value));
  for (const kind of ["pointerleave", "blur", "wheel"]) canvas.addEventListener(kind, () => pointed.set(null));
  const dismiss = (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && pointed.set(null);
  addEventListener("keydown", dismiss, { signal: context.signal });
  let shown = -1;
  map.content.listen(() => (shown = -1));
  context.watchSlowly([pointed], async (isStale) => {
    const [x, y] = map.pixelOf(pointed.value ?? [0, 0]);
    const point = pointed.value ? map.pointAt([x, y], REACH) : -1;
    if (point < 0) card.replaceChildren();
    else if (point !== shown) {
      const [nameOf, facts] = await Promise.all([encoding.fileNames(), factsOf(encoding, point, coloured())]);
      if (isStale()) return;
      const more = facts.length > MAX_ON_CARD && el("p", {}, `Pick it for ${facts.length - MAX_ON_CARD} more.`);
      const list = el("dl", { class: "facts" }, ...factNodes(facts.slice(0, MAX_ON_CARD)));
      card.replaceChildren(el("b", {}, nameOf(point)), list, more || "");
    }
    shown = point;
    const [across, down] = [x / map.size[0], y / map.size[1]];
    const side = across > 0.5 ? `calc(-100% - ${GAP}px)` : `${GAP}px`;
    card.style.cssText = `left:${100 * across}%;top:${100 * down}%;translate:${side} ${-100 * down}%`;
  });
  return card;
}
