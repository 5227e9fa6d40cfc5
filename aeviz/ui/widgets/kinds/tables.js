// A table's row: a named bar for each column, from the column's mean, with the value in the file's units.
import { clamp, descending, range } from "../maths/arrays.js";
import { contextOf, el } from "../parts/dom.js";
import { between, colours, smallText } from "../parts/theme.js";
import { colourOf, REACH, setFont, Vectors } from "./vectors.js";

const [MIN_TEXT, MAX_TEXT] = [10.5, 15]; // pixels
const [MIN_NAMED_WIDTH, MIN_NAMED_HEIGHT, MAX_STEP, MAX_FULL_HEIGHT] = [150, 90, 60, 420];

/** In ems. @param {string[]} names */
function widestOf(names) {
  const ctx = contextOf(el("canvas"));
  setFont(ctx, MAX_TEXT);
  return names.reduce((widest, name) => Math.max(widest, ctx.measureText(name).width / MAX_TEXT), 0);
}

/** Each name, then without the end that all share, then also without the start that all share. @param {string[]} names */
function formsOf(names) {
  /** @param {(name: string, i: number) => string | undefined} letter */
  const shared = (letter) =>
    range(names[0].length + 1).findIndex((i) =>
      names.some((name) => i + 1 >= name.length || letter(name, i) !== letter(names[0], i)),
    );
  const [start, end] = [shared((name, i) => name[i]), shared((name, i) => name.at(-1 - i))].map((count) =>
    count > 2 ? count : 0,
  );
  const headOf = (/** @type {string} */ name) => (end ? `${name.slice(0, -end)}…` : name);
  return names.map((name) => [name, headOf(name), start ? `…${headOf(name).slice(start)}` : headOf(name)]);
}

/** The first form that fits, or the last with its middle left out. @param {CanvasRenderingContext2D} ctx @param {string[]} forms @param {number} room */
function fitted(ctx, forms, room) {
  const text = forms.find((form) => ctx.measureText(form).width <= room) ?? forms[forms.length - 1];
  const letters = [...text];
  let shown = text;
  for (let kept = Math.min(60, letters.length - 1); kept > 1 && ctx.measureText(shown).width > room; kept--) {
    shown = `${letters.slice(0, Math.ceil(kept / 2)).join("")}…${letters.slice(-Math.floor(kept / 2)).join("")}`;
  }
  return shown;
}

export class Rows extends Vectors {
  parts = "columns";
  previewed = 0;
  /** Shortened names, which take long to measure. @type {Map<string, string>} */
  #fitted = new Map();
  #names = formsOf(this.columns);
  #widest = widestOf(this.columns);

  /** @param {number} width */
  heightFor(width) {
    return width < MIN_NAMED_WIDTH ? 0 : clamp(12 + 12 * this.size, 130, MAX_FULL_HEIGHT);
  }

  /** @param {number} j */
  nameOf(j) {
    return this.columns[j];
  }

  /** @type {Vectors["paired"]} */
  paired(x, y) {
    const across = Math.min(2, x.length / this.size);
    return [y.subarray(0, across * this.size), this, across, x];
  }

  /** Where the names end, the bars lie and the rows begin, on a tile of this size. @param {{width: number, height: number}} tile */
  #frame({ width, height }) {
    const isNamed = width >= MIN_NAMED_WIDTH && height >= MIN_NAMED_HEIGHT;
    const margin = isNamed ? 6 : 0.06 * Math.min(width, height);
    const step = Math.min(MAX_STEP, (height - 2 * margin) / this.size);
    const text = step < MIN_TEXT ? smallText - 1 : clamp(step - 1, MIN_TEXT, width < 260 ? smallText - 1 : MAX_TEXT);
    const left = isNamed ? margin + Math.min(0.44 * width, text * this.#widest + 8) : margin;
    const right = width - margin - (isNamed ? Math.min(0.24 * width, 4.4 * text) : 0);
    return { isNamed, margin, step, text, left, right, top: (height - step * this.size) / 2 };
  }

