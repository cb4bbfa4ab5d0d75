const MOST_REMEMBERED = 4096;

/** Most cells repeat one above them. Remembering them saves the work, and the memory of a copy for each row. */
export class Memo<T> {
  private readonly seen = new Map<string, T>();
  private lastCell = "";
  private lastValue: T;

  constructor(private readonly convert: (cell: string) => T) {
    this.lastValue = convert("");
  }

  of(cell: string): T {
    const same = cell === this.lastCell;
    // Even an equal one: asked about again, the very same string is told at a glance.
    this.lastCell = cell;
    if (same) return this.lastValue;
    const known = this.seen.get(cell);
    this.lastValue = known ?? this.convert(cell);
    if (known === undefined && this.seen.size < MOST_REMEMBERED) this.seen.set(cell, this.lastValue);
    return this.lastValue;
  }
}
