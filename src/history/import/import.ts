import { PacegateError } from "../../model/error.js";
import { DEFAULT_NAMES, type SuiteOnMachine } from "../../model/history.js";
import { listed, plural, quoted } from "../../model/text/words.js";
import type { Store } from "../../stores/store.js";
import { recordRuns } from "../record.js";
import type { ActionHistory, Skipped } from "./read.js";

interface ImportedEntry extends SuiteOnMachine {
  entry: string;
  runs: number;
}

export interface Imported {
  entries: ImportedEntry[];
  added: number;
  /** The number of runs that were already in the store. */
  known: number;
  skipped: Skipped;
  warnings: string[];
}

/** Returns one sentence about what was skipped, or an empty list. */
export function describeSkipped({ pullRequests, unusable, figures }: Skipped): string[] {
  const parts = [
    pullRequests > 0 && plural(pullRequests, "pull-request run"),
    unusable > 0 && plural(unusable, "unusable run"),
    figures > 0 && `${plural(figures, "measurement")} without a value`,
  ].filter(Boolean);
  return parts.length > 0 ? [`Skipped ${parts.join(", ")}.`] : [];
}

/** Imports a single entry into the `given` suite. Of several entries, each becomes a suite of the same name. */
export async function importHistory(
  store: Store,
  history: ActionHistory,
  given: string | undefined,
  resolveSuite: (suite: string) => SuiteOnMachine,
): Promise<Imported> {
  const { skipped } = history;
  const several = history.entries.size > 1;
  if (several && given !== undefined) {
    const names = listed([...history.entries.keys()].map((name) => quoted(name)));
    throw new PacegateError(`--suite takes one entry, and the history has ${names}. Pass --entry, or no --suite.`);
  }
  const entries = [...history.entries].map(([entry, runs]) => {
    const { suite, machine } = resolveSuite(several ? entry : (given ?? DEFAULT_NAMES.suite));
    return { entry, suite, machine, runs };
  });
  const stored = entries.flatMap(({ runs, suite, machine }) => runs.map((run) => ({ ...run, suite, machine })));
  const { added, known, warnings } = await recordRuns(store, stored);
  return {
    entries: entries.map((entry) => ({ ...entry, runs: entry.runs.length })),
    added,
    known,
    skipped,
    warnings: [...history.warnings, ...warnings],
  };
}
