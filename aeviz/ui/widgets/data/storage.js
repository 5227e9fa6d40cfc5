// What is kept for as long as the tab is open. A tab's frames share one sessionStorage, so keys say whose they are.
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
