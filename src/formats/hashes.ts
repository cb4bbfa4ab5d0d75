// Telling that a name is new without looking at the names before it, which for a million of them is most of the work.

const [LOW_BASE, HIGH_BASE] = [0x01000193, 0x9e3779b1];

/** 64 bits. A text's hash follows from those of its pieces, wherever it is cut. */
export class Hash {
  low = 0;
  high = 0;
  private lowScale = 1;
  private highScale = 1;

  static of(text: string): Hash {
    const hash = new Hash();
    for (let at = 0; at < text.length; at++) hash.extend(text.charCodeAt(at), text.charCodeAt(at), LOW_BASE, HIGH_BASE);
    return hash;
  }

  append({ low, high, lowScale, highScale }: Hash): void {
    this.extend(low, high, lowScale, highScale);
  }

  private extend(low: number, high: number, lowScale: number, highScale: number): void {
    this.low = (Math.imul(this.low, lowScale) + low) | 0;
    this.high = (Math.imul(this.high, highScale) + high) | 0;
    this.lowScale = Math.imul(this.lowScale, lowScale);
    this.highScale = Math.imul(this.highScale, highScale);
  }
}

/** Very rarely, it takes a new hash for one that it holds. It never errs the other way. */
export class HashSet {
  private readonly marks: Int32Array;
  private readonly shift: number;

  constructor(private room: number) {
    // Never more than half full.
    const bits = Math.max(1, Math.ceil(Math.log2(2 * room)));
    this.marks = new Int32Array(2 ** bits);
    this.shift = 32 - bits;
  }

  /** True if it was new, and there was room for it. */
  add({ low, high }: Hash): boolean {
    const { marks } = this;
    const mark = high || 1;
    let slot = Math.imul(low, HIGH_BASE) >>> this.shift;
    while (marks[slot] !== 0 && marks[slot] !== mark) slot = (slot + 1) & (marks.length - 1);
    if (marks[slot] === mark || this.room === 0) return false;
    marks[slot] = mark;
    this.room--;
    return true;
  }
}
