// Choosing a photo: a sample, or the visitor's own, which is read here and kept only in her tab.
import { Cell } from "../data/cells.js";
import { limits } from "../data/limits.js";
import { BASE, once, Problem } from "../data/server.js";
import { recall, remember } from "../data/storage.js";
import { fileButton } from "../parts/controls.js";
import { contextOf, el } from "../parts/dom.js";
import { fromCanvas, toCanvas } from "../parts/images.js";
import { clamped, imageOf, resized } from "./measures.js";
import { pictureChoice } from "./views.js";

/** @typedef {import("./codecs.js").Codec} Codec */

/** By file in samples/. The shipped model was trained on none of them. */
const SAMPLES = { astronaut: "An astronaut", cat: "A cat", coffee: "A cup of coffee", admiral: "Grace Hopper" };
const YOURS = "yours";
const [LARGEST_READ, LUMA] = [1024, [0.299, 0.587, 0.114]];

/** The address of her photo, as a PNG. @type {Cell<string | null>} */
const upload = new Cell(recall("photo"));

/** @param {string} name */
const addressOf = (name) =>
  name === YOURS ? (upload.value ?? "") : new URL(`widgets/photos/samples/${name}.jpg`, BASE).href;

/** The middle square of a picture, upright and on white, `side` pixels across. @param {string} address @param {number} side */
async function readSquare(address, side) {
  const image = el("img", { src: address });
  await image.decode();
  const [width, height] = [image.naturalWidth, image.naturalHeight];
  const [shorter, read] = [Math.min(width, height), Math.min(width, height, LARGEST_READ)];
  const canvas = el("canvas", { width: read, height: read });
  const ctx = Object.assign(contextOf(canvas), { fillStyle: "#fff", imageSmoothingQuality: "high" });
  ctx.fillRect(0, 0, read, read);
  ctx.drawImage(image, (width - shorter) >> 1, (height - shorter) >> 1, shorter, shorter, 0, 0, read, read);
  return read === side ? fromCanvas(canvas) : clamped(resized(fromCanvas(canvas), side));
}

/** @param {File} file */
async function takeUpload(file) {
  if (file.size > limits.MAX_IMAGE_BYTES) {
    throw new Problem(`That file is too large: the limit is ${limits.MAX_IMAGE_BYTES / 2 ** 20} MiB.`);
  }
  const address = URL.createObjectURL(file);
  const photo = await readSquare(address, limits.SPATIAL_SIDE)
    .catch(() => Promise.reject(new Problem(`This browser cannot read ${file.name}. Try a JPEG, PNG or WebP.`)))
    .finally(() => URL.revokeObjectURL(address));
  const png = toCanvas(photo).toDataURL();
  remember("photo", png);
  upload.set(png);
}

/** A photo as this model takes it, and its code. @param {Codec} codec @param {string} name */
const encoded = (codec, name) =>
  once(`photo ${codec.name} ${addressOf(name)}`, async () => {
    const unreachable = () => Promise.reject(new Problem("The photo did not load. Check the connection."));
    const { pixels, shape } = await readSquare(addressOf(name), codec.side).catch(unreachable);
    const area = codec.side ** 2;
    const photo = imageOf([codec.colours, shape[1], shape[2]], (_, __, ___, i) =>
      codec.colours === 3
        ? pixels[i]
        : Math.min(
            1,
            LUMA.reduce((grey, weight, c) => grey + weight * pixels[c * area + i], 0),
          ),
    );
    return { photo, code: await codec.encode(photo) };
  });

/**
 * The page's scenes share the photo of the key "photo". A link names a sample, and never holds her own.
 * @param {SceneContext} context @param {Codec} codec
 */
export function photoPicker(context, codec, { key = "photo", label = "Photo", first = "astronaut" } = {}) {
  /** @type {Record<string, string>} */
  const titles = { ...SAMPLES, ...(upload.value && { [YOURS]: "Your photo" }) };
  const names = Object.keys(titles);
  const cell = context.settings.cell(
    key,
    first,
    (name) => names.includes(name) || (name === YOURS && !!upload.value),
    key === "photo",
  );
  if (cell.value === YOURS) context.settings.brought.add(key);
  cell.listen(() => context.settings.brought[cell.value === YOURS ? "add" : "delete"](key));
  const thumbnails = names.map((name) => el("img", { src: addressOf(name), alt: "" }));
  return {
    node: pictureChoice(label, cell, names, Object.values(titles), thumbnails),
    cell,
    upload: fileButton("Upload", "image/*", (file) =>
      context.attempt(async () => {
        await takeUpload(file);
        cell.set(YOURS);
        context.restart();
      }),
    ),
    load: () => encoded(codec, cell.value),
  };
}
