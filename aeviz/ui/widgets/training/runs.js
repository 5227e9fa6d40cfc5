// The visitor's training runs. Those that this tab has seen under way are followed from page to page.
import { askJson, pause } from "../data/server.js";
import { recall, remember } from "../data/storage.js";
import { forgetCatalog } from "../models/catalog.js";

/**
 * @typedef {object} Run as api/runs describes it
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
 * @property {import("../uploads/dataset.js").Sample & {rebuilt: string}} [sample] test examples, and the model's latest reconstructions
 * @property {number[] | null} [labels]
 * @property {string[]} [labelNames]
 * @property {string | null} [model] the present name of the model that it made
 * @property {string | null} error
 * @property {string | null} warning
 */

const POLL_MS = 1500;

/** @param {Run} run */
export const isOpen = ({ status }) => status === "queued" || status === "running";

/** Whether it can go on. @param {Run} run */
export const isStopped = ({ status }) => status === "cancelled" || status === "interrupted";

/** @returns {string[]} */
const followed = () => recall("runs") ?? [];

/** Starts a run, or a pair, afresh. @param {object} order */
export async function startRun(order) {
  /** @type {Run} */
  const { id, pair } = await askJson("api/runs", JSON.stringify(order));
  remember("runs", [...followed(), id, ...pair]); // it may end before it is first seen under way
  remember(`order ${id}`, order);
}

/** The newest run that this order would repeat, if that was stopped part of the way. @param {{name: string}} order */
export async function stoppedRunLike(order) {
  /** @param {Run} run */
  const isSame = (run) =>
    JSON.stringify({ ...recall(`order ${run.id}`), ...(order.name ? {} : { name: "" }) }) === JSON.stringify(order);
  /** @type {Run[]} */
  const runs = await askJson("api/runs");
  return runs.filter(isSame).slice(-1).find(isStopped);
}

/** All the runs, and those that have ended since they were last loaded. */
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
    await pause(POLL_MS);
    if (signal.aborted) return;
    const { ended } = await loadRuns().catch(() => ({ ended: [] }));
    if (ended.length) await tell(ended.map(endingOf).join(" "));
  }
}
