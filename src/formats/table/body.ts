import { dataCheck, type Table } from "./table.js";

/** The rows that hold data, each found only when it is asked for. */
export class Body implements Iterable<number> {
  private readonly check: (row: number) => boolean;
  start = 0;
  end: number;

  constructor(table: Table, file: string) {
    this.check = dataCheck(table, file);
    this.end = table.rows.length;
  }

  private holdsData(row: number): boolean {
    try {
      return this.check(row);
    } catch (error) {
      // Rows are asked for out of order, and the first bad one is the one to report.
      for (let at = 0; at < row; at++) this.check(at);
      throw error;
    }
  }

  /** The first from this row on. */
  from(row: number): number | undefined {
    for (let at = Math.max(row, this.start); at < this.end; at++) if (this.holdsData(at)) return at;
    return undefined;
  }

  last(): number | undefined {
    for (let at = this.end - 1; at >= this.start; at--) if (this.holdsData(at)) return at;
    return undefined;
  }

  /** At most `count` of them, evenly spread. */
  sample(count: number): number[] {
    const stride = Math.ceil(((this.last() ?? 0) + 1 - this.start) / count);
    const rows: number[] = [];
    for (let row = this.from(0); row !== undefined; row = this.from(row + stride)) rows.push(row);
    return rows;
  }

  *[Symbol.iterator](): Iterator<number> {
    for (let at = this.start; at < this.end; at++) if (this.holdsData(at)) yield at;
  }
}
