// Work whose failures become notices, and redrawing when cells change.
import { afterPaint, newestWins } from "./pacing.js";
import { messageOf } from "./server.js";

/** @typedef {import("./cells.js").Cell<any>} Cell */
/** With no text, it removes that cause's notice. @typedef {(text: string, cause?: unknown, retry?: () => void) => void} Notify */

export class Tasks {
  #stopper = new AbortController();
  signal = this.#stopper.signal;
  running = 0;

  /** @param {Notify} notify @param {() => void} [onBusy] is called when work starts or ends */
  constructor(notify, onBusy) {
    this.notify = notify;
    this.onBusy = onBusy;
  }

  stop() {
    this.#stopper.abort();
  }

  /** Does some work. A failure becomes a notice, which stays until work of that `cause` succeeds. @param {() => unknown} work @param {unknown} [cause] @param {() => void} [retry] */
  async attempt(work, cause = "action", retry = undefined) {
    if (++this.running === 1) this.onBusy?.();
    try {
      await work();
      if (!this.signal.aborted) this.notify("", cause);
    } catch (error) {
      if (!this.signal.aborted) this.notify(messageOf(error), cause, retry);
    } finally {
      if (--this.running === 0) this.onBusy?.();
    }
  }

  /** Draws now, and again whenever one of the cells changes. @param {Cell[]} cells @param {(isStale: () => boolean) => unknown} draw */
  watch(cells, draw) {
    /** @type {() => Promise<void>} */
    const run = newestWins((isStale) => this.attempt(() => draw(() => this.signal.aborted || isStale()), draw, run));
    for (const cell of cells) cell.listen(run, this.signal);
    return run();
  }

  /** Like `watch`, for what is slow: the main picture gets to the screen first. @type {Tasks["watch"]} */
  watchSlowly(cells, draw) {
    return this.watch(cells, async (isStale) => {
      await afterPaint();
      await draw(isStale);
    });
  }
}
