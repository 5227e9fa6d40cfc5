// An animated GIF (GIF89a) with one palette for all frames.
import { descending, nearest, range, stack } from "../maths/arrays.js";

const CLEAR = 256;
const END = 257;
const MAX_CODES = 4096;

/**
 * All greys if the frames are grey; else their 256 commonest colours, at 5 bits a channel.
 * @param {ImageData[]} frames @returns {{colours: Float32Array, index: (data: Uint8ClampedArray, at: number) => number}}
 */
function paletteOf(frames) {
  /** @param {Uint8ClampedArray} data @param {number} at */
  const cubeOf = (data, at) => ((data[at] >> 3) << 10) | ((data[at + 1] >> 3) << 5) | (data[at + 2] >> 3);
  const counts = new Uint32Array(2 ** 15);
  let grey = true;
  for (const { data } of frames) {
    for (let at = 0; at < data.length; at += 4) {
      counts[cubeOf(data, at)]++;
      grey &&= data[at] === data[at + 1] && data[at] === data[at + 2];
    }
  }
  if (grey) return { colours: stack(range(256).map((v) => [v, v, v])), index: (data, at) => data[at] };
  /** @param {number} cube */
  const colourOf = (cube) => [cube >> 10, (cube >> 5) & 31, cube & 31].map((part) => 8 * part + 4);
  // Every other cube first, so that rare colours still find something close.
  const spread = descending(counts).filter((cube) => counts[cube] && !(cube & 0x421));
  const colours = stack([...new Set([...spread.slice(0, 128), ...descending(counts)])].slice(0, 256).map(colourOf));
  const indices = Array.from(counts, (count, cube) => (count ? nearest(colours, colourOf(cube)) : 0));
  return { colours, index: (data, at) => indices[cubeOf(data, at)] };
}

/** LZW with 8-bit symbols, packed from the lowest bit. @param {Uint8Array} symbols */
function compressed(symbols) {
  /** @type {number[]} */
  const bytes = [];
  /** @type {Map<number, number>} */
  const table = new Map();
  let [pending, filled, width] = [0, 0, 9];
  /** @param {number} code */
  const emit = (code) => {
    pending |= code << filled;
    for (filled += width; filled >= 8; filled -= 8, pending >>= 8) bytes.push(pending & 255);
  };
  emit(CLEAR);
  let prefix = symbols[0];
  for (let i = 1; i <= symbols.length; i++) {
    const key = (prefix << 8) | symbols[i];
    const known = i < symbols.length ? table.get(key) : undefined;
    if (known) {
      prefix = known;
      continue;
    }
    emit(prefix);
    prefix = symbols[i];
    const next = END + 1 + table.size;
    if (next < MAX_CODES) {
      table.set(key, next);
      if (next === 1 << width) width++;
    } else {
      emit(CLEAR);
      table.clear();
      width = 9;
    }
  }
  emit(END);
  return Uint8Array.from(filled ? [...bytes, pending] : bytes);
}

/** @param {ImageData[]} frames @param {number} hundredths of a second that each is shown */
export function gifOf(frames, hundredths) {
  /** @param {number} value */
  const short = (value) => [value & 255, value >> 8];
  const letters = (/** @type {string} */ text) => [...new TextEncoder().encode(text)];
  const size = [...short(frames[0].width), ...short(frames[0].height)];
  const { colours, index } = paletteOf(frames);
  const loopForever = [0x21, 0xff, 11, ...letters("NETSCAPE2.0"), 3, 1, 0, 0, 0];
  const parts = [Uint8Array.from([...letters("GIF89a"), ...size, 0xf7, 0, 0, ...colours, ...loopForever])];
  for (const { data } of frames) {
    const bytes = compressed(new Uint8Array(data.length / 4).map((_, i) => index(data, 4 * i)));
    parts.push(Uint8Array.from([0x21, 0xf9, 4, 0, ...short(hundredths), 0, 0, 0x2c, 0, 0, 0, 0, ...size, 0, 8]));
    for (let at = 0; at < bytes.length; at += 255) {
      parts.push(Uint8Array.of(Math.min(255, bytes.length - at)), bytes.slice(at, at + 255));
    }
    parts.push(Uint8Array.of(0));
  }
  return new Blob([...parts, Uint8Array.of(0x3b)], { type: "image/gif" });
}
