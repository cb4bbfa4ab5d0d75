// Reads the tables that are embedded in a log or a document, which may hold several.

import type { ColumnChoice } from "../../model/reading.js";
import type { Measurement } from "../../model/run.js";
import { MAX_FILE_BYTES } from "../../model/size-limits.js";
import { quoted } from "../../model/words.js";
import { folded, namesIn } from "../overrides.js";
import { NoResults, type Results } from "../results.js";
import { parseHeader } from "./headers.js";
import { measureTable } from "./measure.js";
import { hasColumns, type Table } from "./table.js";

/** What a cell takes in memory beside its text. */
const CELL_BYTES = 16;

/** Holds a log's tables until its end, since they are used only if no harness's reader finds results. */
export class EmbeddedTables<Kept extends Table> {
  private readonly kept: Kept[] = [];
  private readonly firstTableOf = new Map<Measurement, Table>();
  private bytes = 0;

  constructor(private readonly results: Results) {}

  keep(table: Kept): void {
    for (const cells of table.rows) for (const cell of cells) this.bytes += cell.length + CELL_BYTES;
    if (this.bytes > MAX_FILE_BYTES) this.kept.length = 0;
    else this.kept.push(table);
  }

  /** Returns the tables that held figures. */
  measure(): Kept[] {
    const { results } = this;
    if (this.bytes > MAX_FILE_BYTES) throw results.error("its tables are too large to hold. Save them as CSV.");
    const columns = new Map<string, ColumnChoice>();
    const measured = this.chosen().filter((table) => {
      if (!this.measureOne(table)) return false;
      for (const column of results.columns ?? []) columns.set(`${column.role} ${column.header}`, column);
      return true;
    });
    if (measured.length > 0) results.columns = [...columns.values()];
    return measured;
  }

  /** The tables with the columns named by `--key` and `--metric`. If none has them, all fail with an error. */
  private chosen(): Kept[] {
    const { key, metric } = this.results.options;
    const hasFigure = (table: Table, name: string) =>
      hasColumns(table, "metric") || table.header.some((h) => folded(h) === name || parseHeader(h).metric === name);
    const chosen = this.kept.filter(
      (table) =>
        hasColumns(table, ...namesIn(key).map(folded)) && namesIn(metric).every((n) => hasFigure(table, folded(n))),
    );
    return chosen.length > 0 ? chosen : this.kept;
  }

  private measureOne(table: Table): boolean {
    const { results, firstTableOf } = this;
    let repeated: string | undefined;
    try {
      measureTable(table, results, (earlier, measurement) => {
        if (!earlier) firstTableOf.set(measurement, table);
        else if (firstTableOf.get(earlier) !== table) repeated ??= earlier.benchmark;
      });
    } catch (error) {
      if (!(error instanceof NoResults)) throw error;
      results.sign ??= error.sign;
      return false;
    }
    if (repeated !== undefined) {
      const advice = "The figures count as samples; if the benchmarks differ, give each table a name of its own.";
      results.warn(`${quoted(repeated)} is in an earlier table too. ${advice}`, table.lineOf(-1));
    }
    return true;
  }
}
