// Some images as buttons, a page at a time, and the table that they are saved as.
import { Cell } from "../data/cells.js";
import { range } from "../maths/arrays.js";
import { button } from "../parts/controls.js";
import { contextOf, el, grouped } from "../parts/dom.js";
import { figure } from "../parts/figure.js";
import { units } from "../parts/theme.js";
import { csvOf, download } from "../saving/files.js";
import { fetchThumbnails } from "./thumbnails.js";

/** `scores` has a column for the table, by its name. @typedef {{title: string, points: ArrayLike<number>, under?: (place: number) => string, scores?: [string, ArrayLike<number>]}} Listing */

const MAX_TABLED_LATENTS = 128;

/** As many digits as travel to the browser. @param {number} value */
const rounded = (value) => Number(value.toPrecision(4));

/** @param {DatasetEncoding} encoding @param {Listing} listing @returns {Promise<import("../parts/figure.js").Table>} */
async function tableOf(encoding, { points, scores }) {
  const [nameOf, { columns }] = [await encoding.fileNames(), encoding];
  const latents = encoding.width <= MAX_TABLED_LATENTS ? range(encoding.width) : [];
  const header = ["row", "file", "split", "label", ...(scores ? [scores[0]] : []), ...columns.map(({ name }) => name)];
  const lines = Array.from(points, (point, place) => [
    encoding.known.order?.[point] ?? encoding.rowOf(point),
    nameOf(point),
    encoding.splitOf(point),
    encoding.labelOf(point),
    ...(scores ? [scores[1][place]] : []),
    ...columns.map(({ values }) => rounded(values[point])),
    ...latents.map((j) => rounded(encoding.codes[point * encoding.width + j])),
  ]);
  return [[...header, ...latents.map((j) => `z${j + 1}`)], ...lines];
}

/**
 * @param {SceneContext} context @param {DatasetEncoding} encoding @param {string} name
 * @param {{width: Size, across: Size, lines: Size, picked: Cell<number>, paged?: boolean}} options
 */
export function gallery(context, encoding, name, { width, across, lines, picked, paged = true }) {
  const perPage = units(across) * units(lines);
  const [listing, page] = [new Cell(/** @type {Listing} */ ({ title: name, points: [] })), new Cell(0)];
  const [, tall, wide] = encoding.about.thumbnail;
  const pointAt = (/** @type {number} */ tile) => listing.value.points[page.value * perPage + tile];
  const tiles = range(perPage).map((i) => {
    const [canvas, under] = [el("canvas", { width: wide, height: tall }), el("span")];
    return { node: button([canvas, under], () => picked.set(pointAt(i)), { class: "unused" }), canvas, under };
  });
  const nodes = tiles.map(({ node }) => node);
  const grid = el("div", { class: "tiles", role: "group", style: `--across:${units(across)}` }, ...nodes);
  const table = () => tableOf(encoding, listing.value);
  const { node, rename } = figure(name, width, grid, { csv: table });
  node.classList.add("gallery");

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
    const [{ title, points, under }, first] = [listing.value, page.value * perPage];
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
      contextOf(tile.canvas).drawImage(image, 0, 0);
      tile.under.textContent = under?.(first + i) ?? "";
      tile.node.title = [nameOf(shown[i]), encoding.labelOf(shown[i])].filter(Boolean).join(" · ");
      tile.node.setAttribute("aria-label", tile.node.title);
    }
    mark();
  });
  return {
    node,
    pager,
    /** @param {Listing} next */
    show(next) {
      listing.set(next);
      page.set(0);
    },
  };
}
