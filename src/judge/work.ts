// Figures of different work are not comparable: other sizes of prompt, output, batch or input.

import { type Difference, isSlow } from "../model/comparison.js";
import type { Direction, Measurement } from "../model/run.js";
import { formatNumber, formatWorse } from "../model/text/words.js";
import { exceeds, type Finding, worseInMajority } from "./methods/finding.js";
import type { Settings } from "./rules.js";

/** Work that follows from a printed rate is rounded, and a model's answers vary in length from run to run. */
const TOLERANCE = { usual: 0.02, tokens: 0.05 };
/** Cost is not quite proportional to work: a larger input may no longer fit a cache. */
const SLACK = 2;

export interface WorkChange {
  name: string;
  before: number;
  after: number;
}

/** The part of a prepared series that is needed here. */
interface Compared {
  otherWork?: WorkChange[];
  baseline: number | null;
  values: number[];
  better: Direction;
  settings: Settings;
  quality?: Measurement["quality"];
}

/** Earlier versions stored some amounts only as notes. */
const amountIn = ({ work, notes }: Measurement, name: string) => work?.[name] ?? Number(notes?.[name]);

const ratioOf = ({ before, after }: WorkChange) => Math.max(before / after, after / before);

/** The amounts that both sides name, and that differ. */
function workChanges(past: Measurement, now: Measurement, names: string[]): WorkChange[] {
  return names
    .map((name) => ({ name, before: amountIn(past, name), after: amountIn(now, name) }))
    .filter((one) => exceeds(ratioOf(one) - 1, one.name.endsWith("tokens") ? TOLERANCE.tokens : TOLERANCE.usual));
}

/**
 * Keeps the past runs that did one amount of work: the subject's, or else the newest run's, with how that differs.
 * Runs that do not say what they did are kept as far back as the last change of work.
 */
export function withSameWork(
  all: Measurement[],
  subject: Measurement,
): { past: Measurement[]; otherWork?: WorkChange[] } {
  const [names, newest] = [Object.keys(subject.work ?? {}), all.at(-1)];
  if (!newest) return { past: all };
  const changes = workChanges(newest, subject, names);
  const differs = all.map((one) => workChanges(one, changes.length > 0 ? newest : subject, names).length > 0);
  const lastChange = differs.lastIndexOf(true);
  const past = all.filter((one, at) => at > lastChange || (!differs[at] && names.some((name) => amountIn(one, name))));
  return { past, otherWork: changes.length > 0 ? changes : undefined };
}

/** Only more work takes longer. A rate can fall with less work too, as it does with a smaller batch. */
function mostExplained(changes: WorkChange[], { better, quality }: Compared): number {
  // Another batch size shifts a loss, but not in proportion.
  if (quality) return SLACK - 1;
  const ratios = changes.map((one) => (better === "higher" ? ratioOf(one) : one.after / one.before));
  return SLACK * Math.max(1, ...ratios) - 1;
}

/** Makes the row suspect, unless it is far slower than the change of work can explain. */
export function withOtherWork(finding: Finding, series: Compared): Finding {
  const { otherWork, settings } = series;
  if (!otherWork || finding.bound || finding.verdict === "failed") return finding;
  const differentWork = otherWork.map(
    ({ name, before, after }): Difference => ({ name, baseline: formatNumber(before), current: formatNumber(after) }),
  );
  const how = differentWork.map(({ name, baseline, current }) => `${name} ${baseline} → ${current}`).join(", ");
  const worse = worseInMajority(finding.baseline ?? series.baseline ?? 0, series);
  const most = mostExplained(otherWork, series);
  if (isSlow(finding) && exceeds(worse, Math.max(most, settings.fail ?? 0))) {
    const limit = formatWorse(Number(most.toPrecision(2)));
    return {
      ...finding,
      differentWork,
      reason: `${finding.reason}; different work (${how}) explains at most ${limit}`,
    };
  }
  const { method, current } = finding;
  const reason = `the two sides did different work (${how}), so they cannot be compared`;
  return { verdict: "suspect", reason, differentWork, method, baseline: finding.baseline, current };
}
