// Choosing or uploading the data to train on, with a preview.
import { fromBase64, toPixels } from "../data/bytes.js";
import { askJson, once, Problem } from "../data/server.js";
import { button, buttons, fileButton, note, select } from "./controls.js";
import { down, el, grouped } from "./dom.js";
import { strip } from "./picture.js";

/** @typedef {{train: number, test: number, shape: number[], classes: number, skipped: number, pixels: string}} Preview */

/** @param {import("../shell/lesson.js").Lesson} lesson @param {{data: Record<string, string>, mostUploadBytes: number}} options @param {number} width */
export function dataChooser(lesson, { data, mostUploadBytes }, width) {
  const isHost = lesson.catalog.server?.isHost;
  /** @param {any} key */
  const known = (key) =>
    typeof key === "string" && (Object.hasOwn(data, key) || (Boolean(isHost) && key.startsWith("path:")));
  const cell = lesson.cell("data", "mnist", known);
  const view = strip("Preview", [width, 23.5], 8, 3);
  const [told, progress] = [note(), el("progress", { "aria-label": "Reading the data", hidden: true })];

  /** @template T @param {Promise<T>} work */
  const waitFor = (work) => {
    progress.hidden = false;
    return work.finally(() => Object.assign(progress, { hidden: true }));
  };
  /** @param {string} key @returns {Promise<Preview>} */
  const preview = (key) => waitFor(once(`preview ${key}`, () => askJson("api/data/preview", key)));
  /** @param {string} key */
  const adopt = (key) => {
    lesson.notify("");
    cell.set(key);
    lesson.restart();
  };
  /** @param {File} file */
  const upload = async (file) => {
    if (file.size > mostUploadBytes)
      throw new Problem(
        `That is too large: the limit is ${mostUploadBytes / 2 ** 20} MiB. Use aeviz train --data for it.`,
      );
    const answer = await waitFor(askJson(`api/data?name=${encodeURIComponent(file.name)}`, file));
    await once(`preview ${answer.data}`, async () => answer.preview);
    adopt(answer.data);
  };
  const path = el("input", {
    "aria-label": "Path of your data on this machine",
    placeholder: "or a local path",
  });
  const open = () => lesson.attempt(() => preview(`path:${path.value}`).then(() => adopt(`path:${path.value}`)));
  path.addEventListener("keydown", (event) => event.key === "Enter" && open());

  lesson.watch([cell], async () => {
    const { train, test, shape, classes, skipped, pixels } = await preview(cell.value);
    view.tile(toPixels(fromBase64(pixels)), shape, 8);
    const extras = [
      classes && `${classes} classes`,
      skipped && `${grouped(skipped)} other ${skipped > 1 ? "files" : "file"} skipped`,
    ].filter(Boolean);
    told.textContent = `${[`${grouped(train)} training and ${grouped(test)} test images of ${shape.join("×")}`, ...extras].join("; ")}.`;
  });
  const listed = Object.entries({ ...data, [cell.value]: data[cell.value] ?? cell.value.replace("path:", "") });
  const node = down(
    width,
    select("Data", cell, listed),
    buttons(fileButton("Upload ZIP, NPZ, IDX or CSV", "", (file) => lesson.attempt(() => upload(file)))),
    isHost && el("div", { class: "link" }, path, button("Open", open)),
    view.node,
    progress,
    told,
  );
  return { node, cell };
}
