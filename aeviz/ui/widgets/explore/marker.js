// What is drawn over a map's points in each frame.
import { row } from "../maths/arrays.js";
import { colours, FONT, smallText } from "../parts/theme.js";
import { linearTicks } from "../parts/ticks.js";

export class Marker {
  /** @param {CanvasRenderingContext2D} ctx @param {number[]} size @param {Float32Array} points @param {(place: ArrayLike<number>) => number[]} pixelOf */
  constructor(ctx, size, points, pixelOf) {
    this.ctx = ctx;
    this.size = size;
    this.points = points;
    this.pixelOf = pixelOf;
    Object.assign(ctx, { lineJoin: "round", lineCap: "round", textBaseline: "middle" });
  }

  /** The current path, with a rim that sets it off from the points. @param {string} colour @param {number} width */
  #stroke(colour, width) {
    Object.assign(this.ctx, { strokeStyle: colours.card, lineWidth: width + 3 }).stroke();
    Object.assign(this.ctx, { strokeStyle: colour, lineWidth: width }).stroke();
  }

  /** @param {number} point @param {HTMLCanvasElement} image @param {number} side @param {string} colour @param {boolean} isFaded */
  thumbnail(point, image, side, colour, isFaded) {
    const { ctx } = this;
    const [wide, tall] = [image.width, image.height].map(
      (length) => (length * side) / Math.max(image.width, image.height),
    );
    const [x, y] = this.pixelOf(row(this.points, point, 2));
    const [left, top] = [Math.round(x - wide / 2), Math.round(y - tall / 2)];
    Object.assign(ctx, { fillStyle: colour, globalAlpha: isFaded ? 0.15 : 1 });
    ctx.fillRect(left - 1, top - 1, wide + 2, tall + 3);
    ctx.drawImage(image, left, top, wide, tall);
    ctx.globalAlpha = 1;
  }

  /** @param {ArrayLike<number>} place @param {number} radius @param {string} colour @param {number} width */
  #circle(place, radius, colour, width) {
    const [x, y] = this.pixelOf(place);
    this.ctx.beginPath();
    this.ctx.arc(x, y, radius, 0, 2 * Math.PI);
    this.#stroke(colour, width);
  }

  /** The place that is decoded. @param {ArrayLike<number>} place */
  probe(place) {
    this.#circle(place, 8, colours.decoder, 3);
  }

  /** An image that was picked, joined to its neighbours in the full code. @param {number} point @param {number[]} neighbours */
  picked(point, neighbours) {
    const place = row(this.points, point, 2);
    for (const other of neighbours) this.line([...place, ...row(this.points, other, 2)], colours.ink, 1);
    for (const other of neighbours) this.#circle(row(this.points, other, 2), 2, colours.ink, 2);
    this.#circle(place, 5, colours.ink, 4);
  }

  /** @param {number[]} line x, y, x, y… @param {string} colour */
  line(line, colour, width = 2) {
    this.ctx.beginPath();
    for (let i = 0; i < line.length; i += 2) {
      const [x, y] = this.pixelOf([line[i], line[i + 1]]);
      this.ctx.lineTo(x, y);
    }
    this.#stroke(colour, width);
  }

  /** @param {ArrayLike<number>} from @param {ArrayLike<number>} to @param {string} colour */
  arrow(from, to, colour) {
    const [[x0, y0], [x, y], { ctx }] = [this.pixelOf(from), this.pixelOf(to), this];
    const angle = Math.atan2(y - y0, x - x0);
    ctx.beginPath();
    ctx.moveTo(x0, y0);
    ctx.lineTo(x, y);
    for (const turn of [-0.45, 0.45]) {
      ctx.moveTo(x, y);
      ctx.lineTo(x - 13 * Math.cos(angle + turn), y - 13 * Math.sin(angle + turn));
    }
    this.#stroke(colour, 3.5);
  }

  /** @param {string} text @param {number[]} pixel @param {string} colour @param {CanvasTextAlign} textAlign */
  write(text, [x, y], colour, textAlign = "center", size = smallText, weight = 400) {
    const font = `${weight} ${size}px ${FONT}`;
    Object.assign(this.ctx, { font, textAlign, fillStyle: colour, strokeStyle: colours.card, lineWidth: 4 });
    this.ctx.strokeText(text, x, y);
    this.ctx.fillText(text, x, y);
  }

  /** Names at their places, but for any that would cover an earlier one. @param {{text: string, place: number[]}[]} names */
  names(names) {
    /** @type {number[][]} */
    const taken = [];
    for (const { text, place } of names) {
      const [[x, y], half] = [this.pixelOf(place), 5 * text.length + 3];
      if (taken.some(([x2, y2, half2]) => Math.abs(x - x2) < half + half2 && Math.abs(y - y2) < 20)) continue;
      taken.push([x, y, half]);
      this.write(text, [x, y], colours.ink, "center", smallText + (text.length > 2 ? 2 : 7), 700);
    }
  }

  /** @param {{name: string, low: number, span: number}[]} axes @param {number[]} first the place at the bottom left @param {number[]} last at the top right */
  axes(axes, first, last) {
    const [width, height] = this.size;
    for (const [j, { low, span }] of axes.entries()) {
      for (const [value, text] of linearTicks(low + span * first[j], low + span * last[j], this.size[j] / 100)) {
        const at = this.pixelOf([(value - low) / span, (value - low) / span])[j];
        if (j === 0 && at > 30 && at < width - 70) this.write(text, [at, height - 11], colours.quiet);
        if (j === 1 && at > 34 && at < height - 26) this.write(text, [5, at], colours.quiet, "left");
      }
    }
    this.write(axes[0].name, [width - 7, height - 12], colours.code, "right", smallText + 2, 700);
    this.write(axes[1].name, [7, 13], colours.code, "left", smallText + 2, 700);
  }
}
