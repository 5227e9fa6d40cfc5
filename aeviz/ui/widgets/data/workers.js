// Asking a worker for something.
import { Problem } from "./server.js";

/** The function that it returns sends a message, and the worker answers on the port that comes with it. @param {URL} script @param {AbortSignal} [signal] ends the worker */
export function startWorker(script, signal) {
  const worker = new Worker(script, { type: "module" });
  signal?.addEventListener("abort", () => worker.terminate());
  /** @type {Error | undefined} */
  let failure;
  /** @type {Set<(error: Error) => void>} */
  const waiting = new Set();
  worker.addEventListener("error", ({ message }) => {
    failure = message ? new Error(message) : new Problem("Part of this page did not load. Check the connection.");
    for (const reject of waiting) reject(failure);
  });
  /** @param {object} message @returns {Promise<any>} */
  return (message) =>
    new Promise((resolve, reject) => {
      if (failure) return reject(failure);
      const { port1, port2 } = new MessageChannel();
      waiting.add(reject);
      port1.onmessage = ({ data }) => [waiting.delete(reject), port1.close(), resolve(data)];
      worker.postMessage(message, [port2]);
    });
}
