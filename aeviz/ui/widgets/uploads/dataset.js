// Choosing or uploading the data to train on: a preview, what the reader decided, and the options that settle it.
import { unpackPixels } from "../data/bytes.js";
import { askJson, forget, once, Problem } from "../data/server.js";
import { button, fileButton, select, textField } from "../parts/controls.js";
import { down, el, grouped } from "../parts/dom.js";
import { strip } from "../parts/picture.js";

/** @typedef {{train: number, test: number, shape: number[], notes: string[], pixels: string}} Preview */
/** @typedef {{data: Record<string, string>, mostUploadBytes: number}} Offer from api/training */

const OPTIONS = [
  ["label_column", "Label column", "auto"],
  ["pixel_range", "Pixel range", "e.g. -1, 1"],
  ["size", "Size", "e.g. 32x32"],
];
const ACROSS = 12;
const POLL_MS = 500;

/** A bar for slow work, which shows how much has been read once the server knows. */
function readingBar() {
  const node = el("progress", { "aria-label": "Reading the data", hidden: true });
  let working = 0;
  const poll = async () => {
    const { read } = await askJson("api/data/progress").catch(() => ({}));
    if (read && read < 1) node.value = read;
    else node.removeAttribute("value");
  };
  /** @template T @param {Promise<T>} work */
  const during = (work) => {
    const timer = setInterval(poll, POLL_MS);
    working++;
    node.hidden = false;
    return work.finally(() => {
      clearInterval(timer);
      node.hidden = --working === 0;
    });
  };
  return { node, during };
}

/** @param {SceneContext} context @param {Offer} offer @param {number} width */
export function dataChooser(context, { data, mostUploadBytes: maxBytes }, width) {
  const isHost = context.catalog.server?.isHost;
  /** @param {any} key */
  const known = (key) =>
    typeof key === "string" && (Object.hasOwn(data, key) || (Boolean(isHost) && key.startsWith("path:")));
  const cell = context.settings.cell("data", "mnist", known);
  const options = OPTIONS.map(([key]) => context.settings.cell(key, "", (value) => typeof value === "string"));
  const typed = () => Object.fromEntries(OPTIONS.map(([key], i) => [key, options[i].value.trim()]));
  const isOwn = () => /^(upload|path):/.test(cell.value);
  cell.listen(() => options.map((option) => option.set("")));

  const [view, bar] = [strip("Preview", [width, 23.5], ACROSS, 2), readingBar()];
  const told = el("p", { role: "status" });
  const notes = el("ul", { class: "notes", tabindex: 0, "aria-label": "How it is read" });
  const fields = OPTIONS.map(([, label, hint], i) => textField(label, options[i], hint));
  const [list, settings] = [el("div"), el("div", { class: "reading" }, ...fields)];
  const relist = () => {
    const listed = { ...data, [cell.value]: data[cell.value] ?? cell.value.replace("path:", "") };
    list.replaceChildren(select("Data", cell, Object.values(listed), Object.keys(listed)));
  };

  /** @param {string} key @param {Record<string, string>} given */
  const cacheKey = (key, given = {}) => `preview ${key} ${Object.values(given).join("\n").trimEnd()}`;
  /** @returns {Promise<Preview>} */
  const preview = () => {
    const [key, given] = [cell.value, typed()];
    return once(cacheKey(key, given), () => askJson(`api/data/preview?${new URLSearchParams(given)}`, key));
  };
  const show = async (/** @type {() => boolean} */ isStale) => {
    told.className = "";
    told.textContent = "Reading…";
    notes.replaceChildren();
    view.canvas.classList.add("waiting");
    settings.hidden = !isOwn();
    const found = await bar
      .during(preview())
      .catch((error) => (error instanceof Problem ? error : Promise.reject(error)));
    if (isStale()) return;
    view.node.hidden = found instanceof Problem;
    if (found instanceof Problem) {
      Object.assign(told, { className: "refusal", textContent: found.message });
      return;
    }
    view.canvas.classList.remove("waiting");
    view.tile(unpackPixels(found.pixels), found.shape, ACROSS);
    told.textContent = `${grouped(found.train)} training and ${grouped(found.test)} test images`;
    notes.replaceChildren(...found.notes.map((text) => el("li", {}, text)));
  };

  /** The latest upload, while it is on its way. @type {Promise<void> | undefined} */
  let arriving;
  /** @param {File} file */
  const send = async (file) => {
    if (file.size > maxBytes) {
      const limit = `${maxBytes / 2 ** 20} MiB`;
      throw new Problem(`That is too large: the limit is ${limit}. Use aeviz train --data for it.`);
    }
    told.textContent = `Uploading ${file.name}…`;
    try {
      const answer = await bar.during(askJson(`api/data?name=${encodeURIComponent(file.name)}`, file));
      if (answer.preview) await once(cacheKey(answer.data), async () => answer.preview);
      Object.assign(data, (await askJson("api/training")).data);
      cell.set(answer.data);
      relist();
    } catch (error) {
      show(() => context.signal.aborted);
      throw error;
    }
  };
  /** @param {File} file */
  const upload = (file) => {
    const sending = Promise.allSettled([arriving]).then(() => send(file));
    arriving = sending;
    Promise.allSettled([sending]).then(() => {
      if (arriving === sending) arriving = undefined;
    });
    context.attempt(() => sending);
  };

  const path = el("input", { "aria-label": "Path of your data on this machine", placeholder: "or a local path" });
  const open = () => {
    const key = `path:${path.value}`;
    if (!path.value.trim()) return path.focus();
    forget(cacheKey(key, typed())); // the files may have changed
    if (key === cell.value) context.attempt(() => show(() => context.signal.aborted));
    cell.set(key);
    relist();
  };
  path.addEventListener("keydown", (event) => event.key === "Enter" && open());

  relist();
  context.watch([cell, ...options], show);
  const sources = [fileButton("Upload…", "", upload), isHost && path, isHost && button("Open", open)];
  return {
    node: down(width, list, el("div", { class: "link bring" }, ...sources), view.node, bar.node, told, notes, settings),
    /** The data and their options, once any upload has arrived. Nothing, if that failed. */
    async order() {
      const [{ status }] = await Promise.allSettled([arriving]);
      if (status === "rejected") return undefined;
      if (isOwn()) await preview(); // so that a refusal comes now, and not after the queue
      return { data: cell.value, ...typed() };
    },
  };
}
