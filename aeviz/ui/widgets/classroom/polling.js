// The channel between the host and the class; see aeviz/ui/server/class_routes.py.
import { ask, pause, send } from "../data/server.js";

/**
 * @typedef {{number: number, text: string, choices: string[], answers: number, tally: number[] | null, mine: number | null}} Question
 * @typedef {[number, number, number, string?]} Dot a seat, its code, and for the host perhaps its drawing
 * @typedef {{question: Question | null, dots: Dot[], frozen: boolean, hidden: number, seat: number | null, isSent: boolean}} State
 */

/** @param {"drawing" | "answer" | "order"} what @param {object} message */
export const tell = (what, message) => ask(`api/class/${what}`, JSON.stringify(message));

/**
 * Tells `heard` of each change, and with null that the server is out of reach. A hidden tab does not ask.
 * @param {() => string} query @param {number} ms between two looks @param {AbortSignal} signal
 * @param {(state: State | null) => void} heard @returns {() => Promise<void>} looks at once
 */
export function followClass(query, ms, signal, heard) {
  /** @type {string | undefined} */
  let known;
  let asked = 0;
  const look = async () => {
    const mine = ++asked;
    const text = await send(`api/class?${query()}`)
      .then((response) => (response.ok ? response.text() : "null"))
      .catch(() => "null");
    if (signal.aborted || mine !== asked || text === known) return;
    known = text;
    heard(JSON.parse(text));
  };
  (async () => {
    for (; !signal.aborted; await pause(ms * (0.8 + 0.4 * Math.random()))) if (!document.hidden) await look();
  })();
  return look;
}
