// The examples themselves. They are fetched when they come into view, and the latest thumbnails are kept.
import { ask, askBytes, once } from "../data/server.js";
import { asKind } from "../kinds/kind.js";

const [MAX_KEPT, MAX_ASKED] = [3000, 256];
const SIDE = 56; // pixels, at which a vector is drawn

/** From a static site, where examples that lie together on the stored map share a file. @param {{folder: string, size: number}} blocks @param {number} bytes in an example @param {number} point */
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

/** @param {DatasetEncoding} encoding @param {number[]} points @param {string} file @param {Kind} kind of what it holds */
async function fetched({ about, look, path }, points, file, kind) {
  const [{ blocks }, bytes] = [about, kind.size * look.bytes];
  if (blocks) return Promise.all(points.map((point) => fromBlock(blocks, bytes, point).then(look.read)));
  const content = await askBytes(`${path(file)}&points=${points}`);
  return points.map((_, i) => look.read(new Uint8Array(content, i * bytes, bytes)));
}

/** One example as the model takes it. @param {DatasetEncoding} encoding @param {number} point */
export const original = async (encoding, point) => (await fetched(encoding, [point], "image.bin", encoding.kind))[0];

/** @param {DatasetEncoding} encoding @param {number[]} points @returns {Promise<boolean>} whether any was new */
export async function fetchThumbnails(encoding, points) {
  const { thumbnails: store, about, summary } = encoding;
  const kind = `${about.thumbnail}` === `${summary.shape}` ? encoding.kind : asKind(about.thumbnail);
  const missing = points.filter((point) => !store.has(point));
  for (let start = 0; start < missing.length; start += MAX_ASKED) {
    const asked = missing.slice(start, start + MAX_ASKED);
    const examples = await fetched(encoding, asked, "thumbnails.bin", kind);
    for (const [i, x] of examples.entries()) store.set(asked[i], kind.thumbnail(x, SIDE));
  }
  if (store.size > MAX_KEPT) {
    const wanted = new Set(points);
    for (const old of [...store.keys()].slice(0, MAX_KEPT / 3)) if (!wanted.has(old)) store.delete(old);
  }
  return missing.length > 0;
}
