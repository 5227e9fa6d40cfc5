// What a scene is given: its settings as cells, and a way to redraw when they change.
import { Cell } from "../data/cells.js";
import { afterPaint, newestWins } from "../data/pacing.js";
import { Problem } from "../data/server.js";
import { button } from "../parts/controls.js";
import { STILL } from "../parts/theme.js";
import { changeSettings, settingsOf } from "./settings.js";

/** @typedef {{page: string, source: string, menu: string, title: string, chapter: string, scenes: {name: string, lines: number}[]}} Topic */
/**
 * @typedef {object} Surroundings
 * @property {Topic[]} outline
 * @property {() => void} restart builds the scene again from its settings
 * @property {(text: string, cause?: unknown, retry?: () => void) => void} notify with no text, removes that cause's notice
 * @property {(page: string, text: string, settings?: object) => HTMLAnchorElement} link
 * @property {(busy: boolean) => void} onBusy
 * @property {(role: string, text: string) => void} value shows a term's live value in the formula
 */

/** @param {import("../models/catalog.js").Summary} model @param {string} scene */
export const fitsScene = (model, scene) => model.fits.includes(scene);

export class SceneContext {
  #stopper = new AbortController();
  #working = 0;
  /** @type {Map<string, (value: unknown) => boolean>} */
  #checks = new Map();
  signal = this.#stopper.signal;
  /** The settings that this scene uses. @type {Map<string, Cell<any>>} */
  cells = new Map();
  /** What is in motion, by its button. Taking hold of anything else stops it. @type {Map<Element, () => void>} */
  players = new Map();
  /** They stay on the page if the scene cannot be built. @type {HTMLElement[]} */
  pickers = [];
  /** What Save offers beside the figures. @type {import("../parts/figure.js").Saves[]} */
  files = [];
  /** @type {HTMLElement | undefined} */
  unfolder;

  /**
   * @param {string} page @param {string} scene @param {Record<string, any>} given by the page
   * @param {import("../models/catalog.js").Catalog} catalog @param {Surroundings} around
   */
  constructor(page, scene, given, catalog, around) {
    this.page = page;
    this.scene = scene;
    this.given = given;
    this.catalog = catalog;
    this.around = around;
    this.restart = around.restart;
    this.notify = around.notify;
    this.value = around.value;
  }

  /** Whether this scene can show a model; see aeviz/ui/server/fits.py. @type {import("../models/catalog.js").Fits} */
  fits = (model) => fitsScene(model, this.scene);

  stop() {
    this.#stopper.abort();
  }

  /**
   * A setting. A stored value may come from a link, and is used only if `valid`. A `shared` one is the whole page's.
   * @template T @param {string} key @param {T} usual @param {(value: any) => boolean} valid @returns {Cell<T>}
   */
  cell(key, usual, valid, shared = false) {
    const [settings, place] = [settingsOf(this.page), shared ? key : `${this.scene}.${key}`];
    const kept = [settings[place], settings[key]].find((value) => value !== undefined && valid(value));
    const cell = new Cell(kept === undefined ? usual : /** @type {T} */ (kept));
    cell.listen(() => changeSettings(this.page, { [place]: cell.value }), this.signal);
    this.cells.set(key, cell);
    this.#checks.set(key, valid);
    return cell;
  }

  /** Whether a setting can have this value. @param {string} key @param {unknown} value */
  allows(key, value) {
    return this.#checks.get(key)?.(value);
  }

  /** Stores a setting that has not changed yet. @param {string} key */
  keep(key) {
    changeSettings(this.page, { [`${this.scene}.${key}`]: this.cells.get(key)?.value });
  }

  /** These settings start afresh when the scene is next built. @param {Iterable<string>} keys */
  forget(keys) {
    const places = [...keys].flatMap((key) => [key, `${this.scene}.${key}`]);
    changeSettings(this.page, Object.fromEntries(places.map((place) => [place, undefined])));
  }

