// Keeping a drag fluid while work is going on.

/** Lets waiting input through. Unlike a timer it is not held back. */
export const yieldToInput = () =>
  new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });

/** Waits until what has been drawn so far is on the screen. A hidden tab paints nothing, and does not wait. */
export const afterPaint = () =>
  document.hidden ? yieldToInput() : new Promise(requestAnimationFrame).then(yieldToInput);

/**
 * Runs `work` one call at a time. Calls that come meanwhile merge into one, so the newest input wins.
 * @param {(isStale: () => boolean) => unknown} work @returns {() => Promise<void>}
 */
export function newestWins(work) {
  let wanted = false;
  /** @type {Promise<void> | null} */
  let running = null;
  const drain = async () => {
    try {
      await null; // cells that change together cause one run
      while (wanted) {
        wanted = false;
        await work(() => wanted);
      }
    } finally {
      running = null;
    }
  };
  return () => {
    wanted = true;
    running ??= drain();
    return running;
  };
}
