// What `run` does with the results of its cases.

import { join } from "node:path";
import { foldRepeats } from "../../formats/repeats.js";
import { fileNameFor } from "../../measure/bench.js";
import { IdentityMap } from "../../model/names.js";
import type { Run } from "../../model/run.js";
import { jsonReport } from "../../reports/json.js";
import { save } from "../output.js";

/** Each suite's results as a file of its own, which `record`, `check` and `ci` read. */
export function saveSuites(folder: string, runs: Map<string, Run>): void {
  for (const [suite, run] of runs)
    save(join(folder, fileNameFor(suite), "results.json"), jsonReport({ suite, ...run }));
}

/** All suites as one run. A name that two of them have gets its suite's in front. */
export function oneRun(runs: Map<string, Run>): Run {
  const counts = new IdentityMap<number>();
  for (const run of runs.values()) for (const m of run.measurements) counts.set(m, (counts.get(m) ?? 0) + 1);
  return foldRepeats(
    [...runs].map(([suite, run]) => ({
      ...run,
      measurements: run.measurements.map((m) =>
        counts.get(m) === 1 ? m : { ...m, benchmark: `${suite}: ${m.benchmark}`, params: { ...m.params, suite } },
      ),
    })),
  );
}
