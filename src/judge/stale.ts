// Files that hold the same benchmark count as repeats, and so an old file could outvote a slowdown.

import { type Row, standingOf, worseBy } from "../model/comparison.js";
import { byIdentity, IdentityMap } from "../model/names.js";
import type { Direction, FileValue, Measurement } from "../model/run.js";
import { formatValue, listed, quotedName } from "../model/text/words.js";
import { exceeds } from "./methods/finding.js";
import { crashesSince } from "./missing.js";
import type { NoVerdict } from "./outcome.js";
import type { Rules } from "./rules.js";
import type { Series } from "./series.js";
import { type CompareInput, judgeUnpaired } from "./suite.js";

/**
 * How much worse than another a file may be through noise alone. A bad moment on a shared runner can double a time, and
 * a profiler makes that worse. But between an old file and a new one a change of the code is as likely as noise.
 */
const NOISE = { repeat: 1.5, traced: 3, old: 0.1 };

/** The slowest file that is worse than others by more than noise, followed by those others. */
function disagreement(files: FileValue[], better: Direction): FileValue[] {
  for (const slow of files.toSorted((a, b) => (better === "higher" ? a.value - b.value : b.value - a.value))) {
    const faster = files.filter(({ value, old }) =>
      exceeds(
        worseBy(value, slow.value, better),
        old && !slow.old ? NOISE.old : slow.traced ? NOISE.traced : NOISE.repeat,
      ),
    );
    if (faster.length > 0) return [slow, ...faster];
  }
  return [];
}

/** The series as it would be with two runs of this value, since learned noise seldom fails a row on one. */
function withValue(series: Series, value: number): Series {
  const { subject, past } = series;
  // Only a golden limit needs the samples.
  const factor = past.at(-1)?.limit && subject.value ? value / subject.value : undefined;
  const samples = factor ? subject.samples?.map((sample) => sample * factor) : undefined;
  return { ...series, current: [0, 1].map(() => ({ ...subject, value, samples })) };
}

function whyFilesDisagree(gated: Row[], series: Series[], input: CompareInput, rules: Rules): string | undefined {
  const [rows, disputed] = [byIdentity(gated), new IdentityMap<FileValue[]>()];
  const atWorst = series.map((one) => {
    const row = rows.get(one.subject);
    for (const files of row ? new Set(one.current.map((repeat) => repeat.files ?? [])) : []) {
      const [slow, ...faster] = disagreement(files, row?.better ?? "unknown");
      if (!slow) continue;
      disputed.set(one.subject, [slow, ...faster]);
      return withValue(one, slow.value);
    }
    return one;
  });
  if (atWorst.every((one, at) => one === series[at])) return undefined;
  const current = Array.from({ length: Math.max(2, input.current.length) }, (_, at) => ({
    ...input.current[0],
    measurements: atWorst.flatMap((one) => one.current[at] ?? []),
  }));
  const { tally } = judgeUnpaired(atWorst, { ...input, current }, rules);
  const row = tally.rows.find(
    (one) => disputed.get(one) && (standingOf(one) === "regressed" || one === tally.undecided?.row),
  );
  if (!row) return undefined;
  const [slow, ...faster] = (disputed.get(row) ?? []).map(
    ({ file, value, old }) => `${formatValue(value, row.unit)} in ${old ? "the older " : ""}${file}`,
  );
  const found = `${quotedName(row.benchmark)} (${row.metric}) is ${slow}, which would fail the gate`;
  return `${found}, but ${listed(faster)}. Remove the files of earlier runs, or pass a second run as a repeat.`;
}

function whyLeftOver(series: Series[], input: CompareInput): string | undefined {
  const crash = crashesSince(input).at(-1);
  const isOld = ({ files }: Measurement) => files?.every(({ old }) => old);
  const left = crash && series.find(({ current }) => current.length > 0 && current.every(isOld))?.subject;
  if (!left) return undefined;
  const found = `${quotedName(left.benchmark)} is only in the older ${left.files?.[0]?.file}`;
  return `${crash}, and ${found}. Remove the files of earlier runs, and run the benchmark again.`;
}

/** Returns why there is no verdict, if the gate may pass only thanks to a file of an earlier run. */
export function whyStale(gated: Row[], series: Series[], input: CompareInput, rules: Rules): NoVerdict | undefined {
  if (!series.some(({ current }) => current.some(({ files }) => files))) return undefined;
  const noVerdict = whyFilesDisagree(gated, series, input, rules) ?? whyLeftOver(series, input);
  return noVerdict ? { noVerdict, noVerdictCause: "undecided" } : undefined;
}
