// Drawing on a plane in its own coordinates. Widths and radii are in pixels of a 1280×720 screen.
import { circle } from "../maths/gaussian.js";
import { colours, FONT, smallText } from "./theme.js";

/** Left, right, bottom, top. @typedef {number[]} Box */

export class Pen {
  /** @param {CanvasRenderingContext2D} ctx @param {Box} box @param {number} side */
  constructor(ctx, box, side) {
    this.ctx = ctx;
    this.box = box;
    this.side = side;
  }

  /** @param {ArrayLike<number>} point @returns {[number, number]} */
  place(point) {
    const [left, right, bottom, top] = this.box;
    return [(this.side * (point[0] - left)) / (right - left), (this.side * (top - point[1])) / (top - bottom)];
  }

  /** @param {ArrayLike<number>[]} points @param {string} colour @param {number} width @param {number[]} dash */
  line(points, colour, width = 2, dash = []) {
    const { ctx } = this;
    Object.assign(ctx, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
    ctx.setLineDash(dash);
    ctx.beginPath();
    for (const point of points) ctx.lineTo(...this.place(point));
    ctx.stroke();
    ctx.setLineDash([]);
  }

  /** @param {Box} box @param {string} colour @param {number} width */
  outline([left, right, bottom, top], colour, width = 2) {
    const ys = [bottom, bottom, top, top, bottom];
    const corners = [left, right, right, left, left].map((x, i) => [x, ys[i]]);
    this.line(corners, colour, width);
  }

  /** @param {Box} box @param {string} colour */
  fill([left, right, bottom, top], colour) {
    const [[x, y], [endX, endY]] = [this.place([left, top]), this.place([right, bottom])];
    this.ctx.fillStyle = colour;
    this.ctx.fillRect(x, y, endX - x + 0.6, endY - y + 0.6); // the overlap hides seams
  }

  /** The contour of a Gaussian at `reach` standard deviations. @param {import("../maths/likelihood.js").Gaussian} q @param {number} reach @param {string} colour @param {number} width @param {number[]} dash */
  ellipse({ mu, sigma }, reach, colour, width = 2, dash = []) {
    const points = circle(reach).map((e) => [mu[0] + sigma[0] * e[0], mu[1] + sigma[1] * e[1]]);
    this.line(points, colour, width, dash);
  }

  /** @param {ArrayLike<number>} point @param {string} colour @param {number} radius */
  dot(point, colour, radius = 2) {
    this.ctx.fillStyle = colour;
    this.ctx.beginPath();
    this.ctx.arc(...this.place(point), radius, 0, 2 * Math.PI);
    this.ctx.fill();
  }

  /** A point of a large cloud: square, which is much quicker. @param {ArrayLike<number>} point @param {string} colour */
  speck(point, colour) {
    const [x, y] = this.place(point);
    this.ctx.fillStyle = colour;
    this.ctx.fillRect(x - 2, y - 2, 4, 4);
  }

  /** What the user drags. @param {ArrayLike<number>} point @param {string} colour @param {number} radius */
  probe(point, colour = colours.code, radius = 8) {
    this.dot(point, colours.ink, radius + 3.5);
    this.dot(point, colours.card, radius + 2.5);
    this.dot(point, colour, radius);
  }

  /** @param {string} text @param {[number, number]} at in pixels @param {string} colour @param {CanvasTextAlign} align @param {number} size */
  write(text, at, colour, align = "center", size = smallText) {
    const { ctx } = this;
    ctx.font = `600 ${Math.max(size, smallText)}px ${FONT}`;
    Object.assign(ctx, { textAlign: align, textBaseline: "middle" });
    Object.assign(ctx, { fillStyle: colour, strokeStyle: colours.card, lineWidth: size / 2.5, lineJoin: "round" });
    ctx.strokeText(text, ...at);
    ctx.fillText(text, ...at);
  }

  /** Text just above a point. @param {string} text @param {ArrayLike<number>} point @param {string} colour */
  label(text, point, colour) {
    const [x, y] = this.place(point);
    const half = 0.34 * Math.max(15, smallText) * text.length;
    this.write(text, [Math.min(Math.max(x, half), this.side - half), Math.max(10, y - 22)], colour, "center", 15);
  }

  /** Draws faintly. @param {number} opacity @param {() => void} draw */
  faded(opacity, draw) {
    this.ctx.globalAlpha = opacity;
    draw();
    this.ctx.globalAlpha = 1;
  }
}
