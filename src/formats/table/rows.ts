// Turns the rows of a table into measurements, once its columns have their roles.

import type { ColumnRole } from "../../model/reading.js";
import type { Direction, Measurement } from "../../model/run.js";
import { MAX_MEASUREMENTS } from "../../model/size-limits.js";
import { quoted } from "../../model/text/words.js";
import { metricFor, parseUnit, type Quality, type Unit } from "../../model/units.js";
import type { DecimalMark } from "../input/numbers.js";
import { HashSet, MeasurementCounter } from "../measurement-limit.js";
import { folded, namesIn } from "../overrides.js";
import type { Results } from "../results.js";
import { cleanText, type FigureCell, figureIn, isNumeric, Memo } from "./cells.js";
import type { Column } from "./columns/column.js";
import { qualityOf } from "./columns/quality.js";
import { failureIn } from "./columns/status.js";
import { parseHeader } from "./headers.js";
import { KeyReader } from "./keys.js";
import type { Table } from "./table.js";
import { NAMES } from "./vocabulary.js";

/** A figure's metric, unit and direction. In a long table they come from its row. */
interface MetricInfo {
  metric: string;
  unit: Unit;
  better: Direction;
  side?: boolean;
  quality?: Quality;
}

function directionIn(cell: string): Direction | undefined {
  if (/^(lower|smaller)/i.test(cell)) return "lower";
  return /^(higher|bigger)/i.test(cell) ? "higher" : undefined;
}

export class RowReader {
  private readonly keys;
  private readonly guessed: string[];
  private readonly notes;
  private readonly figures: { column: Column; info: MetricInfo }[];
  private readonly statuses;
  private readonly describing: Partial<Record<ColumnRole, number>>;
  private readonly wantedMetrics: string[];
  private readonly long: boolean;
  private readonly qualities = new Memo((name) => qualityOf(parseHeader(name)));
  private readonly statistics: number[];
  /** The names seen so far. A row with a new name needs no search for repeats. Unset where that does not hold. */
  private names?: HashSet;
  /**
   * Whether each row so far has the same name as the row at its position in the table that it will be compared with.
   * That table's names are distinct, so while this holds, no row here can be a repeat.
   */
  private mirrors: boolean;
  private warnedOfNotes = false;

  constructor(
    private readonly table: Table,
    columns: Column[],
    private readonly mark: DecimalMark,
    private readonly results: Results,
  ) {
    const withRole = (role: ColumnRole) => columns.filter((column) => column.role === role);
    this.keys = new KeyReader(table, withRole("key"), mark, results.options.name ?? results.label);
    this.guessed = withRole("key").flatMap(({ guessed, param }) => (guessed ? param : []));
    this.statistics = withRole("key").flatMap(({ param, index }) => (NAMES.statistic.test(param) ? index : []));
    this.notes = withRole("note").map(({ index, header }) => ({
      index,
      memo: new Memo((cell) => (cleanText(cell) === "" ? undefined : { [header]: cleanText(cell) })),
    }));
    this.statuses = withRole("status").map(({ index, param }) => ({ index, memo: new Memo(failureIn(param)) }));
    this.figures = withRole("figure").map((column) => ({
      column,
      info: { metric: column.metric, unit: parseUnit(column.unit), better: column.better, quality: column.quality },
    }));
    this.describing = Object.fromEntries(columns.map(({ role, index }) => [role, index]));
    this.long = columns.some(({ role }) => role === "metric" || role === "unit" || role === "direction");
    this.mirrors = !this.long && !table.scope && results.isEmpty;
    if (this.mirrors) this.names = new HashSet(Math.min(table.rows.length, MAX_MEASUREMENTS));
    const headers = columns.map(({ header }) => folded(header));
    const named = this.describing.metric === undefined ? [] : namesIn(results.options.metric).map(folded);
    this.wantedMetrics = named.filter((name) => !headers.includes(name));
  }

  read(row: number): void {
    const cells = this.table.rows.at(row) ?? [];
    const like = this.results.nextLike();
    const { benchmark, params } = this.keys.identify(cells, like);
    this.mirrors &&= like?.benchmark === benchmark && like.metric === this.figures[0]?.info.metric;
    // A set that lacks this row could not tell a later repeat of it.
    if (this.mirrors) this.names = undefined;
    const isNew = this.mirrors || this.names?.add(this.keys.latestHash());
    const notes = this.notesIn(cells);
    let rowFailure: string | undefined;
    for (const { index, memo } of this.statuses) rowFailure ??= memo.of(cells[index] ?? "");
    const spread = this.statistics.some((index) => NAMES.spreadRow.test(cleanText(cells[index] ?? "")));

    for (const { column, info: ofColumn } of this.figures) {
      const info = this.long ? this.metricIn(cells, column, ofColumn) : ofColumn;
      if (!info) continue;
      const cell = cells[column.index] ?? "";
      if (cell === "" && this.table.sparse && !rowFailure) continue;
      const figure =
        figureIn(column.respell?.(cell) ?? cell, info.unit, this.mark) ?? this.notANumber(cell, column, info.unit, row);
      const { value, unit } = figure;
      // A stage that did not run is written as 0.
      if (column.side && (value === null || (value === 0 && unit.base === "s"))) continue;
      const better = info.better === "unknown" && unit !== info.unit ? unit.better : info.better;
      const measurement: Measurement = {
        benchmark,
        metric: info.metric,
        unit: unit.base,
        better,
        value,
        params,
        notes,
      };
      if (this.guessed.length > 0) measurement.guessed = this.guessed;
      if (column.side || spread || info.side) measurement.side = true;
      if (info.quality) {
        measurement.quality = info.quality;
        if (column.minChange) measurement.minChange = column.minChange;
      }
      const failure = rowFailure ?? figure.failure;
      if (failure) measurement.failure = failure;
      const earlier = this.results.put(measurement, isNew);
      if (earlier && notes) this.checkRepeat(earlier, notes, row);
    }
  }

