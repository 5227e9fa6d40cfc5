// A picture from the visitor's device. The server reads it, so a static site has no such button.
import { unpackPixels } from "../data/bytes.js";
import { Cell } from "../data/cells.js";
import { replaceDigit } from "../data/digit.js";
import { digitShape, limits } from "../data/limits.js";
import { askJson, Problem } from "../data/server.js";
import { Tasks } from "../data/tasks.js";
import { clamp } from "../maths/arrays.js";
import { button, buttons, fileButton } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { el } from "../parts/dom.js";
import { followArrows, followPointer } from "../parts/dragging.js";
import { picture } from "../parts/picture.js";
import { shrunk } from "./shrink.js";

/** It must ask `isWanted` before it uses its answer: whatever the visitor did meanwhile wins. @typedef {(file: Blob, isWanted: () => boolean) => Promise<void>} Reader */
/** What api/find answers. @typedef {{pixels: string, box: number[], doubt: string, preview: string}} Reading */

const MIN_CROP = 0.03; // of the photo's side

/** The newest file, while it is read. A scene may be rebuilt meanwhile. @type {Cell<File | null>} */
const pending = new Cell(null);

/**
 * @param {SceneContext} context @param {() => unknown} current what the input holds
 * @param {Reader} read @param {number} [least] pixels that a photo's shorter side must keep
 */
export function uploadButton(context, current, read, least) {
  /** @param {File} file */
  const upload = async (file) => {
    const { MAX_IMAGE_BYTES } = limits;
    if (file.size > MAX_IMAGE_BYTES)
      throw new Problem(`That is too large: the limit is ${MAX_IMAGE_BYTES / 2 ** 20} MiB.`);
    const before = current();
    pending.set(file);
    const isWanted = () => pending.value === file && current() === before;
    await read(await shrunk(file, least), isWanted).finally(() => pending.value === file && pending.set(null));
  };
  const node = fileButton("", "image/*,.heic", (file) => context.pageTasks.attempt(() => upload(file)));
  const words = node.appendChild(el("span"));
  pending.follow(() => (words.textContent = pending.value ? "Reading…" : "Upload"), context.signal);
  return context.catalog.server && node;
}

/** Takes the digit in a photo. When the reader is unsure, the visitor sees its crop and can draw another. @type {Reader} */
export async function readPhoto(file, isWanted) {
  /** @type {Reading} */
  let reading = await askJson("api/find", file);
  if (!isWanted()) return;
  if (reading.pixels && !reading.doubt) return replaceDigit(reading.pixels);

  const [frame, told, found] = [el("i"), el("p", { role: "status" }), picture("Read as", 7)];
  const photo = el("img", { src: `data:image/jpeg;base64,${reading.preview}`, alt: "", draggable: "false" });
  const view = el("div", { class: "crop", "aria-label": "Your photo: drag a box around the digit" }, photo, frame);
  const accept = () => [reading.pixels && replaceDigit(reading.pixels), dialog.close()];
  const use = button("Use this digit", accept, { class: "primary" });
  let [box, anchor] = [reading.box, [0, 0]];
  /** @param {number[]} next left, top, right, bottom */
  const outline = (next) => {
    box = next.map((fraction) => clamp(fraction, 0, 1));
    frame.style.inset = [box[1], 1 - box[2], 1 - box[3], box[0]].map((fraction) => `${100 * fraction}%`).join(" ");
  };
  const crop = new Cell(box);
  const look = () => box[2] - box[0] > MIN_CROP && box[3] - box[1] > MIN_CROP && crop.set(box);
  /** @type {import("../parts/dragging.js").OnDrag} */
  const stretch = (at, starting) => {
    if (starting) anchor = at;
    outline([Math.min, Math.max].flatMap((end) => at.map((fraction, i) => end(fraction, anchor[i]))));
  };
  followPointer(view, stretch, look);
  const corner = () => box.slice(0, 2);
  followArrows(view, corner, (to) => [outline(box.map((fraction, i) => fraction + to[i % 2] - box[i % 2])), look()]);
  outline(box);
  const dialog = openDialog("Is this your digit?", told, view, el("div", { class: "link" }, found.node, buttons(use)));
  const first = crop.value;
  new Tasks((failure) => failure && told.replaceChildren(failure)).watch([crop], async () => {
    use.disabled = true;
    told.textContent = "Reading…";
    if (crop.value !== first) reading = await askJson(`api/find?crop=${crop.value.join()}`, file);
    told.textContent = `${reading.doubt} Drag a box around the digit to change the crop.`;
    found.show(reading.pixels ? unpackPixels(reading.pixels) : new Float32Array(limits.DIGIT_SIDE ** 2), digitShape());
    use.disabled = !reading.pixels;
  });
}
