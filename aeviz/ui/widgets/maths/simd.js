// The inner loop of every convolution, in WebAssembly, which multiplies four numbers at once. In JavaScript it is about
// ten times slower, too slow for a brush. It is a dozen instructions, so it is assembled here and needs no build step.
// https://webassembly.github.io/spec/core/binary/
import { range } from "./arrays.js";

/** One call gives this many outputs, at this many neighbouring places. */
export const [OUTPUTS, PLACES] = [4, 8];

const PAGE_BYTES = 2 ** 16;
const [I32, V128, FUNCTION, END] = [0x7f, 0x7b, 0x60, 0x0b];
const [LOOP, REPEAT_IF] = [
  [0x03, 0x40],
  [0x0d, 0],
];
const [ADD, IS_LESS, LOAD] = [[0x6a], [0x49], [0x28, 2, 0]];
const [ADD_4, MULTIPLY_4] = [
  [0xfd, 0xe4, 1],
  [0xfd, 0xe6, 1],
];
/** Of a local variable. @type {((local: number) => number[])[]} */
const [get, set] = [0x20, 0x21].map((opcode) => (local) => [opcode, local]);
/** Four floats, or one float four times, so many bytes past an address. @type {((bytes: number) => number[])[]} */
const [load4, loadOne4Times, store4] = [0x00, 0x09, 0x0b].map((opcode) => (bytes) => [0xfd, opcode, 2, bytes]);
/** @param {number} local @param {number} bytes under 64 */
const advance = (local, bytes) => [get(local), [0x41, bytes], ADD, set(local)];

// The parameters, which are addresses and a count of bytes; one more address; and vectors of four floats.
const [OFFSETS, OFFSETS_END, INPUTS, WEIGHTS, SUMS, PITCH, ADDRESS, WEIGHT, FIRST_X] = range(9);
const [xOf, sumOf] = [
  (/** @type {number} */ half) => FIRST_X + half,
  (/** @type {number} */ o, /** @type {number} */ half) => FIRST_X + 2 + 2 * o + half,
];
const HALVES = [0, 1]; // of the eight places

/** sums[o · pitch + place] = Σᵢ weights[4 i + o] · inputs[offsets[i] + place] */
const BODY = [
  LOOP,
  [get(INPUTS), get(OFFSETS), LOAD, ADD, set(ADDRESS)],
  HALVES.map((half) => [get(ADDRESS), load4(16 * half), set(xOf(half))]),
  range(OUTPUTS).map((o) => [
    [get(WEIGHTS), loadOne4Times(4 * o), set(WEIGHT)],
    HALVES.map((half) => [get(WEIGHT), get(xOf(half)), MULTIPLY_4, get(sumOf(o, half)), ADD_4, set(sumOf(o, half))]),
  ]),
  [advance(WEIGHTS, 4 * OUTPUTS), advance(OFFSETS, 4)],
  [get(OFFSETS), get(OFFSETS_END), IS_LESS, REPEAT_IF],
  END,
  range(OUTPUTS).map((o) => [
    HALVES.map((half) => [get(SUMS), get(sumOf(o, half)), store4(16 * half)]),
    [get(SUMS), get(PITCH), ADD, set(SUMS)],
  ]),
  END,
].flat(5);

/** Bytes after their count, which is under 2¹⁴. @param {number[]} bytes */
const sized = (bytes) => [0x80 | (bytes.length & 0x7f), bytes.length >> 7, ...bytes];

function assembled() {
  const name = (/** @type {string} */ text) => sized([...new TextEncoder().encode(text)]);
  const locals = [2, 1, I32, 3 + 2 * OUTPUTS, V128];
  const sections = {
    1: [1, FUNCTION, ...sized(range(ADDRESS).map(() => I32)), 0], // types
    3: [1, 0], // functions
    5: [1, 0, 1], // a memory of one page
    7: [2, ...name("multiply"), 0, 0, ...name("memory"), 2, 0], // exports
    10: [1, ...sized([...locals, ...BODY])], // code
  };
  const bytes = Object.entries(sections).flatMap(([id, content]) => [Number(id), ...sized(content)]);
  const module = new WebAssembly.Module(Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, ...bytes));
  return /** @type {{multiply: (...addresses: number[]) => void, memory: WebAssembly.Memory}} */ (
    new WebAssembly.Instance(module).exports
  );
}

/** @type {ReturnType<typeof assembled> | undefined} */
let machine;

/**
 * sums[o, place] = Σᵢ weights[o, i] · inputs[offsets[i] + place]. The next call overwrites the result.
 * @param {Float32Array} weights laid out as (outputs / 4, inputs, 4) @param {Int32Array} offsets
 * @param {number} places a multiple of 8 @param {number} count of inputs @param {(inputs: Float32Array) => void} fill gets them as zeros
 */
export function weightedSums(weights, offsets, places, count, fill) {
  machine ??= assembled();
  const { multiply, memory } = machine;
  const outputs = weights.length / offsets.length;
  const weightsAt = 4 * offsets.length;
  const inputsAt = weightsAt + 4 * weights.length;
  const sumsAt = inputsAt + 4 * count;
  const missing = sumsAt + 4 * outputs * places - memory.buffer.byteLength;
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
  new Int32Array(memory.buffer).set(offsets.map((offset) => 4 * offset));
  new Float32Array(memory.buffer, weightsAt).set(weights);
  fill(new Float32Array(memory.buffer, inputsAt, count).fill(0));
  for (let place = 0; place < places; place += PLACES) {
    for (let o = 0; o < outputs; o += OUTPUTS) {
      multiply(
        0,
        weightsAt,
        inputsAt + 4 * place,
        weightsAt + 4 * o * offsets.length,
        sumsAt + 4 * (o * places + place),
        4 * places,
      );
    }
  }
  return new Float32Array(memory.buffer, sumsAt, outputs * places);
}
