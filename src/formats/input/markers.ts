// Finds which of some forty markers a block of a log holds. Searching for each in turn would dominate the run time.

/** In a marker of this length, the four characters from offset 0 or from offset 1 start at an even position. */
const MIN_HASHED_MARKER = 5;
/** For a shorter text, a plain search is over before the hashing code would have been JIT-compiled. */
const MIN_HASHED_LENGTH = 16 * 1024;

/** A 15-bit hash of four characters. Of a wide character only the low byte is used, which is enough for a hash. */
function hashOf(word: number): number {
  return Math.imul(word, 0x9e3779b1) >>> 17;
}

/** The even positions at which four characters have a known hash. It reads up to seven bytes past `length`. */
function placesOf(known: Uint8Array, words: DataView, length: number): number[] {
  const places: number[] = [];
  let word = words.getInt32(0, true);
  for (let at = 0; at < length; at += 4) {
    const next = words.getInt32(at + 4, true);
    if (known[hashOf(word)] === 1) places.push(at);
    if (known[hashOf((word >>> 16) | (next << 16))] === 1) places.push(at + 2);
    word = next;
  }
  return places;
}

/** Looks up the four characters at each even position of a block, which finds all markers in one pass. */
export class MarkerSearch {
  private readonly short: string[];
  private readonly byHash = new Map<number, { marker: string; offset: number }[]>();
  /** The keys of `byHash` as a lookup table, which is faster than the map. */
  private readonly known = new Uint8Array(2 ** 15);
  private buffer = Buffer.alloc(0);

  constructor(private readonly markers: string[]) {
    this.short = markers.filter(({ length }) => length < MIN_HASHED_MARKER);
    for (const marker of markers.filter(({ length }) => length >= MIN_HASHED_MARKER)) {
      for (const offset of [0, 1]) {
        const hash = hashOf(Buffer.from(marker, "latin1").readInt32LE(offset));
        this.byHash.set(hash, [...(this.byHash.get(hash) ?? []), { marker, offset }]);
        this.known[hash] = 1;
      }
    }
  }

  foundIn(text: string): Set<string> {
    if (text.length < MIN_HASHED_LENGTH) return new Set(this.markers.filter((marker) => text.includes(marker)));
    const found = new Set(this.short.filter((marker) => text.includes(marker)));
    if (this.buffer.length < text.length + 8) this.buffer = Buffer.alloc(2 * text.length + 8);
    const words = new DataView(this.buffer.buffer, this.buffer.byteOffset);
    for (const at of placesOf(this.known, words, this.buffer.write(text, "latin1"))) {
      for (const { marker, offset } of this.byHash.get(hashOf(words.getInt32(at, true))) ?? []) {
        if (text.startsWith(marker, at - offset)) found.add(marker);
      }
    }
    return found;
  }
}
