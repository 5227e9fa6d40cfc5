// A page's settings, which a link carries. A scene keeps its own under "scene.key". A bare key serves every scene: it is
// a model that another page handed over, or a `shared` setting.
import { Cell } from "../data/cells.js";
import { recall, remember } from "../data/storage.js";

/** @param {string} page @returns {Record<string, unknown>} */
export const settingsOf = (page) => recall(`page.${page}`) ?? {};

/** @param {string} page @param {object} settings */
export const keepSettings = (page, settings) => remember(`page.${page}`, settings);

/** A value of `undefined` removes its setting. @param {string} page @param {object} changes */
export const changeSettings = (page, changes) => keepSettings(page, { ...settingsOf(page), ...changes });

/** A scene's `state` as settings of its page, for `keepSettings` or `changeSettings`. @param {string} scene @param {object} state */
export function asPageSettings(scene, state) {
  const placeOf = (/** @type {string} */ key) => (key === "scene" ? key : `${scene}.${key}`);
  return Object.fromEntries(Object.entries({ ...state, scene }).map(([key, value]) => [placeOf(key), value]));
}

/** @param {unknown} value */
function hashOf(value) {
  const text = JSON.stringify(value);
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return hash;
}

/** One scene's settings, as cells that store themselves. */
export class SceneSettings {
  /** @type {Map<string, Cell<any> & {allows: (value: unknown) => boolean}>} */
  cells = new Map();
  /** The settings that hold what the visitor has brought, such as an upload. Show me leaves them alone. */
  brought = new Set(["image"]);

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
    const [settings, own] = [settingsOf(this.page), `${this.scene}.${key}`];
    const kept = [settings[own], settings[key]].find((value) => value !== undefined && valid(value));
    const cell = new Cell(kept === undefined ? initial : /** @type {T} */ (kept));
    const store = () =>
      changeSettings(this.page, shared ? { [key]: cell.value, [own]: undefined } : { [own]: cell.value });
    cell.listen(store, this.signal);
    if (shared && settings[own] !== undefined) store(); // it came with a link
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

  /** The scene starts afresh when it is next built, but for the settings that are `kept`. @param {(key: string) => boolean} kept */
  forgetAll(kept) {
    const stored = Object.keys(settingsOf(this.page)).filter((place) => place.startsWith(`${this.scene}.`));
    const keys = [...this.cells.keys(), ...stored.map((place) => place.slice(this.scene.length + 1))];
    this.forget(keys.filter((key) => !kept(key)));
  }

  /**
   * For settings that belong to one input, such as a code moved by hand. `drop` is called whenever the input changes,
   * and at once if it was changed on another page. @param {Cell<any>} input @param {() => void} drop
   */
  onOtherInput(input, drop) {
    const seen = this.cell("seen", hashOf(input.value), Number.isInteger);
    seen.listen(drop);
    input.follow(() => seen.set(hashOf(input.value)), this.signal);
    this.keep("seen");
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
