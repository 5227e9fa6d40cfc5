// Some examples as buttons, a page at a time, and the table that they are saved as.
import { Cell } from "../data/cells.js";
import { range } from "../maths/arrays.js";
import { button } from "../parts/controls.js";
import { contextOf, el, grouped } from "../parts/dom.js";
import { figure } from "../parts/figure.js";
import { units } from "../parts/theme.js";
import { csvOf, download } from "../saving/files.js";
import { cellOf } from "./columns.js";
import { fetchThumbnails } from "./thumbnails.js";

/**
 * `under` gives the lines of a caption, and `scores` are columns for the table, by their names.
 * @typedef {{title: string, points: ArrayLike<number>, under?: (place: number) => string[], isMarked?: (place: number) => boolean, scores?: Record<string, (place: number) => string | number>}} Listing
 */

const MAX_TABLED_LATENTS = 128;

/** As many digits as travel to the browser. @param {number} value */
const rounded = (value) => Number(value.toPrecision(4));

/** @param {DatasetEncoding} encoding @param {Listing} listing @returns {Promise<import("../parts/figure.js").Table>} */
async function tableOf(encoding, { points, scores = {} }) {
  const ofRole = (/** @type {string} */ wanted) => encoding.columns.filter(({ role }) => role === wanted);
  const columns = ["measure", "known", "metadata", "input"]
    .flatMap(ofRole)
    .filter(({ key }) => !/^(label|split)$/.test(key));
  const [nameOf, loaded] = await Promise.all([encoding.fileNames(), Promise.all(columns.map(({ load }) => load()))]);
  const latents = encoding.width <= MAX_TABLED_LATENTS ? range(encoding.width) : [];
  const header = ["row", "file", "split", "label", ...Object.keys(scores), ...columns.map(({ name }) => name)];
  /** @param {number} k @param {number} point */
  const cell = (k, point) => {
    const [value, { role }] = [cellOf(columns[k], loaded[k], point), columns[k]];
    if (typeof value !== "number" || role === "input") return value;
    return role === "metadata" ? String(value) : rounded(value); // as text, it keeps all its digits
  };
  const lines = Array.from(points, (point, place) => [
    encoding.givenRowOf(point),
    nameOf(point),
    encoding.splitOf(point),
    encoding.labelOf(point),
    ...Object.values(scores).map((scoreAt) => scoreAt(place)),
    ...columns.map((_, k) => cell(k, point)),
    ...latents.map((j) => rounded(encoding.codes[point * encoding.width + j])),
  ]);
  return [[...header, ...latents.map((j) => `z${j + 1}`)], ...lines];
}

/**
 * @param {SceneContext} context @param {DatasetEncoding} encoding @param {string} name
 * @param {{width: Size, across: Size, lines: Size, picked: Cell<number>, paged?: boolean, captions?: number}} options `captions` are lines under each
 */
export function gallery(context, encoding, name, { width, across, lines, picked, paged = true, captions = 0 }) {
  const perPage = units(across) * units(lines);
  const [listing, page] = [new Cell(/** @type {Listing} */ ({ title: name, points: [] })), new Cell(0)];
  const pointAt = (/** @type {number} */ tile) => listing.value.points[page.value * perPage + tile];
  const tiles = range(perPage).map((i) => {
    const [canvas, under] = [el("canvas", { "aria-hidden": "true" }), range(captions).map(() => el("span"))];
    const file = el("i", { class: "unseen" });
    const node = button([canvas, file, ...under], () => picked.set(pointAt(i)), { class: "unused" });
    return { node, canvas, file, under };
  });
  const nodes = tiles.map(({ node }) => node);
  const grid = el("div", { class: "tiles", role: "group", style: `--across:${units(across)}` }, ...nodes);
  const table = () => tableOf(encoding, listing.value);
  const { node, rename } = figure(name, width, grid, { csv: table });
  node.classList.add("gallery");
  node.classList.toggle("captioned-tiles", captions > 0);

  const place = el("span", { class: "value" });
  const back = button("‹", () => page.set(page.value - 1), { "aria-label": "Previous page" });
  const on = button("›", () => page.set(page.value + 1), { "aria-label": "Next page" });
  const save = async () => download(csvOf(await table()), `${encoding.summary.name} ${name}`, "csv");
  const saver = button("CSV", () => context.attempt(save), { title: "Save all of them as a table" });
  const pager = el("div", { class: "pager" }, back, place, on, saver);
  if (paged) node.append(pager);

  const mark = () => {
    for (const [i, tile] of nodes.entries()) tile.setAttribute("aria-current", String(pointAt(i) === picked.value));
  };
  picked.listen(mark);
  context.watch([listing, page], async (isStale) => {
    const [{ title, points, under, isMarked }, first] = [listing.value, page.value * perPage];
    const shown = range(Math.min(perPage, points.length - first)).map(pointAt);
    rename(name, title);
    place.textContent = shown.length ? `${grouped(first + 1)}–${grouped(first + shown.length)}` : "";
    [back.disabled, on.disabled, saver.disabled] = [first === 0, first + perPage >= points.length, !points.length];
    const [nameOf] = await Promise.all([encoding.fileNames(), fetchThumbnails(encoding, shown)]);
    if (isStale()) return;
    for (const [i, tile] of tiles.entries()) {
      const image = encoding.thumbnails.get(shown[i]);
      tile.node.classList.toggle("unused", !image);
      if (!image) continue;
      contextOf(Object.assign(tile.canvas, { width: image.width, height: image.height })).drawImage(image, 0, 0);
      const caption = under?.(first + i) ?? [encoding.labelOf(shown[i])];
      for (const [n, line] of tile.under.entries()) line.textContent = caption[n] ?? "";
      tile.node.classList.toggle("marked", Boolean(isMarked?.(first + i)));
      tile.node.title = [nameOf(shown[i]), ...caption].filter(Boolean).join(" · ");
      tile.file.textContent = captions ? nameOf(shown[i]) : tile.node.title;
    }
    mark();
  });
  return {
    node,
    pager,
    /** The same points stay on their page. @param {Listing} next */
    show(next) {
      if (next.points !== listing.value.points) page.set(0);
      listing.set(next);
    },
  };
}
