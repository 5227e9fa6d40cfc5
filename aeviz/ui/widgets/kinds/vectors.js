// What tables, signals and embeddings share. They are drawn at the screen's own resolution.
import { fromBase64 } from "../data/bytes.js";
import { descending, mean, range, row, stack } from "../maths/arrays.js";
import { contextOf, el, fixed, grouped } from "../parts/dom.js";
import { fromCanvas } from "../parts/images.js";
import { colours, FONT } from "../parts/theme.js";

/** @typedef {import("./kind.js").Layout} Layout */
/** One example's place, with its origin at the top left. `span` is shared by all tiles. @typedef {{width: number, height: number, span: number[], other?: Float32Array, held?: number}} Tile */

export const REACH = 3; // standard deviations at which a bar or a colour is full
const [MIN_MOVE, MIN_OF_LARGEST] = [0.2, 0.4]; // for a column to count as moved
const OTHER_CATEGORY = 2; // counts as this many standard deviations
const [SHEET_WIDTH, MAX_TILE, MAX_DESCRIBED] = [900, 400, 12];

/** A value with as many decimals as its column's spread calls for. @param {number} value @param {number} spread */
function inUnits(value, spread) {
  const decimals = 1 - Math.floor(Math.log10(spread) + 1e-9);
  const isPlain = decimals <= 6 && Math.abs(value) < 1e9;
  if (!isPlain) return value.toExponential(2).replaceAll("-", "−");
  return fixed(value, Number.isInteger(value) ? 0 : Math.max(0, decimals));
}

/** The colour of a value above the mean, or below. @param {number} standardized */
export const colourOf = (standardized) => colours.classes[Number(standardized > 0)];

/** @param {CanvasRenderingContext2D} ctx @param {number} size @param {number} [weight] */
export function setFont(ctx, size, weight = 400) {
  Object.assign(ctx, { font: `${weight} ${size}px ${FONT}`, textBaseline: "middle" });
}

export class Vectors {
  parts = "entries";
  previewed = 12;
  usualGrid = 7;
  aspect = 1;
  /** Which way a column's number runs on the canvas: 0 to the right, 1 down. */
  along = 1;

  /** @param {import("./kind.js").Described} described */
  constructor(described) {
    this.described = described;
    this.size = described.columns.length;
    this.columns = described.columns;
    /** The names of each column's categories, if it has any. @type {(string[] | undefined)[]} */
    this.levels = this.columns.map((name) =>
      Object.hasOwn(described.categories, name) ? described.categories[name] : undefined,
    );
    this.centre = described.centre;
    this.scale = described.scale;
  }

  /** The height that one example asks for where there is room, or 0 if any will do. @param {number} _width */
  heightFor(_width) {
    return 0;
  }

  /** Lets the axes be set by typical examples. @param {Float32Array} _rows */
  cover(_rows) {}

  /** The least and greatest value on an axis that all of these share. @param {Float32Array[]} _examples */
  spanOf(_examples) {
    return [-REACH, REACH];
  }

  /** @param {CanvasRenderingContext2D} _ctx @param {Float32Array} _x @param {Tile} _tile */
  paintTile(_ctx, _x, _tile) {}

  /** @param {HTMLCanvasElement} canvas @param {Float32Array} rows @param {Layout} layout */
  paint(canvas, rows, { width, height, sharp, across = 1, other, held }) {
    const [wide, high] = [Math.round(sharp * width), Math.round(sharp * height)];
    if (canvas.width !== wide || canvas.height !== high) Object.assign(canvas, { width: wide, height: high });
    canvas.classList.remove("coarse");
    const [ctx, count] = [contextOf(canvas), rows.length / this.size];
    const [lines, span] = [Math.ceil(count / across), this.spanOf(other ? [rows, other] : [rows])];
    ctx.resetTransform();
    ctx.fillStyle = colours.card;
    ctx.fillRect(0, 0, wide, high);
    for (const n of range(count)) {
      const [left, right] = [0, 1].map((edge) => Math.round((wide * ((n % across) + edge)) / across));
      const [top, bottom] = [0, 1].map((edge) => Math.round((high * (Math.floor(n / across) + edge)) / lines));
      const marked = other && row(other, n % (other.length / this.size), this.size);
      const tile = { width: (right - left) / sharp, height: (bottom - top) / sharp, span, other: marked, held };
      ctx.setTransform(sharp, 0, 0, sharp, left, top);
      this.paintTile(ctx, row(rows, n, this.size), tile);
      Object.assign(ctx, { strokeStyle: colours.line, lineWidth: 1 });
      ctx.strokeRect(0.5, 0.5, tile.width - Number(right === wide), tile.height - Number(bottom === high));
    }
    return canvas;
  }

  /** Examples side by side, as one picture. @param {Float32Array} rows @param {number} across */
  sheet(rows, across) {
    const [side, lines] = [Math.min(MAX_TILE, SHEET_WIDTH / across), Math.ceil(rows.length / this.size / across)];
    return fromCanvas(this.paint(el("canvas"), rows, { width: side * across, height: side * lines, sharp: 1, across }));
  }

  /** @param {Float32Array} x @param {number} side in pixels */
  thumbnail(x, side = 48) {
    return this.paint(el("canvas"), x, { width: side, height: side, sharp: 2 });
  }

  /** How many standard deviations a value lies above its column's mean. @param {number} value @param {number} j */
  standardized(value, j) {
    return (value - this.centre[j]) / this.scale[j];
  }

  /** A cell as it is read. @param {number} value @param {number} j */
  text(value, j) {
    if (Number.isNaN(value)) return "missing";
    const levels = this.levels[j];
    return levels ? (levels[Math.round(value)] ?? "unknown") : inUnits(value, this.scale[j]);
  }

