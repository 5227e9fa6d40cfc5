// Requests to the app's routes, or for the same files in a static site.
import { Cell } from "./cells.js";

export const BASE = new URL("../../", import.meta.url);

const [PATIENCE_MS, RETRY_MS, MAX_RETRIES] = [1500, 2000, 30];
const HEADERS = { "X-Aeviz": "1" }; // which another site's form cannot send

/** A fault whose message is written for the user. */
export class Problem extends Error {}

/** What to tell the user. Anything but a Problem is a bug, and also goes to the console. @param {unknown} error */
export function messageOf(error, script = "A script") {
  if (error instanceof Problem) return error.message;
  reportError(error);
  return `${script} failed with ${error}`;
}

function unreachable() {
  const advice = "Check the connection and try again: your drawing and settings are kept.";
  return Promise.reject(new Problem(`The server cannot be reached. ${advice}`));
}

/** How many requests have been waiting for long enough to say so. */
export const waiting = new Cell(0);

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** One try, of which the visitor is told nothing. @param {string | URL} path @param {BodyInit} [body] makes it a POST */
export const send = (path, body) =>
  fetch(new URL(path, BASE), body === undefined ? {} : { method: "POST", body, headers: HEADERS }).catch(unreachable);

/** A busy server is asked again, at a random time, so that a room does not come back all at once. @param {string | URL} path @param {BodyInit} [body] */
export async function ask(path, body) {
  let isCounted = false;
  const countAsWaiting = () => {
    if (!isCounted) waiting.set(waiting.value + 1);
    isCounted = true;
  };
  const mayQueue = String(path).startsWith("api/") && path !== "api/device";
  const timer = mayQueue ? setTimeout(countAsWaiting, PATIENCE_MS) : undefined;
  try {
    for (let tries = 0; ; tries++) {
      const response = await send(path, body);
      if (response.ok) return response;
      const answer = await response.json().catch(() => ({}));
      if (response.status !== 503 || !answer.error || tries === MAX_RETRIES) {
        throw new Problem(answer.error ?? `The server could not send ${path} (status ${response.status}).`);
      }
      countAsWaiting();
      await pause(RETRY_MS * (0.5 + Math.random()));
    }
  } finally {
    clearTimeout(timer);
    if (isCounted) waiting.set(waiting.value - 1);
  }
}

/** @param {string} path @param {BodyInit} [body] */
export const askJson = async (path, body) => JSON.parse(await (await ask(path, body)).text().catch(unreachable));

/** @param {string} path @param {BodyInit} [body] */
export const askBytes = async (path, body) => (await ask(path, body)).arrayBuffer().catch(unreachable);

/** @param {string} path @param {Float32Array} [rows] */
export const askFloats = async (path, rows) => new Float32Array(await askBytes(path, rows?.slice()));

/** @type {Map<string, Promise<any>>} */
const remembered = new Map();

/**
 * Makes something once for as long as the tab is open. A failure is forgotten, so that it can be tried again.
 * @template T @param {string} key @param {() => Promise<T>} make @returns {Promise<T>}
 */
export function once(key, make) {
  const made = remembered.get(key) ?? make();
  remembered.set(key, made);
  made.catch(() => remembered.delete(key));
  return made;
}

/** @param {string} key */
export const forget = (key) => remembered.delete(key);

/** A JSON file that does not change. @param {string} path */
export const stored = (path) => once(path, () => askJson(path));
