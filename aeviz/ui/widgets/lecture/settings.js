// A page's settings, which a link carries. A scene keeps its own under "scene.key"; a bare key serves every scene.
import { Cell } from "../data/cells.js";
import { recall, remember } from "../data/storage.js";

const PAGE_WIDE = ["scene", "left", "right"];

/** @param {string} page @returns {Record<string, unknown>} */
export const settingsOf = (page) => recall(`page.${page}`) ?? {};

/** @param {string} page @param {object} settings */
export const keepSettings = (page, settings) => remember(`page.${page}`, settings);

/** A value of `undefined` removes its setting. @param {string} page @param {object} changes */
export const changeSettings = (page, changes) => keepSettings(page, { ...settingsOf(page), ...changes });

/**
 * A scene's `state` as settings of its page, for `keepSettings` or `changeSettings`. Only the pair of models that is
 * compared goes on to the page's other scenes. @param {string} scene @param {object} state
 */
export function asPageSettings(scene, state) {
  const placeOf = (/** @type {string} */ key) => (PAGE_WIDE.includes(key) ? key : `${scene}.${key}`);
  return Object.fromEntries(Object.entries({ ...state, scene }).map(([key, value]) => [placeOf(key), value]));
}

/** One scene's settings, as cells that store themselves. */
export class SceneSettings {
  /** @type {Map<string, Cell<any> & {allows: (value: unknown) => boolean}>} */
  cells = new Map();

  /** @param {string} page @param {string} scene @param {AbortSignal} signal */
  constructor(page, scene, signal) {
    this.page = page;
    this.scene = scene;
    this.signal = signal;
  }

  /** Every setting, changed or not. A link carries this. */
  get state() {
    return Object.fromEntries([...this.cells].map(([key, cell]) => [key, cell.value]));
  }

  /**
   * A setting. A stored value may come from a link, and is used only if `valid`. A `shared` one is the whole page's.
   * @template T @param {string} key @param {T} initial @param {(value: any) => boolean} valid @returns {Cell<T>}
   */
  cell(key, initial, valid, shared = false) {
    const [settings, place] = [settingsOf(this.page), shared ? key : `${this.scene}.${key}`];
    const kept = [settings[place], settings[key]].find((value) => value !== undefined && valid(value));
    const cell = new Cell(kept === undefined ? initial : /** @type {T} */ (kept));
    cell.listen(() => changeSettings(this.page, { [place]: cell.value }), this.signal);
    this.cells.set(key, Object.assign(cell, { allows: valid }));
    return cell;
  }

  /** Stores a setting even if it has not changed, or its scene has ended. @param {string} key */
  keep(key) {
    changeSettings(this.page, { [`${this.scene}.${key}`]: this.cells.get(key)?.value });
  }

  /** These settings start afresh when the scene is next built. @param {Iterable<string>} keys */
  forget(keys) {
    const places = [...keys].flatMap((key) => [key, `${this.scene}.${key}`]);
    changeSettings(this.page, Object.fromEntries(places.map((place) => [place, undefined])));
  }

  /** @param {string} key @param {number} initial @param {import("../parts/controls.js").Scale} scale */
  number(key, initial, scale) {
    const isWhole = scale.step === 1;
    /** @param {any} value */
    const valid = (value) =>
      (isWhole ? Number.isInteger : Number.isFinite)(value) && value >= scale.min && value <= scale.max;
    return Object.assign(this.cell(key, initial, valid), { scale, isNumeric: true, isWhole });
  }

  /** @param {string} key @param {number[]} initial @param {number} min @param {number} max */
  numbers(key, initial, min, max) {
    /** @param {any} value */
    const within = (value) => Number.isFinite(value) && value >= min && value <= max;
    /** @param {any} list */
    const valid = (list) => Array.isArray(list) && list.length === initial.length && list.every(within);
    return Object.assign(this.cell(key, initial, valid), { isNumeric: true });
  }

  /** @template T @param {string} key @param {NoInfer<T>} initial @param {T[]} options */
  choice(key, initial, options) {
    const cell = this.cell(key, initial, (value) => options.includes(value));
    return Object.assign(/** @type {Cell<T>} */ (cell), { options });
  }

  /** Off until it is turned on. @param {string} key */
  flag(key) {
    return this.choice(key, false, [false, true]);
  }

  /** Two settings that never take the same option. @param {string[]} keys @param {number[]} initial @param {number[]} options */
  twoOf(keys, initial, options) {
    const cells = keys.map((key, j) => this.choice(key, initial[j], options));
    /** @param {number} j the one that stays */
    const separate = (j) =>
      cells[0].value === cells[1].value && cells[1 - j].set(options.filter((each) => each !== cells[j].value)[0]);
    for (const [j, cell] of cells.entries()) cell.listen(() => separate(j));
    separate(0);
    return cells;
  }
}
