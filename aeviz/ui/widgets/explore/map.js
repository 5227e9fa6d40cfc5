// Any number of points on a canvas that pans and zooms. Close up, they become thumbnails.
import { Cell } from "../data/cells.js";
import { startWorker } from "../data/workers.js";
import { clamp, row } from "../maths/arrays.js";
import { button } from "../parts/controls.js";
import { contextOf, el } from "../parts/dom.js";
import { figure } from "../parts/figure.js";
import { channelsOf, colours, sharpness, UNIT, units } from "../parts/theme.js";
import { linearTicks } from "../parts/ticks.js";
import { pointCloud, rampKey } from "../saving/paper.js";
import { followGestures } from "./gestures.js";
import { Marker } from "./marker.js";
import { fetchThumbnails } from "./thumbnails.js";

/**
 * `shown` are the points that pass the filters, and the `selected` are among them.
 * @typedef {{layout: Pick<import("./layouts.js").Layout, "points"> & Partial<import("./layouts.js").Layout>, colouring: {shades: Uint16Array, palette: string[]} & Partial<import("./colourings.js").Colouring>, shown?: Int32Array | null, selected: Int32Array | null}} Content
 */
/** The place at the middle, and the zoom. @typedef {number[]} View */
/** `shown` says of each thumbnail's point whether it is faded. @typedef {{bitmap: ImageBitmap, shown: Map<number, boolean>, view: View, content: Content}} Painted */

const WHOLE = [0.5, 0.5, 1];
const [MIN_ZOOM, MAX_ZOOM] = [0.7, 2000];
const FILLED = 0.93; // of the canvas, by the whole map
const MARGIN = 0.3; // of the canvas: so much is painted beyond each edge, for a pan to bring in
const THUMBNAIL = 28; // pixels

export class PointMap {
  /** @type {Cell<Painted | null>} */
  #painted = new Cell(null);
  /** The line that is being drawn. @type {number[]} */
  #line = [];
  #frame = 0;
  /** What a scene draws over the points. @type {((marker: Marker) => void)[]} */
  marks = [];
  /** @type {(point: number) => void} */
  onPick = () => {};
  /** @type {(line: number[]) => void} */
  onLine = () => {};
  draws = () => false;

