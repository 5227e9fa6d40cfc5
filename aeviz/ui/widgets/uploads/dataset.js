// Choosing or uploading the data to train on: a preview, what the reader decided, and the options that settle it.
import { Cell } from "../data/cells.js";
import { askJson, forget, once, Problem } from "../data/server.js";
import { kindOf } from "../kinds/kind.js";
import { range, row } from "../maths/arrays.js";
import { button, fileButton, select, textField } from "../parts/controls.js";
import { down, el, grouped } from "../parts/dom.js";
import { strip } from "../parts/picture.js";

/** Examples, as the server packs them. @typedef {{kind: import("../kinds/kind.js").Described & {noun: string}, shape: number[], examples: string}} Sample */
/** @typedef {Sample & {train: number, test: number, notes: string[]}} Preview */
/** @typedef {{data: Record<string, string>, kinds: Record<string, string>, mostUploadBytes: number}} Offer from api/training */

const KINDS = { "": "Tell from the file", image: "Images", table: "A table", signal: "Signals", vector: "Vectors" };
const OPTIONS = [
  ["kind"],
  ["label_column", "Label column", "auto"],
  ["pixel_range", "Pixel range", "e.g. -1, 1"],
  ["size", "Size", "e.g. 32x32"],
];
const [LISTED_ROWS, LISTED_COLUMNS] = [3, 200];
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

/** Some examples: drawn, or for a table its first rows. @param {number} width */
function sampleView(width) {
  const [view, cells] = [strip("Preview", [width, 23.5], 12, 2), el("table")];
  const listed = el(
    "div",
    { class: "head", role: "region", tabindex: 0, "aria-label": "Some rows", hidden: true },
    cells,
  );
  /** @param {Sample} [sample] */
  const show = (sample) => {
    const kind = sample && kindOf(sample);
    view.node.hidden = !kind?.previewed;
    listed.hidden = kind?.previewed !== 0;
    view.canvas.classList.remove("waiting");
    if (!kind) return;
    const rows = kind.unpack(sample.examples);
    kind.cover(rows);
    if (kind.previewed) return view.tile(rows.subarray(0, 2 * kind.previewed * kind.size), kind, kind.previewed);
    /** @param {"th" | "td"} tag @param {string[]} texts */
    const line = (tag, texts) => el("tr", {}, ...texts.slice(0, LISTED_COLUMNS).map((text) => el(tag, {}, text)));
    const some = range(Math.min(LISTED_ROWS, rows.length / kind.size)).map((n) => row(rows, n, kind.size));
    cells.replaceChildren(line("th", kind.columns), ...some.map((x) => line("td", kind.texts(x))));
  };
  return { nodes: [view.node, listed], show, wait: () => view.canvas.classList.add("waiting") };
}

/** @param {SceneContext} context @param {Offer} offer @param {number} width */
export function dataChooser(context, { data, kinds, mostUploadBytes: maxBytes }, width) {
  const isHost = context.catalog.server?.isHost;
  /** @param {any} key */
  const known = (key) =>
    typeof key === "string" && (Object.hasOwn(data, key) || (Boolean(isHost) && key.startsWith("path:")));
  const cell = context.settings.cell("data", "mnist", known);
  const options = OPTIONS.map(([key]) => context.settings.cell(key, "", (value) => typeof value === "string"));
  const typed = () => Object.fromEntries(OPTIONS.map(([key], i) => [key, options[i].value.trim()]));
  const isOwn = () => /^(upload|path):/.test(cell.value);
  cell.listen(() => options.map((option) => option.set("")));

  const [view, bar] = [sampleView(width), readingBar()];
  /** The kind of the data, as far as it is known. */
  const kind = new Cell(kinds[cell.value] ?? "");
  const told = el("p", { role: "status" });
  const notes = el("ul", { class: "notes", tabindex: 0, "aria-label": "How it is read" });
  const kindField = select("Kind", options[0], Object.values(KINDS), Object.keys(KINDS));
  const fields = OPTIONS.map(([, label, hint], i) => (i ? textField(label, options[i], hint) : kindField));
  const forPictures = fields.slice(2);
  kind.follow(() => {
    for (const field of forPictures) field.hidden = !["", "image"].includes(kind.value);
  });
  options[0].listen(
    () => !["", "image"].includes(options[0].value) && options.slice(2).map((option) => option.set("")),
  );
  const [list, settings] = [el("div"), el("div", { class: "options" }, ...fields)];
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
    view.wait();
    kind.set(kinds[cell.value] ?? options[0].value);
    settings.hidden = !isOwn();
    const found = await bar
      .during(preview())
      .catch((error) => (error instanceof Problem ? error : Promise.reject(error)));
    if (isStale()) return;
    view.show(found instanceof Problem ? undefined : found);
    if (found instanceof Problem) {
      Object.assign(told, { className: "refusal", textContent: found.message });
      return;
    }
    kind.set(found.kind.name);
    told.textContent = `${grouped(found.train)} training and ${grouped(found.test)} test ${found.kind.noun}s`;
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
    node: down(
      width,
      list,
      el("div", { class: "link bring" }, ...sources),
      ...view.nodes,
      bar.node,
      told,
      notes,
      settings,
    ),
    kind,
    /** The data and their options, once any upload has arrived. Nothing, if that failed. */
    async order() {
      const [{ status }] = await Promise.allSettled([arriving]);
      if (status === "rejected") return undefined;
      // So that a refusal comes now, and not after the queue, and the recipe suits the data.
      kind.set(kinds[cell.value] ?? (await preview()).kind.name);
      return { data: cell.value, ...typed() };
    },
  };
}