  /** @param {string} key @param {number} usual @param {{min: number, max: number, step?: number}} scale */
  number(key, usual, { min, max, step }) {
    const isWhole = step === 1;
    /** @param {any} value */
    const valid = (value) => (isWhole ? Number.isInteger : Number.isFinite)(value) && value >= min && value <= max;
    return Object.assign(this.cell(key, usual, valid), { glides: isWhole ? Math.round : Number });
  }

  /** @param {string} key @param {number[]} usual @param {number} min @param {number} max */
  numbers(key, usual, min, max) {
    /** @param {any} value */
    const within = (value) => Number.isFinite(value) && value >= min && value <= max;
    /** @param {any} list */
    const valid = (list) => Array.isArray(list) && list.length === usual.length && list.every(within);
    return Object.assign(this.cell(key, usual, valid), { glides: Number });
  }

  /** @template T @param {string} key @param {NoInfer<T>} usual @param {T[]} options @returns {Cell<T>} */
  choice(key, usual, options) {
    return this.cell(key, usual, (value) => options.includes(value));
  }

  /** Two settings that never take the same option. @param {string[]} keys @param {number[]} usual @param {number[]} options */
  twoOf(keys, usual, options) {
    const cells = keys.map((key, j) => this.choice(key, usual[j], options));
    /** @param {number} j the one that stays */
    const part = (j) =>
      cells[0].value === cells[1].value && cells[1 - j].set(options.filter((each) => each !== cells[j].value)[0]);
    for (const [j, cell] of cells.entries()) cell.listen(() => part(j));
    part(0);
    return cells;
  }

  /** A seed, and the button that draws the next. @param {string} text */
  seed(text) {
    const cell = this.number("seed", 0, { min: 0, max: 2 ** 31, step: 1 });
    return { cell, node: button(text, () => cell.set(cell.value + 1)) };
  }

  /** Whether the scene's baselines and charts are unfolded. The page shows a button for it. @param {string} text */
  more(text) {
    const open = this.choice("more", false, [false, true]);
    open.listen(this.restart);
    this.unfolder = button(text, () => open.set(!open.value), { class: "unfolder", "aria-expanded": `${open.value}` });
    return open.value;
  }

  /** Does some work. A failure becomes a notice, which stays until work of that `cause` succeeds. @param {() => unknown} work @param {unknown} [cause] @param {() => void} [retry] */
  async attempt(work, cause = "action", retry = undefined) {
    if (this.#working++ === 0) this.around.onBusy(true);
    try {
      await work();
      if (!this.signal.aborted) this.notify("", cause);
    } catch (error) {
      if (this.signal.aborted) return;
      if (!(error instanceof Problem)) reportError(error);
      const text = error instanceof Problem ? error.message : "Something went wrong here. Press Reset, or reload.";
      this.notify(text, cause, retry);
    } finally {
      if (--this.#working === 0 && !this.signal.aborted) this.around.onBusy(false);
    }
  }

  /** Draws now, and again whenever one of the cells changes. @param {Cell<any>[]} cells @param {(isStale: () => boolean) => unknown} draw */
  watch(cells, draw) {
    /** @type {() => Promise<void>} */
    const run = newestWins((isStale) => this.attempt(() => draw(() => this.signal.aborted || isStale()), draw, run));
    for (const cell of cells) cell.listen(run, this.signal);
    return run();
  }

  /** Like `watch`, for what is slow: the main picture gets to the screen first. @type {SceneContext["watch"]} */
  watchSlowly(cells, draw) {
    return this.watch(cells, async (isStale) => {
      await afterPaint();
      await draw(isStale);
    });
  }

  /** A Play button. `step` gets the fraction of the loop that has passed. @param {string} text @param {number} seconds @param {(t: number) => void} step */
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
    this.players.set(node, () => playing.set(false));
    return {
      node,
      playing,
      /** Plays at once, unless the scene has been touched or the visitor prefers no motion. */
      untilTouched: () => {
        const touched = this.choice("touched", false, [false, true]);
        playing.set(!touched.value && !STILL.matches);
        playing.listen(() => touched.set(true));
      },
    };
  }

  /** @param {EventTarget[]} [spared] whose own player goes on */
  stopPlayers(spared = []) {
    for (const [node, stop] of this.players) if (!spared.includes(node)) stop();
  }
}
