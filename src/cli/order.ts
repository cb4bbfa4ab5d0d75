// The baseline comes first. The other way round, a slowdown would pass as an improvement.

import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { PacegateError } from "../model/error.js";
import type { Run } from "../model/run.js";
import type { SourceSummary } from "../model/source.js";

/** A test's results have the shape of these golden files, so only the name tells them apart. */
const GOLDEN_NAMES: Record<string, RegExp> = {
  "tensorrt-llm": /base_perf.*\.csv$/i,
  "megatron-golden": /gold/i,
  "megatron-perf": /baseline/i,
};

const hasGoldenName = ({ file, format }: SourceSummary) => GOLDEN_NAMES[format]?.test(basename(file));
const isGolden = (source: SourceSummary) =>
  source.golden || source.format === "flagscale-gold" || hasGoldenName(source);

/** Refuses a golden file that comes second, and warns of what may be one. */
export function checkOrder(
  command: string,
  { path, runs, sources: [first] }: { path: string; runs: Run[]; sources: SourceSummary[] },
  current: SourceSummary[],
): string[] {
  const golden = current.find(isGolden);
  const rightWay = (file = "base_perf.csv") => `the baseline comes first: pacegate ${command} ${file} ${path}`;
  // TensorRT-LLM's own script takes the results first.
  const asTheirs = first?.format === "tensorrt-llm" && golden?.format === first.format && !hasGoldenName(first);
  if (asTheirs || first?.format === "tensorrt-llm-results") {
    throw new PacegateError(`these are results, and ${rightWay(golden?.file)}`, { file: path });
  }
  if (runs.at(-1)?.golden) return [];
  if (golden) throw new PacegateError(`this is a golden file, and ${rightWay(golden.file)}`, { file: golden.file });
  const maybe = current.find(({ format }) => Object.hasOwn(GOLDEN_NAMES, format));
  return maybe ? [`${maybe.file} is judged as results. If it is a golden file, ${rightWay(maybe.file)}`] : [];
}

/** `compare main/*.csv new/*.csv` gives one baseline file, and takes the rest of main for results. */
export function checkOneBaseline(baseline: string, current: string[]): void {
  const folder = dirname(baseline);
  const twinOf = (file: string) =>
    current.find((path) => basename(path) === basename(file) && dirname(path) !== folder);
  const [twin, next = ""] = [twinOf(baseline), current[0]];
  if (!twin || dirname(next) !== folder || !twinOf(next) || !statSync(baseline, { throwIfNoEntry: false })?.isFile())
    return;
  throw new PacegateError(
    `only ${baseline} would be the baseline, and ${next} would be judged. Give a baseline of several files ` +
      `as a folder or a quoted glob: pacegate compare ${folder} ${dirname(twin)}`,
  );
}
