// Detects swapped arguments: with the golden file given as the results, a slowdown would pass as an improvement.

import { basename } from "node:path";
import { PacegateError } from "../model/error.js";
import type { SourceSummary } from "../model/reading.js";
import type { Run } from "../model/run.js";

/** In these formats, results and golden files have the same structure, so only the file name tells them apart. */
const GOLDEN_NAMES: Record<string, RegExp> = {
  "tensorrt-llm": /base_perf.*\.csv$/i,
  "tensorrt-llm-results": /base_perf.*\.csv$/i,
  "megatron-golden": /gold/i,
  "megatron-perf": /baseline/i,
};

const hasGoldenName = ({ file, format }: SourceSummary) => GOLDEN_NAMES[format]?.test(basename(file));
const isGolden = (source: SourceSummary) =>
  source.golden || source.format === "flagscale-gold" || hasGoldenName(source);

const isTensorrtLlm = ({ format }: SourceSummary) => format.startsWith("tensorrt-llm");

function unusedThresholds(path: string, runs: Run[]): string[] {
  if (!runs.at(-1)?.measurements.some(({ notes }) => notes?.threshold)) return [];
  return [
    `${path} holds results, so pacegate's own limits apply and not its thresholds. --format tensorrt-llm reads it as a golden file.`,
  ];
}

/** Throws if a golden file was given as the results. Returns a warning if that is possible but not certain. */
export function checkOrder(
  command: string,
  { path, runs, sources: [first] }: { path: string; runs: Run[]; sources: SourceSummary[] },
  current: SourceSummary[],
): string[] {
  const golden = current.find(isGolden);
  const rightWay = (file = "base_perf.csv") => `the baseline comes first: pacegate ${command} ${file} ${path}`;
  // TensorRT-LLM's own script takes the results first.
  const swapped = first && isTensorrtLlm(first) && golden && isTensorrtLlm(golden) && !hasGoldenName(first);
  const areResults = first?.format === "tensorrt-llm-results";
  // A file without the columns of a run, such as `state`, is a baseline. And `accept` must not overwrite results.
  const bare = current.find(({ format }) => format === "tensorrt-llm");
  if (swapped || (areResults && (command === "accept" || (bare && !hasGoldenName(first))))) {
    throw new PacegateError(`these are results, and ${rightWay((golden ?? bare)?.file)}`, { file: path });
  }
  if (runs.at(-1)?.golden) return [];
  if (areResults) return unusedThresholds(path, runs);
  if (golden) throw new PacegateError(`this is a golden file, and ${rightWay(golden.file)}`, { file: golden.file });
  const maybe = current.find(({ format }) => format !== "tensorrt-llm-results" && Object.hasOwn(GOLDEN_NAMES, format));
  return maybe ? [`${maybe.file} is judged as results. If it is a golden file, ${rightWay(maybe.file)}`] : [];
}