  /** @param {Float32Array} x */
  texts(x) {
    return Array.from(x, (value, j) => this.text(value, j));
  }

  /** How far apart two examples are in each column, in standard deviations; NaN where a cell is missing. @param {Float32Array} x @param {Float32Array} y */
  errors(x, y) {
    return x.map((value, j) => {
      const apart = Math.abs(value - y[j]);
      return this.levels[j] ? OTHER_CATEGORY * Math.sign(apart) : apart / this.scale[j];
    });
  }

  /** The mean squared error in standard deviations, over the cells that are there. @param {Float32Array} x @param {Float32Array} y */
  error(x, y) {
    const known = this.errors(x, y).filter((error) => !Number.isNaN(error));
    return known.length ? mean(known.map((error) => error ** 2)) : 0;
  }

  /** The terms of ‖x − y‖² after scaling: one for each number that is there. @param {Float32Array} x @param {Float32Array} y */
  squaredErrors(x, y) {
    const errors = this.errors(x, y).filter((error, j) => !this.levels[j] && !Number.isNaN(error));
    return errors.map((error) => error ** 2);
  }

  /** Examples and their reconstructions, as a picture's `tile` takes them. @param {Float32Array} x @param {Float32Array} y @returns {import("./kind.js").Tiles} */
  paired(x, y) {
    return [stack([x, y]), this, x.length / this.size];
  }

  /** Examples as the server packs them. @param {string} text */
  unpack(text) {
    return new Float32Array(fromBase64(text).buffer);
  }

  /** By how much y is off, as something to draw. @param {Float32Array} x @param {Float32Array} y @returns {[Float32Array, Kind]} */
  difference(x, y) {
    const categories = Object.fromEntries(
      Object.keys(this.described.categories).map((name) => [name, ["same", "other"]]),
    );
    const described = { ...this.described, categories, centre: this.centre.map(() => 0) };
    const values = x.map((value, j) => (this.levels[j] ? Math.abs(Math.sign(y[j] - value)) : y[j] - value));
    return [values, Reflect.construct(this.constructor, [described])];
  }

  /** The columns that differ much between two examples, the most first. @param {Float32Array} from @param {Float32Array} to */
  movedColumns(from, to) {
    const changes = this.errors(from, to).map((change) => change || 0);
    const order = descending(changes);
    return order.filter((j) => changes[j] >= Math.max(MIN_MOVE, MIN_OF_LARGEST * changes[order[0]]));
  }

  /** The names of what differs. @param {Float32Array} from @param {Float32Array} to */
  moved(from, to) {
    return this.movedColumns(from, to).map((j) => this.nameOf(j));
  }

  /** What differs, and how, in the file's units. @param {Float32Array} from @param {Float32Array} to */
  changes(from, to) {
    return this.movedColumns(from, to).map(
      (j) => `${this.nameOf(j)} ${this.text(from[j], j)}\u00a0→\u00a0${this.text(to[j], j)}`,
    );
  }

  /** @param {number} j */
  nameOf(j) {
    return `entry ${this.columns[j]}`;
  }

  /** The cells that are furthest from their means, in words. @param {Float32Array} x */
  describe(x) {
    const far = x.map((value, j) => Math.abs(this.standardized(value, j)) || 0);
    const told = this.size > MAX_DESCRIBED ? descending(far).slice(0, MAX_DESCRIBED) : range(this.size);
    const lead = told.length < this.size ? `Of ${grouped(this.size)} values, furthest from the mean are ` : "";
    return `${lead}${told.map((j) => this.cellText(x, j)).join("; ")}.`;
  }

  /** @param {Float32Array} rows @returns {() => import("../parts/figure.js").Table} */
  csvOf(rows) {
    /** @param {number} value @param {number} j */
    const cell = (value, j) => (Number.isNaN(value) ? "" : this.levels[j] ? this.text(value, j) : value);
    return () => [
      this.columns,
      ...range(rows.length / this.size).map((n) => Array.from(row(rows, n, this.size), cell)),
    ];
  }

  /**
   * The column at a place on one example's canvas, and the value that a drag there gives it.
   * @param {number[]} _at fractions from the top left @param {Layout} _layout @param {Float32Array} _x
   * @returns {{column: number, valueFor: (column: number) => number}}
   */
  pointed(_at, _layout, _x) {
    return { column: 0, valueFor: (j) => this.centre[j] };
  }

  /** What the pointer is on. @param {number[]} at @param {Layout} layout @param {Float32Array} x */
  hint(at, layout, x) {
    return this.cellText(x, this.pointed(at, layout, x).column);
  }

  /** @param {Float32Array} x @param {number} j */
  cellText(x, j) {
    return `${this.nameOf(j)}: ${this.text(x[j], j)}`;
  }

  /** A value a little higher or lower, or the next category. @param {number} value @param {number} j @param {number} way 1 or −1 */
  nudged(value, j, way) {
    const count = this.levels[j]?.length;
    if (count) return ((value || 0) + way + count) % count;
    return (Number.isNaN(value) ? this.centre[j] : value) + 0.25 * way * this.scale[j];
  }

  /** Cells to change so that an example no longer fits the data. @param {Float32Array} x @returns {[number, number][]} */
  spoilt(x) {
    const j = Math.max(0, this.levels.indexOf(undefined));
    if (this.levels[j]) return [[j, this.nudged(x[j], j, 1)]];
    return [[j, this.centre[j] + (x[j] > this.centre[j] ? -REACH : REACH) * this.scale[j]]];
  }
}