  /** Throws if the first rows exceed the limit on measurements. If they do not, the table is mostly repeats. */
  refuseTooMany(rows: Iterable<number>): void {
    const counter = new MeasurementCounter(this.results.file);
    // Side figures are not counted, since an empty one gives no measurement.
    const figures = this.figures.filter(({ column }) => !column.side);
    let left = 2 * MAX_MEASUREMENTS;
    for (const row of rows) {
      const cells = this.table.rows.at(row) ?? [];
      const name = this.keys.hashOf(cells);
      for (const { column, info: ofColumn } of figures) {
        const info = this.long ? this.metricIn(cells, column, ofColumn) : ofColumn;
        if (info) counter.add(name, info.metric);
      }
      left -= this.figures.length;
      if (left <= 0) return;
    }
  }

  private cell(cells: string[], role: ColumnRole): string {
    const index = this.describing[role];
    return index === undefined ? "" : cleanText(cells[index] ?? "");
  }

  private notesIn(cells: string[]): Record<string, string> | undefined {
    let notes: Record<string, string> | undefined;
    for (const { index, memo } of this.notes) {
      const note = memo.of(cells[index] ?? "");
      notes = notes ? { ...notes, ...note } : note;
    }
    return notes;
  }

  /** The metric of a row in a long table. Undefined if `--metric` leaves it out. */
  private metricIn(cells: string[], column: Column, info: MetricInfo): MetricInfo | undefined {
    const name = this.cell(cells, "metric");
    const unitCell = this.cell(cells, "unit");
    const [generic, statistic] = NAMES.value.exec(column.label) ?? [];
    const side = statistic !== undefined && !/^(p?50|mean|median)$/.test(statistic);
    const named = generic && name !== "" ? parseHeader(name) : undefined;
    const names = named ? [name, named.metric] : [];
    if (this.wantedMetrics.length > 0 && !names.some((n) => this.wantedMetrics.includes(folded(n)))) return undefined;

    const { overrides } = this.results;
    const written = generic ? unitCell || named?.unit || column.unit : column.unit || (info.quality ? "" : unitCell);
    const unit = parseUnit(overrides.unit.for(...names) ?? written);
    const told = overrides.better.for(column.header, ...names) ?? directionIn(this.cell(cells, "direction"));
    const found = named && (unit.base === "" || unit.better === "unknown") ? this.qualities.of(name) : undefined;
    const own =
      found?.ambiguous || (found?.quality === "score" && (told ?? overrides.better.general)) ? undefined : found;
    const guesses = named?.conflict
      ? [told]
      : [told, own?.better, unit.better, named?.better, named?.hint, info.better];
    const metric = named?.metric ?? (generic && unitCell !== "" ? metricFor(unit) : undefined);
    return {
      metric: metric === undefined ? info.metric : side || statistic === "mean" ? `${metric}.${statistic}` : metric,
      unit,
      quality: generic ? own?.quality : info.quality,
      side: side || (named?.spread && !own && this.wantedMetrics.length === 0),
      better: guesses.find((guess) => guess !== undefined && guess !== "unknown") ?? "unknown",
    };
  }

  private notANumber(cell: string, { header, unit: written }: Column, unit: Unit, row: number): FigureCell {
    const expected = `a number${written && ` of ${written}`}${isNumeric(cell) && /[.,]/.test(cell) ? ` with a decimal ${this.mark}` : ""}`;
    const message = `${quoted(cell.trim())} in the column ${quoted(header)} is not ${expected}. Correct the cell, or pass the column to --note (\`note\` in pacegate.yml).`;
    if (!this.table.embedded) throw this.results.error(message, this.table.lineOf(row));
    this.results.warn(message, this.table.lineOf(row));
    return { value: null, unit };
  }

  /** Warns when rows differ only in a note: they may be two benchmarks, and not two samples of one. */
  private checkRepeat(earlier: Measurement, notes: Record<string, string>, row: number): void {
    const differing = Object.keys(notes).find((name) => notes[name] !== earlier.notes?.[name]);
    if (differing === undefined || this.warnedOfNotes) return;
    this.warnedOfNotes = true;
    this.results.warn(
      `this row repeats ${quoted(earlier.benchmark)} with another ${differing}. Repeated rows are samples; ` +
        `if these are different benchmarks, add ${differing} to --key (\`key\` in pacegate.yml).`,
      this.table.lineOf(row),
    );
  }
}
