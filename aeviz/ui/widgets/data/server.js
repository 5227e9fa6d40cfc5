// The routes of aeviz/ui/server/routes.py, or the same files in a static site.

const BASE = new URL("../../", import.meta.url);

/** A fault whose message is written for the user. */
export class Problem extends Error {}

/** @param {string} path @param {BodyInit} [body] makes it a POST */
export async function ask(path, body) {
  const response = await fetch(new URL(path, BASE), body === undefined ? {} : { method: "POST", body }).catch(() => {
    throw new Problem("The server cannot be reached. Your drawing and settings are kept; try again in a moment.");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Problem(answer.error ?? `The server could not send ${path} (status ${response.status}).`);
}

/** @param {string} path @param {BodyInit} [body] */
export const askJson = async (path, body) => (await ask(path, body)).json();

/** @param {string} path @param {BodyInit} [body] */
export const askBytes = async (path, body) => (await ask(path, body)).arrayBuffer();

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