  /** The columns that get words: all, or as many of the most striking as do not overlap. @param {Float32Array} x @param {import("./vectors.js").Tile} tile @param {number} apart in rows */
  #named(x, { other, held }, apart) {
    if (apart <= 1) return range(this.size);
    const far = other ? this.errors(x, other) : x.map((value, j) => Math.abs(this.standardized(value, j)));
    /** @type {number[]} */
    const named = [];
    for (const j of descending(far.map((value, j) => (j === held ? 1e30 : value || 0)))) {
      if (named.every((k) => Math.abs(j - k) >= apart)) named.push(j);
    }
    return named;
  }

  /** @param {CanvasRenderingContext2D} ctx @param {string[]} forms of one text @param {number} room */
  #shortened(ctx, forms, room) {
    const key = `${ctx.font} ${Math.round(room)} ${forms[0]}`;
    const shown = this.#fitted.get(key) ?? fitted(ctx, forms, room);
    this.#fitted.set(key, shown);
    return shown;
  }

  /** @param {CanvasRenderingContext2D} ctx @param {Float32Array} x @param {import("./vectors.js").Tile} tile */
  paintTile(ctx, x, tile) {
    const { isNamed, margin, step, text, left, right, top } = this.#frame(tile);
    const [middle, thick, { other, held }] = [(left + right) / 2, step > 3 ? Math.min(20, 0.72 * step) : step, tile];
    /** @param {number} value @param {number} j */
    const place = (value, j) => middle + ((right - left) / 2) * clamp(this.standardized(value, j) / REACH, -1, 1);
    if (held !== undefined) {
      ctx.fillStyle = between(colours.card, colours.accent, 0.15);
      ctx.fillRect(0, top + held * step, tile.width, Math.max(2, step));
    }
    ctx.fillStyle = colours.line;
    ctx.fillRect(middle - 0.5, top, 1, step * this.size);
    for (const [j, value] of x.entries()) {
      const [y, levels] = [top + (j + 0.5) * step - thick / 2, this.levels[j]];
      if (Number.isNaN(value)) continue;
      if (levels) {
        // A slot for each category, of which this row's is filled.
        const slot = (right - left) / levels.length;
        ctx.fillStyle = between(colours.card, colours.line, 0.5);
        ctx.fillRect(left, y, right - left, thick);
        ctx.fillStyle = between(colours.card, colours.quiet, isNamed ? 0.4 : 1);
        ctx.fillRect(left + clamp(value, 0, levels.length - 1) * slot, y, Math.max(1, slot), thick);
        continue;
      }
      ctx.fillStyle = colourOf(value - this.centre[j]);
      ctx.fillRect(middle, y, place(value, j) - middle, thick);
      if (!other || Number.isNaN(other[j])) continue;
      ctx.fillStyle = colours.ink;
      ctx.fillRect(place(other[j], j) - 1, y - 0.1 * step, 2, thick + 0.2 * step);
    }
    for (const j of isNamed ? this.#named(x, tile, step < MIN_TEXT ? (text + 1) / step : 1) : []) {
      const y = clamp(top + (j + 0.5) * step + 0.5, text / 2 + 1, tile.height - text / 2 - 1);
      const [end, levels] = [tile.width - margin, this.levels[j]];
      setFont(ctx, text);
      Object.assign(ctx, { textAlign: "right", fillStyle: colours.quiet });
      ctx.fillText(this.#shortened(ctx, this.#names[j], left - margin - 5), left - 5, y);
      const isOther = levels && other && other[j] !== x[j] && !Number.isNaN(other[j]);
      setFont(ctx, text, Number.isNaN(x[j]) ? 400 : 600);
      ctx.fillStyle = Number.isNaN(x[j]) ? colours.quiet : isOther ? colours.gap : colours.ink;
      const words = this.text(x[j], j);
      if (levels) ctx.fillText(this.#shortened(ctx, [`${isOther ? "≠ " : ""}${words}`], end - left - 4), end, y);
      else ctx.fillText(words, end, y, end - right - 3);
    }
  }

  /** @type {Vectors["pointed"]} */
  pointed([across, down], layout) {
    const { step, left, right, top } = this.#frame(layout);
    const fraction = clamp((across * layout.width - left) / (right - left), 0, 1);
    return {
      column: clamp(Math.floor((down * layout.height - top) / step), 0, this.size - 1),
      valueFor: (j) => {
        const count = this.levels[j]?.length;
        if (count) return Math.min(count - 1, Math.floor(fraction * count));
        return this.centre[j] + REACH * (2 * fraction - 1) * this.scale[j];
      },
    };
  }
}
