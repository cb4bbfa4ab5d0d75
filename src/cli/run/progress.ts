import { existsSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { failureOf } from "../../measure/failure.js";
import type { RunOptions } from "../../measure/suites.js";
import { tell } from "../output.js";

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Whole lines, since these are mostly read in a CI log. */
export function caseProgress(total: number, verbose = false): RunOptions {
  return {
    onStart: ({ name }, at, left) =>
      tell(`[${at + 1}/${total}] ${name}${left ? ` (about ${formatDuration(left)} left)` : ""}`),
    onEnd({ run, seconds, log }) {
      if (verbose && existsSync(log)) for (const line of readFileSync(log, "utf8").split(/\r?\n/)) tell(`  ${line}`);
      const failure = failureOf(run);
      if (!failure) return tell(`  done in ${formatDuration(seconds)}`);
      for (const line of `failed: ${failure}`.split("\n")) tell(`  ${line}`);
      tell(`  its log is ${relative(".", log)}`);
    },
  };
}
