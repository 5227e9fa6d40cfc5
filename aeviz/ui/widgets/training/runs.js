// The visitor's training runs. Those that this tab has seen under way are followed from page to page.

import { recall, remember } from "../data/cells.js";
import { askJson } from "../data/server.js";
import { forgetCatalog } from "../models/catalog.js";

/**
 * @typedef {object} Run see aeviz/ui/server/training_routes.py
 * @property {string} id
 * @property {string} name
 * @property {"queued" | "running" | "done" | "failed" | "cancelled" | "interrupted"} status
 * @property {number} latents
 * @property {number} steps
 * @property {number} ahead
 * @property {string[]} pair the ids of two runs that are to be compared
 * @property {number} [read] the fraction of its data
 * @property {number} [step]
 * @property {number[][]} [losses]
 * @property {number[]} [codes]
 * @property {number[] | null} [labels]
 * @property {string[]} [labelNames]
 * @property {string} [model]
 * @property {string | null} error
 * @property {string | null} warning
 */

const MILLISECONDS_BETWEEN_LOOKS = 1500;

/** @param {Run} run */
export const isOpen = ({ status }) => status === "queued" || status === "running";

/** @returns {string[]} */
const followed = () => recall("runs") ?? [];

/** All the runs, and those that have ended since the last look. */
export async function loadRuns() {
  /** @type {Run[]} */
  const runs = await askJson("api/runs");
  const ended = runs.filter((run) => !isOpen(run) && followed().includes(run.id));
  const open = runs.filter(isOpen).map(({ id }) => id);
  remember("runs", open);
  if (ended.some(({ model }) => model)) forgetCatalog();
  return { runs, ended };
}

/** @param {Run} run */
const endingOf = ({ name, model, status, error }) =>
  model ? `${model} is trained, and is in the lists now.` : `${name} ${error ? `failed: ${error}` : `was ${status}.`}`;

/** On a page other than Train: tells when runs end. @param {(text: string) => unknown} tell @param {AbortSignal} signal */
export async function followRuns(tell, signal) {
  while (followed().length) {
    await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_BETWEEN_LOOKS));
    if (signal.aborted) return;
    const { ended } = await loadRuns().catch(() => ({ ended: [] }));
    if (ended.length) await tell(ended.map(endingOf).join(" "));
  }
}
