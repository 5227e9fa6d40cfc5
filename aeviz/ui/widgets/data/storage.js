// What is remembered for as long as the tab is open, and what is kept for good. A tab's frames share one sessionStorage,
// so keys say whose they are.
import { BASE } from "./server.js";

/** Tells an embed from the others. Its history keeps this, since a link leaves the address once it is followed. */
function embedId() {
  const place = Array.from({ length: parent.length }, (_, i) => parent[i]).indexOf(window);
  const embed = history.state?.embed ?? `${document.referrer} ${place} ${location.search.slice(-80)}`;
  history.replaceState({ embed }, "");
  return embed;
}

const PREFIX = `aeviz ${BASE.pathname} ${new URLSearchParams(location.search).has("embed") ? embedId() : ""} `;

/** @type {Map<string, unknown>} */
const memory = new Map(); // serves alone where the browser blocks storage

/** @param {string} key @param {unknown} value */
export function remember(key, value) {
  memory.set(key, value);
  try {
    sessionStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {}
}

/** @param {string} key @returns {any} */
export function recall(key) {
  try {
    return memory.get(key) ?? JSON.parse(sessionStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** Like `remember`, for all tabs and later visits. @param {string} key @param {unknown} value */
export function keep(key, value) {
  try {
    localStorage.setItem(`aeviz ${BASE.pathname} ${key}`, JSON.stringify(value));
  } catch {
    memory.set(`kept ${key}`, value);
  }
}

/** @param {string} key @returns {any} */
export function kept(key) {
  if (memory.has(`kept ${key}`)) return memory.get(`kept ${key}`);
  try {
    return JSON.parse(localStorage.getItem(`aeviz ${BASE.pathname} ${key}`) ?? "null");
  } catch {
    return null;
  }
}
