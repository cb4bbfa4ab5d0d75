// Finds which of some forty markers a block of a log holds. Asking for each in turn takes longer than all the rest.

/** Wherever a marker this long lies, its first or its second four characters start at an even place. */
const LONG = 5;
/** A shorter text is searched before the hashing would have been compiled. */
const LEAST_HASHED = 16 * 1024;

/** 15 bits for a word of four characters. A wide character gives only its low byte, which is enough for a hash. */
function hashOf(word: number): number {
  return Math.imul(word, 0x9e3779b1) >>> 17;
}

/** The even places where a word has a known hash. It reads up to seven bytes past the length. */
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

/** Looks up the word at each even place of a block, in one pass for all markers. */
export class MarkerSearch {
  private readonly short: string[];
  private readonly byHash = new Map<number, { marker: string; offset: number }[]>();
  /** The keys of `byHash`, in a form that is faster to ask. */
  private readonly known = new Uint8Array(2 ** 15);
  private room = Buffer.alloc(0);

  constructor(private readonly markers: string[]) {
    this.short = markers.filter(({ length }) => length < LONG);
    for (const marker of markers.filter(({ length }) => length >= LONG)) {
      for (const offset of [0, 1]) {
        const hash = hashOf(Buffer.from(marker, "latin1").readInt32LE(offset));
        this.byHash.set(hash, [...(this.byHash.get(hash) ?? []), { marker, offset }]);
        this.known[hash] = 1;
      }
    }
  }

  foundIn(text: string): Set<string> {
    if (text.length < LEAST_HASHED) return new Set(this.markers.filter((marker) => text.includes(marker)));
    const found = new Set(this.short.filter((marker) => text.includes(marker)));
    if (this.room.length < text.length + 8) this.room = Buffer.alloc(2 * text.length + 8);
    const words = new DataView(this.room.buffer, this.room.byteOffset);
    for (const at of placesOf(this.known, words, this.room.write(text, "latin1"))) {
      for (const { marker, offset } of this.byHash.get(hashOf(words.getInt32(at, true))) ?? []) {
        if (text.startsWith(marker, at - offset)) found.add(marker);
      }
    }
    return found;
  }
}
