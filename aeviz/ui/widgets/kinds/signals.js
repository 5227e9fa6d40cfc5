// A signal: a curve over its samples, in the file's units.
import { clamp, extent, range } from "../maths/arrays.js";
import { between, colours, smallText } from "../parts/theme.js";
import { linearTicks } from "../parts/ticks.js";
import { setFont, Vectors } from "./vectors.js";

const [MIN_RULED_WIDTH, MIN_RULED_HEIGHT] = [150, 90];
const WHOLE = 0.7; // of its length, from which a change is said to be everywhere

export class Signals extends Vectors {
  parts = "samples";
  previewed = 6;
  along = 0;
  /** The usual ends of the axis. They stay put, so that a curve is seen to grow. */
  #usual = extent(this.centre.flatMap((centre, j) => [centre - 2 * this.scale[j], centre + 2 * this.scale[j]]));

  /** @param {Float32Array} rows */
  cover(rows) {
    const [low, high] = extent(rows);
    if (high > low) this.#usual = [low - 0.08 * (high - low), high + 0.08 * (high - low)];
  }

  /** @param {Float32Array[]} examples */
  spanOf(examples) {
    return extent([...this.#usual, ...examples.flatMap(extent).filter(Number.isFinite)]);
  }

  /** @param {{width: number, height: number}} tile */
  #frame({ width, height }) {
    const isRuled = width >= MIN_RULED_WIDTH && height >= MIN_RULED_HEIGHT;
    const margin = isRuled ? 10 : 0.07 * Math.min(width, height);
    const [left, bottom] = isRuled ? [3 * smallText, height - smallText - 10] : [margin, height - margin];
    return { isRuled, left, right: width - margin, top: margin, bottom };
  }

  /** @param {CanvasRenderingContext2D} ctx @param {Float32Array} x @param {import("./vectors.js").Tile} tile */
  paintTile(ctx, x, tile) {
    const { isRuled, left, right, top, bottom } = this.#frame(tile);
    const [low, high] = tile.span;
    const across = (/** @type {number} */ j) => left + ((right - left) * j) / Math.max(1, this.size - 1);
    const up = (/** @type {number} */ value) => bottom - ((bottom - top) * (value - low)) / (high - low);
    if (isRuled) {
      setFont(ctx, smallText);
      for (const [value, text] of linearTicks(low, high, Math.max(2, tile.height / 70))) {
        ctx.fillStyle = between(colours.card, colours.line, 0.6);
        ctx.fillRect(left, Math.round(up(value)), right - left, 1);
        Object.assign(ctx, { textAlign: "right", fillStyle: colours.quiet }).fillText(
          text,
          left - 5,
          up(value),
          left - 8,
        );
      }
      ctx.textAlign = "center";
      for (const [j, text] of linearTicks(0, this.size - 1, Math.min(this.size - 1, tile.width / 80))) {
        if (across(j) < tile.width - 14) ctx.fillText(text, across(j), tile.height - smallText / 2 - 3);
      }
    }
    if (tile.held !== undefined) {
      ctx.fillStyle = colours.quiet;
      ctx.fillRect(across(tile.held) - 0.5, top, 1, bottom - top);
    }
    /** A missing sample leaves a gap. @param {Float32Array} values @param {string} strokeStyle @param {number} lineWidth */
    const curve = (values, strokeStyle, lineWidth) => {
      Object.assign(ctx, { strokeStyle, lineWidth, lineJoin: "round", lineCap: "round" }).beginPath();
      for (const [j, value] of values.entries()) {
        if (Number.isNaN(value)) continue;
        if (Number.isNaN(values[j - 1])) ctx.moveTo(across(j), up(value));
        ctx.lineTo(across(j), up(value));
      }
      ctx.stroke();
    };
    const thick = clamp(tile.width / 110, 1.2, this.size > tile.width ? 1.2 : 2.5);
    if (tile.other) curve(tile.other, between(colours.card, colours.quiet, 0.75), 0.6 * thick);
    curve(x, colours.classes[0], thick);
  }

  /** The stretch that differs. @param {Float32Array} from @param {Float32Array} to */
  moved(from, to) {
    const moved = this.movedColumns(from, to);
    if (!moved.length) return [];
    const [first, last] = extent(moved);
    if (last - first >= WHOLE * this.size) return ["the whole signal"];
    return [first === last ? `sample ${first}` : `samples ${first}–${last}`];
  }

  /** @param {Float32Array} from @param {Float32Array} to */
  changes(from, to) {
    const [most] = this.movedColumns(from, to);
    return this.moved(from, to).map((name) => `${name}, by up to ${this.text(Math.abs(to[most] - from[most]), most)}`);
  }

  /** @type {Vectors["paired"]} */
  paired(x, y) {
    const across = Math.min(3, x.length / this.size);
    return [y.subarray(0, across * this.size), this, across, x];
  }

  /** @param {number} j */
  nameOf(j) {
    return `sample ${j}`;
  }

  /** @param {Float32Array} x */
  describe(x) {
    const [low, high] = extent(x);
    if (low > high) return "Every sample is missing.";
    const at = (/** @type {number} */ value) => `${this.text(value, 0)} at sample ${x.indexOf(value)}`;
    const missing = x.filter(Number.isNaN).length;
    const gaps = missing ? ` Missing samples: ${missing}.` : "";
    return `A curve of ${this.size} samples. Its peak is ${at(high)}, and its lowest is ${at(low)}.${gaps}`;
  }

  /** @type {Vectors["pointed"]} */
  pointed([across, down], layout, x) {
    const [{ left, right, top, bottom }, [low, high]] = [this.#frame(layout), this.spanOf([x])];
    return {
      column: Math.round((this.size - 1) * clamp((across * layout.width - left) / (right - left), 0, 1)),
      valueFor: () => low + (high - low) * clamp((bottom - down * layout.height) / (bottom - top), 0, 1),
    };
  }

  /** A short glitch, to the far side of the axis. @param {Float32Array} x @returns {[number, number][]} */
  spoilt(x) {
    const [start, [low, high]] = [Math.floor(0.7 * this.size), this.#usual];
    const value = x[start] > (low + high) / 2 ? low : high;
    return range(Math.ceil(this.size / 32)).map((i) => [start + i, value]);
  }
}