  /**
   * @param {SceneContext} context @param {DatasetEncoding | null} encoding without one, points never become thumbnails
   * @param {Pick<Cell<Content>, "value" | "listen">} content
   * @param {string} title @param {Size[]} size @param {string} prefix of its settings
   */
  constructor(context, encoding, content, title, size, prefix) {
    this.context = context;
    this.encoding = encoding;
    this.content = content;
    this.size = size.map((side) => units(side) * UNIT);
    this.sharp = Math.min(2, sharpness());
    const [width, height] = this.size.map((side) => Math.round(side * this.sharp));
    this.canvas = el("canvas", { class: "plane", width, height });
    this.figure = figure(title, size[0], this.canvas, { labels: () => this.#forPaper() });
    this.view = context.settings.numbers(`${prefix}view`, WHOLE, -1, MAX_ZOOM);
    /** The place that is decoded. */
    this.at = context.settings.numbers(`${prefix}at`, [0.5, 0.5], -2, 3);
    const middle = this.size.map((side) => side / 2);
    const zoomIn = button("+", () => this.#move(middle, middle, 2), { "aria-label": "Zoom in" });
    const zoomOut = button("−", () => this.#move(middle, middle, 0.5), { "aria-label": "Zoom out" });
    const all = button("All", this.showAll, { title: "Show the whole map" });
    this.frame = el("div", { class: "framing" }, this.canvas, el("div", { class: "zoom" }, zoomIn, zoomOut, all));
    this.figure.node.append(this.frame);
    followGestures(this.canvas, this.size, {
      draws: () => this.draws(),
      probe: () => this.pixelOf(this.at.value),
      hover: (at) => this.at.set(this.#placeOf(at)),
      click: (at) => this.#click(at),
      move: (from, to, factor) => this.#move(from, to, factor),
      draw: (line, done) => this.#draw(line, done),
    });
    for (const cell of [this.view, this.at]) cell.listen(this.redraw);
  }

  /** Paints the points, and again whenever they change or the view leaves what is painted. */
  async start() {
    const paint = startWorker(new URL("painter.js", import.meta.url), this.context.signal);
    await this.context.watch([this.view, /** @type {Cell<Content>} */ (this.content)], async () => {
      const [old, view, content] = [this.#painted.value, this.view.value, this.content.value];
      const strayed = (old?.view ?? view).map((value, j) => Math.abs(value - view[j]) * view[2]);
      if (old?.content === content && strayed[2] === 0 && Math.max(...strayed) < MARGIN / 3) return;
      const { layout, colouring, shown, selected } = content;
      const scatter = old?.content !== content && {
        points: layout.points,
        shades: colouring.shades,
        palette: colouring.palette.map(channelsOf),
        paper: channelsOf(colours.card),
        shown,
        selected,
      };
      this.#painted.set({ ...(await paint({ scatter, region: this.#regionAt(view) })), view, content });
      old?.bitmap.close();
      await this.redraw();
    });
    this.context.watch([this.view, this.#painted], async () => {
      if (this.encoding && (await fetchThumbnails(this.encoding, this.#thumbnailsInView()))) await this.redraw();
    });
  }

  /** Pixels for the whole map's width and height. @param {View} view */
  #spans = (view = this.view.value) => this.size.map((side) => FILLED * side * clamp(view[2], MIN_ZOOM, MAX_ZOOM));

  /** @param {ArrayLike<number>} place @param {View} view */
  pixelOf(place, view = this.view.value) {
    const [across, down] = this.#spans(view);
    return [this.size[0] / 2 + (place[0] - view[0]) * across, this.size[1] / 2 - (place[1] - view[1]) * down];
  }

  /** @param {number[]} pixel @param {View} view */
  #placeOf([x, y], view = this.view.value) {
    const [across, down] = this.#spans(view);
    return [view[0] + (x - this.size[0] / 2) / across, view[1] - (y - this.size[1] / 2) / down];
  }

  showAll = () => this.view.set(WHOLE);

  /** Brings a point into view, if it is not. @param {number} point */
  reveal(point) {
    const place = row(this.content.value.layout.points, point, 2);
    if (this.pixelOf(place).some((at, j) => at < 0 || at > this.size[j])) this.view.set([...place, this.view.value[2]]);
  }

  /** @param {number[]} from @param {number[]} to @param {number} factor */
  #move(from, to, factor) {
    const [held, zoom] = [this.#placeOf(from), clamp(this.view.value[2] * factor, MIN_ZOOM, MAX_ZOOM)];
    const offset = this.#placeOf(to, [0, 0, zoom]);
    this.view.set([...held.map((value, j) => clamp(value - offset[j], 0, 1)), zoom]);
  }

  /** The point whose thumbnail is at a pixel, or else the nearest that is shown; −1 if there is none within reach. @param {number[]} at */
  pointAt(at, reach = Number.POSITIVE_INFINITY) {
    const { layout, shown } = this.content.value;
    const under = this.#thumbnailsInView().find((point) =>
      this.pixelOf(row(layout.points, point, 2)).every((centre, j) => Math.abs(centre - at[j]) <= THUMBNAIL / 2),
    );
    if (under !== undefined) return under;
    const [[x, y], [across, down], { points }] = [this.#placeOf(at), this.#spans(), layout];
    let [found, least] = [-1, reach ** 2];
    for (let n = 0, count = shown?.length ?? points.length / 2; n < count; n++) {
      const point = shown ? shown[n] : n;
      const squared = ((points[2 * point] - x) * across) ** 2 + ((points[2 * point + 1] - y) * down) ** 2;
      if (squared < least) [found, least] = [point, squared];
    }
    return found;
  }

  /** @param {number[]} at */
  #click(at) {
    const point = this.pointAt(at);
    this.at.set(this.#placeOf(at));
    if (point >= 0) this.onPick(point);
  }

  /** @param {number[][]} pixels @param {boolean} done */
  #draw(pixels, done) {
    const line = pixels.flatMap((at) => this.#placeOf(at).map((value) => Number(value.toFixed(6))));
    this.#line = done ? [] : line;
    if (done) this.onLine(line);
    this.redraw();
  }

  /** The side of a thumbnail at this zoom, or 0 while there are only points. @param {View} view */
  #thumbnailAt = (view) =>
    this.encoding && view[2] >= this.encoding.look.thumbnailsFrom(this.encoding.count) ? THUMBNAIL : 0;

  /** @param {View} view @returns {import("./painter.js").Region} */
  #regionAt(view) {
    const { sharp, canvas } = this;
    const margins = [canvas.width, canvas.height].map((side) => Math.round(MARGIN * side));
    const [left, top] = this.pixelOf([0, 0], view).map((at, j) => at * sharp + margins[j]);
    const [across, down] = this.#spans(view).map((span) => span * sharp);
    const [width, height] = [canvas.width + 2 * margins[0], canvas.height + 2 * margins[1]];
    const thumbnail = this.#thumbnailAt(view) ? (THUMBNAIL + 3) * sharp : 0;
    return { width, height, left, top, across, down, sharp, thumbnail };
  }

  #thumbnailsInView() {
    const painted = this.#painted.value;
    if (!painted || !this.#thumbnailAt(this.view.value)) return [];
    const isInView = (/** @type {number} */ at, /** @type {number} */ j) =>
      Math.abs(at - this.size[j] / 2) < (this.size[j] + THUMBNAIL) / 2;
    const { points } = painted.content.layout;
    return [...painted.shown.keys()].filter((point) => this.pixelOf(row(points, point, 2)).every(isInView));
  }

  /** What is in view, with its axes and its key, and without the pointer. @returns {import("../saving/paper.js").Labels} */
  #forPaper() {
    const { layout, colouring, shown, selected } = this.content.value;
    const { shades, palette, column, names = [], ends } = colouring;
    const pixelAt = (/** @type {number} */ point) => this.pixelOf(row(layout.points, point, 2));
    const isInView = (/** @type {number} */ point) => pixelAt(point).every((at, j) => at >= 0 && at <= this.size[j]);
    const [points, lit] = [(shown ?? Int32Array.from(shades.keys())).filter(isInView), selected && new Set(selected)];
    const [first, last] = [this.#placeOf([0, this.size[1]]), this.#placeOf([this.size[0], 0])];
    const ticks = layout.axes?.map(({ low, span }, j) =>
      linearTicks(low + span * first[j], low + span * last[j], this.size[j] / 100).map(([value, text]) => {
        const place = (value - low) / span;
        return /** @type {[number, string]} */ ([this.pixelOf([place, place])[j], text]);
      }),
    );
    /** @param {number} n */
    const dot = (n) => ({
      at: pixelAt(points[n]),
      colour: palette[shades[points[n]]],
      isFaded: lit?.has(points[n]) === false,
    });
    const [across, up] = layout.axes?.map(({ name }) => name) ?? ["t-SNE 1", "t-SNE 2"];
    /** @type {[string, string][]} */
    const key = ends
      ? rampKey(palette.slice(0, -1), ends)
      : names.slice(0, palette.length).map((name, i) => [name, palette[i]]);
    if (column && shades.includes(palette.length - 1)) key.push(["missing", palette[palette.length - 1]]);
    return { body: pointCloud(this.size, points.length, dot, ticks), across, up, keyTitle: column?.name, key };
  }

  /** Draws in the next frame, once however often it is asked. */
  redraw = () => {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.#painted.value && !this.context.signal.aborted) this.#compose(this.#painted.value);
    });
    return document.hidden || new Promise(requestAnimationFrame);
  };

  /** @param {Painted} painted */
  #compose({ bitmap, shown, view, content }) {
    const [ctx, { width, height }] = [contextOf(this.canvas), this.canvas];
    ctx.resetTransform();
    ctx.fillStyle = colours.card;
    ctx.fillRect(0, 0, width, height);
    const scale = this.#spans()[0] / this.#spans(view)[0];
    const [wide, tall] = [bitmap.width * scale, bitmap.height * scale];
    const [x, y] = this.pixelOf(view).map((at) => at * this.sharp);
    ctx.drawImage(bitmap, Math.round(x - wide / 2), Math.round(y - tall / 2), wide, tall);

    ctx.scale(this.sharp, this.sharp);
    const marker = new Marker(ctx, this.size, content.layout.points, (place) => this.pixelOf(place));
    const { shades, palette } = content.colouring;
    for (const point of this.#thumbnailsInView()) {
      const image = this.encoding?.thumbnails.get(point);
      if (image) marker.thumbnail(point, image, THUMBNAIL, palette[shades[point]], shown.get(point) === true);
    }
    if (content.layout.axes)
      marker.axes(content.layout.axes, this.#placeOf([0, this.size[1]]), this.#placeOf([this.size[0], 0]));
    for (const mark of this.marks) mark(marker);
    marker.line(this.#line, colours.ink);
    marker.probe(this.at.value);
  }
}
