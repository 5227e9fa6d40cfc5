// Values that can be watched, and kept for as long as the tab is open.

/** @template T */
export class Cell {
  /** @type {Set<() => void>} */
  #listeners = new Set();

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    if (value === this.value) return;
    this.value = value;
    for (const listener of [...this.#listeners]) listener();
  }

  /** @param {() => void} listener @param {AbortSignal} [signal] */
  listen(listener, signal) {
    if (signal?.aborted) return;
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => this.#listeners.delete(listener));
  }
}

/** @type {Map<string, unknown>} */
const memory = new Map(); // serves alone where the browser blocks storage

/** @param {string} key @param {unknown} value */
export function remember(key, value) {
  memory.set(key, value);
  try {
    sessionStorage.setItem(`aeviz.${key}`, JSON.stringify(value));
  } catch {}
}

/** @param {string} key @returns {any} */
export function recall(key) {
  try {
    return memory.get(key) ?? JSON.parse(sessionStorage.getItem(`aeviz.${key}`) ?? "null");
  } catch {
    return null;
  }
}
