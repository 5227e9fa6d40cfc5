// The messages between the host and the class; see aeviz/ui/features/classroom/routes.py.
import { Cell } from "../data/cells.js";
import { ask, pause, send } from "../data/server.js";

/**
 * @typedef {{number: number, text: string, choices: string[], answers: number, tally: number[] | null, mine: number | null}} Question
 * @typedef {[number, number, number, string?]} Dot a seat, its code, and for the host perhaps its drawing
 * @typedef {{question: Question | null, dots: Dot[], frozen: boolean, hidden: number, seat: number | null, isSent: boolean}} State
 */

/** @param {"drawing" | "answer" | "order"} what @param {object} message */
export const post = (what, message) => ask(`api/class/${what}`, JSON.stringify(message));

/**
 * Keeps `state` up to date while the tab is in view. `refresh` asks at once.
 * @param {() => string} query @param {() => number} ms between two requests @param {AbortSignal} signal
 */
export function pollClass(query, ms, signal) {
  const state = new Cell(/** @type {State} */ (/** @type {unknown} */ ({ question: null, dots: [], hidden: 0 })));
  const isOnline = new Cell(true);
  let [known, asked, answered] = ["", 0, 0];
  const refresh = async () => {
    const number = ++asked;
    const text = await send(`api/class?${query()}`)
      .then((response) => (response.ok ? response.text() : ""))
      .catch(() => "");
    if (signal.aborted || number < answered) return;
    answered = number;
    isOnline.set(text !== "");
    if (text && text !== known) state.set(JSON.parse(text));
    known = text;
  };
  (async () => {
    while (!signal.aborted) {
      if (!document.hidden) await refresh();
      await pause(ms() * (0.8 + 0.4 * Math.random()));
    }
  })();
  return { state, isOnline, refresh };
}
