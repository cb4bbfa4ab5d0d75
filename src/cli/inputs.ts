import { readRepeats } from "../formats/read.js";
import type { ReadOptions } from "../model/options.js";
import type { Run } from "../model/run.js";
import type { SourceSummary } from "../model/source.js";

/** The results to judge, followed by each `--rerun` of them. */
export async function readCurrent(
  paths: string[],
  reruns: string[] | undefined,
  given: ReadOptions,
): Promise<{ runs: Run[]; sources: SourceSummary[]; warnings: string[] }> {
  const options: ReadOptions = { ...given, side: "current" };
  const { runs, sources, warnings } = await readRepeats(paths, options);
  for (const path of reruns ?? []) {
    const again = await readRepeats([path], options);
    runs.push(...again.runs);
    warnings.push(...again.warnings);
    if (again.sources.every(({ file }) => sources.some((first) => first.file === file)))
      warnings.push(`--rerun ${path} is the first run again, and so confirms nothing. Give it a second run's results.`);
  }
  return { runs, sources, warnings };
}
