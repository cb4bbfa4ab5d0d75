// Reads the tables that are embedded in a log or a document, which may hold several.

import { groupBy } from "../../model/group.js";
import { IdentityMap, nameOf } from "../../model/names.js";
import type { ColumnChoice } from "../../model/reading.js";
import type { Measurement } from "../../model/run.js";
import { MAX_FILE_BYTES, MAX_MEASUREMENTS } from "../../model/size-limits.js";
import { quoted } from "../../model/text/words.js";
import { tooManyMeasurements } from "../measurement-limit.js";
import { folded, namesIn } from "../overrides.js";
import { NoResults, Results } from "../results.js";
import { parseHeader } from "./headers.js";
import { measureTable } from "./measure.js";
import { hasColumns, type Table } from "./table.js";

/** What a cell takes in memory beside its text. */
const CELL_BYTES = 16;

interface Measured {
  table: Table;
  measurements: Measurement[];
  columns: ColumnChoice[];
}

/** Adds the caption to the name of each benchmark that is also in a table with another caption. */
function keepApart(measured: Measured[]): void {
  if (new Set(measured.map(({ table }) => table.caption)).size < 2) return;
  const captions = new IdentityMap<string>();
  const colliding = new Set<string>();
  for (const { table, measurements } of measured) {
    const { caption = "" } = table;
    for (const measurement of measurements) {
      if ((captions.get(measurement) ?? caption) !== caption) colliding.add(measurement.benchmark);
      captions.set(measurement, caption);
    }
  }
  for (const { table, measurements } of measured) {
    if (!table.caption) continue;
    for (const measurement of measurements.filter(({ benchmark }) => colliding.has(benchmark))) {
      measurement.params = { ...measurement.params, caption: table.caption };
      measurement.benchmark = nameOf(measurement.params);
    }
  }
}

function columnsOf(measured: Measured[]): ColumnChoice[] {
  const all = measured.flatMap(({ columns }) => columns);
  return [...groupBy(all, ({ role, header }) => `${role} ${header}`).values()].map((alike) => {
    const column = alike.at(-1) ?? alike[0];
    return alike.length < measured.length ? { ...column, sometimes: true } : column;
  });
}

/** Holds a log's tables until its end, since they are used only if no harness's reader finds results. */
export class EmbeddedTables {
  private readonly kept: Table[] = [];
  private bytes = 0;

  constructor(
    private readonly results: Results,
    tables: Table[] = [],
  ) {
    for (const table of tables) this.keep(table);
  }

  keep(table: Table): void {
    for (const cells of table.rows) for (const cell of cells) this.bytes += cell.length + CELL_BYTES;
    if (this.bytes > MAX_FILE_BYTES) this.kept.length = 0;
    else this.kept.push(table);
  }

  /** Returns whether any table held figures. */
  measure(): boolean {
    const { results } = this;
    if (this.bytes > MAX_FILE_BYTES) throw results.error("its tables are too large to hold. Save them as CSV.");
    let total = 0;
    const measured = this.chosen().flatMap((table) => {
      const found = this.measureOne(table);
      total += found?.measurements.length ?? 0;
      if (total > 2 * MAX_MEASUREMENTS) throw tooManyMeasurements(results.file);
      return found ?? [];
    });
    keepApart(measured);
    for (const { table, measurements } of measured) {
      const first = results.isEmpty;
      const [repeated] = measurements.filter((measurement) => results.put(measurement, first));
      if (repeated === undefined) continue;
      const advice = "The values count as samples; if the benchmarks differ, give each table a name of its own.";
      results.warn(`${quoted(repeated.benchmark)} is in an earlier table too. ${advice}`, table.lineOf(-1));
    }
    if (measured.length > 0) results.columns = columnsOf(measured);
    for (const { text, line } of measured.flatMap(({ table }) => table.malformedRows ?? []))
      results.unreadable(text, line);
    return measured.length > 0;
  }

  /** The tables with the columns named by `--key` and `--metric`. If none has them, all fail with an error. */
  private chosen(): Table[] {
    const { key, metric } = this.results.options;
    const hasFigure = (table: Table, name: string) =>
      hasColumns(table, "metric") || table.header.some((h) => folded(h) === name || parseHeader(h).metric === name);
    const chosen = this.kept.filter(
      (table) =>
        hasColumns(table, ...namesIn(key).map(folded)) && namesIn(metric).every((n) => hasFigure(table, folded(n))),
    );
    return chosen.length > 0 ? chosen : this.kept;
  }

  /** Each table is measured alone, since its names depend on those of the others. */
  private measureOne(table: Table): Measured | undefined {
    const { results } = this;
    const own = new Results(results.file, results.overrides, results.label);
    own.warn = (message, line) => results.warn(message, line);
    try {
      measureTable({ ...table, embedded: true }, own);
    } catch (error) {
      if (!(error instanceof NoResults)) throw error;
      if (!table.doubtful) results.sign ??= error.sign;
      return undefined;
    }
    return { table, measurements: own.measurements, columns: own.columns ?? [] };
  }
}
