// The byte formats that the widgets read.

/** @param {Uint8Array} bytes */
export const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** @param {string} text */
export const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

/** @param {ArrayLike<number>} bytes */
export const toPixels = (bytes) => new Float32Array(bytes).map((byte) => byte / 255);

/** An image as it is sent and stored: a byte for each pixel, in base64. @param {Float32Array} pixels */
export const packPixels = (pixels) => toBase64(Uint8Array.from(pixels, (value) => Math.round(255 * value)));

/** @param {string} text */
export const unpackPixels = (text) => toPixels(fromBase64(text));

/** @param {Uint16Array} halves */
function fromFloat16(halves) {
  // A half's bits, moved to where a float32 has them, give its value times 2⁻¹¹², subnormal or not.
  const bits = new Uint32Array(halves.length);
  const values = new Float32Array(bits.buffer);
  for (let i = 0; i < bits.length; i++) {
    bits[i] = ((halves[i] & 0x8000) << 16) | ((halves[i] & 0x7fff) << 13);
    values[i] *= 2 ** 112;
  }
  return values;
}

/** @type {Record<string, (bytes: ArrayBuffer) => Float32Array>} */
const READERS = {
  F16: (bytes) => fromFloat16(new Uint16Array(bytes)),
  F32: (bytes) => new Float32Array(bytes),
  U16: (bytes) => new Float32Array(new Uint16Array(bytes)),
  U32: (bytes) => /** @type {any} */ (new Uint32Array(bytes)), // row numbers, which a float32 would round
  I32: (bytes) => new Float32Array(new Int32Array(bytes)),
  U8: (bytes) => toPixels(new Uint8Array(bytes)),
};

/** A safetensors file. @param {ArrayBuffer} file @returns {Record<string, import("../maths/dense.js").Tensor>} */
export function readTensors(file) {
  const start = 8 + new DataView(file).getUint32(0, true);
  const { __metadata__, ...header } = JSON.parse(new TextDecoder().decode(file.slice(8, start)));
  return Object.fromEntries(
    Object.entries(header).map(([name, { dtype, shape, data_offsets }]) => [
      name,
      { shape, values: READERS[dtype](file.slice(start + data_offsets[0], start + data_offsets[1])) },
    ]),
  );
}
