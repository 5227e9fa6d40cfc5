// What a scene is given: its settings, a way to redraw when they change, and the page around it.
import { Cell } from "../data/cells.js";
import { Tasks } from "../data/tasks.js";
import { button } from "../parts/controls.js";
import { el } from "../parts/dom.js";
import { REDUCED_MOTION } from "../parts/theme.js";
import { SceneSettings } from "./settings.js";

/** @typedef {{page: string, source: string, menu: string, title: string, chapter: string, scenes: {name: string, tab: string, lines: number, asks: boolean}[]}} Topic */
/**
 * @typedef {object} PageServices
 * @property {Tasks} tasks for work that must outlive a rebuild of the scene
 * @property {Topic[]} [outline]
 * @property {() => void} [restart] builds the scene again from its settings
 * @property {(page: string, text: string, settings?: object) => HTMLAnchorElement} [link]
 * @property {(role: string, text: string) => void} [value] shows a term's live value in the formula
 * @property {(model: Summary) => void} [showing] tells the page which model is shown, so that its words are true of it
 * @property {string} [listing] the PyTorch lines of the scene's text
 * @property {(node: Node) => void} [placeholder] fills the stage until a slow scene returns its elements
 */

export class SceneContext extends Tasks {
  /** How to stop each animation, by its button. Touching anything else stops it. @type {Map<Element, () => void>} */
  players = new Map();
  /** They stay on the page if the scene cannot be built. @type {HTMLElement[]} */
  pickers = [];
  /** What Save offers beside the figures. @type {import("../parts/figure.js").Saves[]} */
  files = [];
  /** @type {HTMLElement | undefined} */
  unfolder;
  /** What `live` has been given. @type {Cell<Record<string, string | number>>} */
  numbers = new Cell({});

  /**
   * @param {string} page @param {string} scene @param {Record<string, any>} given by the page
   * @param {Catalog} catalog @param {PageServices} services
   */
  constructor(page, scene, given, catalog, services) {
    super(services.tasks.notify, services.tasks.onBusy);
    this.page = page;
    this.scene = scene;
    this.given = given;
    this.catalog = catalog;
    this.settings = new SceneSettings(page, scene, this.signal);
    this.pageTasks = services.tasks;
    this.outline = services.outline ?? [];
    this.restart = services.restart ?? (() => {});
    this.link = services.link ?? (() => el("a"));
    this.value = services.value ?? (() => {});
    this.listing = services.listing ?? "";
    this.showing = services.showing ?? (() => {});
    this.placeholder = services.placeholder ?? (() => {});
  }

  /** Gives the scene's text its live numbers, which it names as {=name}. @param {Record<string, string | number>} numbers formatted; "" withdraws one */
  live(numbers) {
    this.numbers.set({ ...this.numbers.value, ...numbers });
  }

  /** Whether this scene can show a model. @type {Fits} */
  fits = (model) => model.fits.includes(this.scene);

  /** A seed, and the button that draws the next. @param {string} text */
  seed(text) {
    const cell = this.settings.number("seed", 0, { min: 0, max: 2 ** 31, step: 1 });
    return { cell, node: button(text, () => cell.set(cell.value + 1)) };
  }

  /** Whether the scene's baselines and charts are unfolded. The page shows a button for it. @param {string} text */
  more(text) {
    const open = this.settings.flag("more");
    open.listen(this.restart);
    this.unfolder = button(text, () => open.set(!open.value), { class: "unfolder", "aria-expanded": `${open.value}` });
    return open.value;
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
        const touched = this.settings.flag("touched");
        playing.set(!touched.value && !REDUCED_MOTION.matches);
        playing.listen(() => touched.set(true));
      },
    };
  }

  /** @param {EventTarget[]} [spared] whose own player goes on */
  stopPlayers(spared = []) {
    for (const [node, stop] of this.players) if (!spared.includes(node)) stop();
  }
}
