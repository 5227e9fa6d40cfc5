// What a scene is given: its settings as cells, and a way to redraw when they change.
import { Cell, recall, remember } from "../data/cells.js";
import { Problem } from "../data/server.js";
import { button } from "../parts/controls.js";
import { afterPaint, newestWins } from "./pacing.js";

/** @typedef {{page: string, menu: string, title: string, scenes: number}} Topic */
/**
 * @typedef {object} Surroundings
 * @property {Topic[]} outline
 * @property {() => void} restart builds the scene again from its settings
 * @property {(text: string) => void} notify shows a notice; with no text, removes it
 * @property {(page: string, text: string, settings?: object) => HTMLAnchorElement} link
 * @property {(busy: boolean) => void} onBusy
 */

/** A page's settings: what a link carries. @param {string} page @returns {Record<string, unknown>} */
export const settingsOf = (page) => recall(`page.${page}`) ?? {};

/** @param {string} page @param {object} settings */
export const keepSettings = (page, settings) => remember(`page.${page}`, settings);

export class Lesson {
  #stopper = new AbortController();
  #working = 0;
  signal = this.#stopper.signal;
  /** The settings that this scene uses, which a reset clears. @type {Map<string, Cell<any>>} */
  cells = new Map();

  /** @param {string} page @param {import("../data/catalog.js").Catalog} catalog @param {Surroundings} around */
  constructor(page, catalog, around) {
    this.page = page;
    this.catalog = catalog;
    this.around = around;
    this.restart = around.restart;
    this.notify = around.notify;
  }

  stop() {
    this.#stopper.abort();
  }

  /** A setting. A stored value may come from a link, and is used only if `valid`. @template T @param {string} key @param {T} usual @param {(value: any) => boolean} valid @returns {Cell<T>} */
  cell(key, usual, valid) {
    const kept = settingsOf(this.page)[key];
    const cell = new Cell(kept !== undefined && valid(kept) ? /** @type {T} */ (kept) : usual);
    cell.listen(() => keepSettings(this.page, { ...settingsOf(this.page), [key]: cell.value }), this.signal);
    this.cells.set(key, cell);
    return cell;
  }

  /** @param {string} key @param {number} usual @param {{min: number, max: number, step?: number}} scale */
  number(key, usual, { min, max, step }) {
    return this.cell(
      key,
      usual,
      (value) => (step === 1 ? Number.isInteger : Number.isFinite)(value) && value >= min && value <= max,
    );
  }

  /** @param {string} key @param {number[]} usual @param {number} min @param {number} max */
  numbers(key, usual, min, max) {
    /** @param {any} value */
    const within = (value) => Number.isFinite(value) && value >= min && value <= max;
    return this.cell(key, usual, (list) => Array.isArray(list) && list.length === usual.length && list.every(within));
  }

  /** @template T @param {string} key @param {NoInfer<T>} usual @param {T[]} options @returns {Cell<T>} */
  choice(key, usual, options) {
    return this.cell(key, usual, (value) => options.includes(value));
  }

  /** A seed, and the button that draws the next. @param {string} text */
  seed(text) {
    const cell = this.number("seed", 0, { min: 0, max: 2 ** 31, step: 1 });
    return { cell, node: button(text, () => cell.set(cell.value + 1)) };
  }

  /** Does some work, and turns a failure into a notice. @param {() => unknown} work */
  async attempt(work) {
    if (this.#working++ === 0) this.around.onBusy(true);
    try {
      await work();
    } catch (error) {
      if (this.signal.aborted) return;
      if (!(error instanceof Problem)) reportError(error);
      this.notify(
        error instanceof Problem ? error.message : "Something went wrong on this page. Press Reset, or reload.",
      );
    } finally {
      if (--this.#working === 0 && !this.signal.aborted) this.around.onBusy(false);
    }
  }

  /** Draws now, and again whenever one of the cells changes. @param {Cell<any>[]} cells @param {(isStale: () => boolean) => unknown} draw */
  watch(cells, draw) {
    const run = newestWins((isStale) => this.attempt(() => draw(() => this.signal.aborted || isStale())));
    for (const cell of cells) cell.listen(run, this.signal);
    return run();
  }

  /** Like `watch`, for what is slow: the main picture gets to the screen first. @type {Lesson["watch"]} */
  watchSlowly(cells, draw) {
    return this.watch(cells, async (isStale) => {
      await afterPaint();
      await draw(isStale);
    });
  }

  /** A Play button. `step` gets the share of the loop that has passed. @param {string} text @param {number} seconds @param {(t: number) => void} step */
  player(text, seconds, step) {
    const playing = new Cell(false);
    const node = button(text, () => playing.set(!playing.value));
    let frame = 0;
    playing.listen(() => {
      node.textContent = playing.value ? "Stop" : text;
      cancelAnimationFrame(frame);
      const start = performance.now();
      const tick = () => {
        if (!playing.value || this.signal.aborted) return;
        step(((performance.now() - start) / 1000 / seconds) % 1);
        frame = requestAnimationFrame(tick);
      };
      tick();
    });
    return { node, playing, stop: () => playing.set(false) };
  }
}
