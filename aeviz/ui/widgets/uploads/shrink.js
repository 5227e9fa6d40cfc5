// A phone's photo is made small before it is sent: the server would shrink it anyway, and a room shares one network.
import { limits } from "../data/limits.js";
import { contextOf, el } from "../parts/dom.js";

const SMALL_ENOUGH = 200_000; // bytes

/**
 * Anything but a large JPEG or HEIC goes as it is, since only the server knows what to make of transparency or depth.
 * @param {Blob} file @param {number} [least] pixels that the shorter side keeps @returns {Promise<Blob>}
 */
export async function shrunk(file, least = 0) {
  const head = new TextDecoder("latin1").decode(await file.slice(0, 12).arrayBuffer());
  if (file.size <= SMALL_ENOUGH || !/^ÿØÿ|^....ftyp(hei|hev|mif)/s.test(head)) return file;
  const image = el("img", { src: URL.createObjectURL(file) }); // which is drawn upright
  try {
    await image.decode();
    const sides = [image.naturalWidth, image.naturalHeight];
    const scale = Math.min(1, Math.max(limits.PHOTO_SIDE / Math.max(...sides), least / Math.min(...sides)));
    /** @type {HTMLImageElement | HTMLCanvasElement} */
    let source = image;
    // By halves, since Firefox skips pixels in a larger step, and a thin line could vanish. iOS allows 16 megapixels.
    for (let step = Math.max(0, Math.ceil(Math.log2(0.5 / scale) - 1e-9)); step >= 0; step--) {
      const [width, height] = sides.map((side) => Math.max(1, Math.round(side * scale * 2 ** step)));
      if (step && width * height > 2 ** 24) continue;
      const canvas = el("canvas", { width, height });
      Object.assign(contextOf(canvas), { imageSmoothingQuality: "high" }).drawImage(source, 0, 0, width, height);
      source = canvas;
    }
    const small = /** @type {HTMLCanvasElement} */ (source);
    return await new Promise((resolve) => small.toBlob((blob) => resolve(blob ?? file), "image/jpeg", 0.88));
  } catch {
    return file; // the server reads what this browser cannot, or says why not
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
