// A typed array with a buffer of its own costs more to allocate than to fill, and a suite needs thousands of short ones.

/** How many numbers one shared buffer holds. It is freed once none of its arrays is in use. */
const BLOCK = 16_384;

let [block, used] = [new ArrayBuffer(0), 0];

/** An array of zeros, cut from a shared buffer. */
export function floats(length: number): Float64Array {
  if (8 * (used + length) > block.byteLength) [block, used] = [new ArrayBuffer(8 * Math.max(BLOCK, length)), 0];
  used += length;
  return new Float64Array(block, 8 * (used - length), length);
}
