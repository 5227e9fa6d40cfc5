// An embedding: a cell for each entry, in reading order, coloured by how far it lies above or below its mean.
import { clamp } from "../maths/arrays.js";
import { colours, smallText } from "../parts/theme.js";
import { colourOf, REACH, setFont, Vectors } from "./vectors.js";

const MIN_WRITTEN = [56, 24]; // the width and height of a cell that shows its value
const PALEST_WRITTEN = 0.45; // how strong its colour may then get

export class Embeddings extends Vectors {
  along = 0;
  #across = Math.ceil(Math.sqrt(this.size));
  #lines = Math.ceil(this.size / this.#across);

  /** @param {CanvasRenderingContext2D} ctx @param {Float32Array} x @param {import("./vectors.js").Tile} tile */
  paintTile(ctx, x, { width, height, held }) {
    const margin = Math.min(4, 0.05 * width);
    const [wide, high] = [(width - 2 * margin) / this.#across, (height - 2 * margin) / this.#lines];
    const isWritten = wide >= MIN_WRITTEN[0] && high >= MIN_WRITTEN[1];
    const gap = Math.min(wide, high) > 8 ? 1 : 0;
    /** @param {number} j @returns {[number, number]} */
    const corner = (j) => [margin + (j % this.#across) * wide, margin + Math.floor(j / this.#across) * high];
    setFont(ctx, smallText);
    ctx.textAlign = "center";
    for (const [j, value] of x.entries()) {
      const [[left, top], far] = [corner(j), this.standardized(value, j)];
      ctx.fillStyle = Number.isNaN(far) ? colours.quiet : colourOf(far);
      ctx.globalAlpha = (isWritten ? PALEST_WRITTEN : 1) * (Math.min(1, Math.abs(far) / (REACH - 1)) || 0.1);
      ctx.fillRect(left, top, wide - gap, high - gap);
      Object.assign(ctx, { globalAlpha: 1, fillStyle: colours.ink });
      if (isWritten) ctx.fillText(this.text(value, j), left + wide / 2, top + high / 2, wide - 4);
    }
    if (held === undefined) return;
    Object.assign(ctx, { strokeStyle: colours.ink, lineWidth: 2 });
    ctx.strokeRect(...corner(held), wide, high);
  }

  /** @type {Vectors["pointed"]} */
  pointed([across, down]) {
    const [place, line] = [across * this.#across, down * this.#lines].map(Math.floor);
    const column = Math.min(line, this.#lines - 1) * this.#across + Math.min(place, this.#across - 1);
    /** The top of a cell stands for a high value, and its bottom for a low one. @param {number} j */
    const valueFor = (j) => this.centre[j] + REACH * (1 - 2 * (down * this.#lines - line)) * this.scale[j];
    return { column: clamp(column, 0, this.size - 1), valueFor };
  }
}
