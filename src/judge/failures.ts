// Finds the series that were not really measured.

import type { Golden } from "../model/golden.js";
import type { Finding } from "./methods/finding.js";
import { figureOf, isImpossible, type PreparedSeries } from "./series.js";

interface Context {
  golden?: Golden;
  nothingMissing?: boolean;
}

/** Code that ran at all has some of these. */
const NEVER_ZERO = /\b(instructions?|cycles)$/i;

function whyFailed({ current, values, subject, newest, baseline }: PreparedSeries): string | undefined {
  const failure = current.find((measurement) => measurement.failure)?.failure;
  if (failure) return failure;
  if (values.length < current.length && (baseline !== null || figureOf(newest)))
    return "no value, though the baseline had one";
  if (!baseline || values.every((value) => value > 0)) return undefined;
  if (values.some((value) => isImpossible(value, subject))) return "a time of zero or less is not a valid value";
  const count = NEVER_ZERO.exec(subject.unit) ?? (/^(count)?$/.test(subject.unit) && NEVER_ZERO.exec(subject.metric));
  return count && !subject.side ? `no ${count[1]?.toLowerCase()} were counted, so the code did not run` : undefined;
}

/** A branch is not failed for what is broken on main too. A golden file's figures were measured once, so it cannot tell. */
export function findFailure(series: PreparedSeries, { golden }: Context): Finding | undefined {
  const reason = whyFailed(series);
  if (reason === undefined) return undefined;
  const last = series.pastByRun.at(-1);
  const value = figureOf(last);
  const wasZeroToo = value !== undefined && value <= 0 && series.values.length > 0;
  const failedBefore = last && !golden && (value === undefined || wasZeroToo);
  return failedBefore
    ? { verdict: "suspect", reason: `it failed in the baseline too: ${reason}` }
    : { verdict: "failed", reason };
}

/** Fails a run that stopped early, but only if the baseline got much further: some jobs are always ended early. */
export function findUnfinished(
  { current, past }: PreparedSeries,
  { nothingMissing, golden }: Context,
): Finding | undefined {
  const before = past.at(-1);
  if (!before) return undefined;
  for (const { unfinished, steps, sampleCount } of current) {
    // A log that has every figure and lacks only its closing line is not a failure.
    if (!unfinished || (!steps && !before.steps && nothingMissing)) continue;
    if (!before.unfinished)
      return { verdict: "failed", reason: golden ? unfinished : `${unfinished}, though the baseline finished` };
    if (steps && (sampleCount ?? steps.length) < Math.max(before.steps?.length ?? 0, before.sampleCount ?? 0) / 2) {
      return { verdict: "failed", reason: `${unfinished}, with less than half the baseline's steps` };
    }
  }
  return undefined;
}
