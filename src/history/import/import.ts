import { PacegateError } from "../../model/error.js";
import { DEFAULT_LINE, type Line } from "../../model/history.js";
import { listed, quoted } from "../../model/words.js";
import type { Store } from "../../stores/store.js";
import { recordRuns } from "../record.js";
import type { ActionHistory, Skipped } from "./read.js";

export interface ImportedEntry extends Line {
  entry: string;
  runs: number;
}

export interface Imported {
  entries: ImportedEntry[];
  added: number;
  /** Those that the store held already. */
  known: number;
  skipped: Skipped;
  warnings: string[];
}

/** A single entry goes to the given suite. Of several, each becomes a suite of its name. */
export async function importHistory(
  store: Store,
  history: ActionHistory,
  given: Partial<Line> = {},
): Promise<Imported> {
  const { skipped } = history;
  const several = history.entries.size > 1;
  if (several && given.suite !== undefined) {
    const names = listed([...history.entries.keys()].map((name) => quoted(name)));
    throw new PacegateError(`--suite takes one entry, and the history has ${names}. Pass --entry, or no --suite.`);
  }
  const { suite = DEFAULT_LINE.suite, machine = DEFAULT_LINE.machine } = given;
  const entries = [...history.entries].map(([entry, runs]) => ({
    entry,
    suite: several ? entry : suite,
    machine,
    runs,
  }));
  const stored = entries.flatMap(({ runs, suite }) => runs.map((run) => ({ ...run, suite, machine })));
  const { added, known, warnings } = await recordRuns(store, stored);
  return {
    entries: entries.map((entry) => ({ ...entry, runs: entry.runs.length })),
    added,
    known,
    skipped,
    warnings: [...history.warnings, ...warnings],
  };
}
