// The images themselves. They are fetched when they come into view, and the latest are kept.
import { toPixels } from "../data/bytes.js";
import { ask, askBytes, once } from "../data/server.js";
import { toCanvas } from "../parts/images.js";

const [MAX_KEPT, MAX_ASKED] = [3000, 256];

/** From a static site, where images that lie together on the stored map share a file. @param {{folder: string, size: number}} blocks @param {number} bytes in an image @param {number} point */
async function fromBlock({ folder, size }, bytes, point) {
  /** @param {string} name */
  const unpacked = (name) =>
    once(`${folder}/${name}`, async () => {
      const packed = (await (await ask(`${folder}/${name}`)).blob()).stream();
      return new Response(packed.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
    });
  const place = new Int32Array(await unpacked("places.bin"))[point];
  return new Uint8Array(await unpacked(`${Math.floor(place / size)}.bin`), (place % size) * bytes, bytes);
}

/** @param {DatasetEncoding} encoding @param {number[]} points @param {boolean} whole at the model's size, and not as thumbnails */
async function fetched(encoding, points, whole) {
  const { blocks, thumbnail } = encoding.about;
  const shape = whole ? encoding.summary.shape : thumbnail;
  const bytes = shape[0] * shape[1] * shape[2];
  /** @param {Uint8Array} image */
  const asImage = (image) => ({ pixels: toPixels(image), shape });
  if (blocks) return Promise.all(points.map((point) => fromBlock(blocks, bytes, point).then(asImage)));
  const content = await askBytes(`${encoding.path(whole ? "image.bin" : "thumbnails.bin")}&points=${points}`);
  return points.map((_, i) => asImage(new Uint8Array(content, i * bytes, bytes)));
}

/** One image as the model takes it. @param {DatasetEncoding} encoding @param {number} point */
export const original = async (encoding, point) => (await fetched(encoding, [point], true))[0];

/** @param {DatasetEncoding} encoding @param {number[]} points @returns {Promise<boolean>} whether any was new */
export async function fetchThumbnails(encoding, points) {
  const store = encoding.thumbnails;
  const missing = points.filter((point) => !store.has(point));
  for (let start = 0; start < missing.length; start += MAX_ASKED) {
    const asked = missing.slice(start, start + MAX_ASKED);
    for (const [i, image] of (await fetched(encoding, asked, false)).entries()) store.set(asked[i], toCanvas(image));
  }
  if (store.size > MAX_KEPT) {
    const wanted = new Set(points);
    for (const old of [...store.keys()].slice(0, MAX_KEPT / 3)) if (!wanted.has(old)) store.delete(old);
  }
  return missing.length > 0;
}
