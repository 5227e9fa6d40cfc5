// A value that can be watched.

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

  /** Calls the listener now, and at every change. @param {() => void} listener @param {AbortSignal} [signal] */
  follow(listener, signal) {
    this.listen(listener, signal);
    listener();
  }
}
