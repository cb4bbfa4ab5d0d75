// How much of a slowdown a throttled or shared GPU can explain.

import { isSlow } from "../../model/comparison.js";
import { formatWorse } from "../../model/text/words.js";
import { WORTH_A_WARNING } from "../excuses.js";
import { exceeds, type Finding, worseInMajority } from "../methods/finding.js";
import type { PreparedSeries } from "../series.js";
import { ASSUMED_NOISE, CLOCK_TOLERANCE, type Fault, faultOf, isSlowedByGpu, USUAL_RUNS } from "./faults.js";

/** Each side's fault, and the ratio of their sizes: over 1 if the current side's GPU was the sicker. */
function handicapOf({ current, past, subject }: PreparedSeries) {
  if (!isSlowedByGpu(subject)) return undefined;
  const typical = (faults: (Fault | undefined)[]) =>
    faults.sort((a, b) => (b?.most ?? -1) - (a?.most ?? -1))[faults.length >> 1];
  const now = typical(current.map((one) => faultOf(one, past)));
  const before = typical(past.slice(-USUAL_RUNS).map((one) => faultOf(one, current)));
  return now || before ? { now, before, ratio: (1 + (now?.most ?? 0)) / (1 + (before?.most ?? 0)) } : undefined;
}

/** The current figure over the baseline's, turned so that more than 1 is worse. */
function slowdownOf(series: PreparedSeries, finding?: Finding): number {
  return 1 + worseInMajority(finding?.baseline ?? series.baseline ?? Number.NaN, series);
}

/** Names a sick GPU in the reason, and softens the verdict by no more than the GPU can explain. */
export function withGpuHealth(found: Finding, series: PreparedSeries): Finding {
  const { now, before, ratio } = handicapOf(series) ?? { ratio: 1 };
  const gpu = now?.cause ?? (before && `in the baseline, ${before.cause}`);
  if (!gpu) {
    const replaced = !series.current.includes(series.subject) && faultOf(series.subject, series.past);
    return replaced ? { ...found, gpu: `a run does not count, because ${replaced.cause}` } : found;
  }
  const saying = (text: string): Finding => ({ ...found, gpu, reason: `${found.reason}${text}` });
  // A golden file's limit, a floor and a ceiling decide exactly as they are written.
  const binding = found.method === "golden" || found.bound !== undefined;
  const slowdown = slowdownOf(series, found);
  const left = slowdown / ratio - 1;
  const unexplained = exceeds(left, found.noise === undefined ? ASSUMED_NOISE : Math.max(0.02, 3 * found.noise));

  if (before && ratio * CLOCK_TOLERANCE < 1) {
    const cause = `in the baseline, ${before.cause}`;
    if (binding || isSlow(found) || !unexplained)
      return found.verdict === "unchanged" ? { ...found, gpu } : saying(`; ${cause}`);
    return { ...saying(`, but ${cause}, which may hide a slowdown`), verdict: "suspect", cleared: undefined };
  }
  if (!isSlow(found)) return { ...found, gpu };
  if (before && ratio < CLOCK_TOLERANCE) return saying(`; ${gpu}, but the baseline's was no healthier`);
  if (unexplained) return saying(`; ${gpu}, which can explain at most ${formatWorse(ratio - 1)}`);
  if (binding) return { ...saying(`; ${gpu}`), doubtful: true };
  // It would be red on a healthy GPU, so it cannot pass once measuring again has been tried.
  const stuck = found.verdict === "regressed" && (series.values.length > 1 || exceeds(slowdown - 1, WORTH_A_WARNING));
  return { ...saying(`, but ${gpu}`), verdict: "suspect", doubtful: true, undecided: found.undecided || stuck };
}

/** The fault that explains the slowdown of most of a suite's series, if one does. */
export function suiteFault(all: PreparedSeries[]): string | undefined {
  const causes = all.flatMap((series) => {
    const { now, ratio } = (series.subject.gpu && handicapOf(series)) ?? { ratio: 1 };
    return now && ratio > 1 && slowdownOf(series) <= ratio * CLOCK_TOLERANCE ? now.cause : [];
  });
  return 2 * causes.length >= all.length ? causes[0] : undefined;
}
