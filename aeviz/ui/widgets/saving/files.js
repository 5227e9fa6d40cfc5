// A figure as a file.
import { yieldToInput } from "../data/pacing.js";
import { contextOf, el } from "../parts/dom.js";
import { enlarged, toCanvas } from "../parts/images.js";
import { colours } from "../parts/theme.js";
import { gifOf } from "./gif.js";
import { labelledFigure } from "./paper.js";
import { pdfOf } from "./pdf.js";

/** @typedef {import("../parts/figure.js").Saves} Saves */

const [GIF_SIDE, GIF_FRAMES, GIF_HUNDREDTHS] = [400, 40, 7];
const [CHART_SCALE, PIXELS_PER_INCH] = [4, 120];

/** Text that a spreadsheet would run as a formula gets an apostrophe. @param {string | number} value */
function csvCell(value) {
  if (typeof value === "number") return String(Number.isInteger(value) ? value : Number(value.toPrecision(7)));
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) && Number.isNaN(Number(value)) ? `'${value}` : value;
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** With a byte-order mark, without which Excel garbles Greek letters. @param {import("../parts/figure.js").Table} table */
export const csvOf = (table) =>
  new Blob(["\ufeff", ...table.map((line) => `${line.map(csvCell).join(",")}\r\n`)], { type: "text/csv" });

/** @param {SVGElement} drawn */
function svgOf(drawn) {
  const copy = /** @type {SVGElement} */ (drawn.cloneNode(true));
  const [, , width, height] = (copy.getAttribute("viewBox") ?? "").split(" ");
  copy.setAttribute("width", width);
  copy.setAttribute("height", height);
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

/** @param {SVGElement} drawn */
async function rasterized(drawn) {
  const image = el("img", { src: URL.createObjectURL(svgOf(drawn)) });
  await image.decode();
  const canvas = el("canvas", { width: CHART_SCALE * image.width, height: CHART_SCALE * image.height });
  Object.assign(contextOf(canvas), { fillStyle: colours.card }).fillRect(0, 0, canvas.width, canvas.height);
  contextOf(canvas).drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas;
}

/** @param {HTMLCanvasElement} canvas @returns {Promise<Blob>} */
const pngOf = (canvas) => new Promise((resolve) => canvas.toBlob((blob) => resolve(blob ?? new Blob())));

/** @param {NonNullable<Saves["gif"]>} frameAt @param {number} count */
async function animated(frameAt, count) {
  const frames = [];
  for (let i = 0; i < count; i++) {
    const canvas = enlarged(toCanvas(await frameAt(i / count)), GIF_SIDE);
    frames.push(contextOf(canvas).getImageData(0, 0, canvas.width, canvas.height));
    await yieldToInput();
  }
  return gifOf(frames, GIF_HUNDREDTHS);
}

/** The ways to make a file of a figure, by extension. @param {Saves} saves @returns {[string, () => Promise<Blob>][]} */
export function formatsOf({ title, png, svg: chart, labels, csv, gif, frames = GIF_FRAMES }) {
  const labelled = () => {
    const { body = png?.(), ...rest } = labels?.() ?? {};
    return labelledFigure(title(), { body: body ?? el("canvas"), ...rest });
  };
  const svg = chart ?? (labels && labelled);
  const makers = {
    png: png ? () => pngOf(png()) : svg && (async () => pngOf(await rasterized(svg()))),
    gif: gif && (() => animated(gif, frames)),
    svg: svg && (async () => svgOf(svg())),
    pdf: svg && (async () => pdfOf(await rasterized(svg()), CHART_SCALE * PIXELS_PER_INCH)),
    csv: csv && (async () => csvOf(await csv())),
  };
  return Object.entries(makers).flatMap(([extension, make]) => (make ? [[extension, make]] : []));
}

/** @param {Blob} blob @param {string} title @param {string} extension */
export function download(blob, title, extension) {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["figure"];
  const link = el("a", { href: URL.createObjectURL(blob), download: `${words.join("-")}.${extension}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
