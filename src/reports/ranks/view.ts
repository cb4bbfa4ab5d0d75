// The text, panels and tables that the terminal, HTML and SVG reports of ranks share.

import type { CommunicationTimes, RankReport, RankTimes } from "../../model/analyses/ranks.js";
import { formatChange, formatNumber, formatValue, plural } from "../../model/text/words.js";
import { median } from "../../stats/quantiles.js";
import type { Tone } from "../charts/svg.js";

const MAX_RANKS = 32;

export interface Part {
  key: keyof RankTimes;
  tone: Tone;
  /** The character that draws this part on a terminal, which may have no colour. */
  mark: string;
}

/** A stacked bar for each rank. */
export interface Panel {
  title: string;
  parts: Part[];
}

/** The first column is a name, and the others are figures. */
export interface Table {
  title: string;
  header: string[];
  rows: string[][];
}

export const time = (seconds: number) => formatValue(seconds, "s");

export function headlineOf({ straggler, conclusive }: RankReport): string {
  if (straggler === null) return conclusive ? "No straggler" : "Cannot tell whether there is a straggler";
  return `Rank ${straggler} is the straggler${conclusive ? "" : " among the traced ranks"}`;
}

export function scopeOf({ ranks, steps, device, baselineStep }: RankReport, shown: number): string {
  const traced = steps.length > 0 ? plural(steps.length, "step") : "no marked steps";
  const some = shown < ranks.length ? ` The ${shown} that wait least and most are shown; --all shows every one.` : "";
  const step = median(steps.map((one) => one.time));
  const change =
    baselineStep && step
      ? ` A step went from ${time(baselineStep)} to ${time(step)} (${formatChange(step / baselineStep - 1)}).`
      : "";
  return `${plural(ranks.length, "rank")} on the ${device.toUpperCase()}, ${traced}.${change} Times cover the whole trace.${some}`;
}

/** The ranks to show: all of them or, for a large job, those that wait least and most. */
export function shownRanks({ ranks }: RankReport, all: boolean): RankTimes[] {
  if (all || ranks.length <= MAX_RANKS) return ranks;
  const sorted = [...ranks].sort((a, b) => a.waiting - b.waiting);
  return [...sorted.slice(0, MAX_RANKS / 2), ...sorted.slice(-MAX_RANKS / 2)].sort((a, b) => a.rank - b.rank);
}

function splitParts({ ranks }: RankReport): (Part & { key: keyof CommunicationTimes })[] {
  if (ranks.every(({ transfer, waiting }) => transfer + waiting === 0)) {
    return [{ key: "communication", tone: "neutral", mark: "█" }];
  }
  const unmatched = { key: "unmatched", tone: "neutral", mark: "?" } as const;
  return [
    { key: "transfer", tone: "first", mark: "█" },
    { key: "waiting", tone: "sixth", mark: "░" },
    ...(ranks.some((rank) => rank.unmatched > 0) ? [unmatched] : []),
  ];
}

export function panelsOf(report: RankReport): Panel[] {
  const activity: Part[] = [
    { key: "compute", tone: "third", mark: "█" },
    { key: "exposed", tone: "second", mark: "░" },
    { key: "idle", tone: "band", mark: "·" },
  ];
  return [
    ...(report.collectives.length > 0 ? [{ title: "Time in collectives", parts: splitParts(report) }] : []),
    { title: "Compute, exposed communication and idle time", parts: activity },
  ];
}

export function kindTable(report: RankReport): Table[] {
  const keys = splitParts(report).map(({ key }) => key);
  const rows = report.collectives.map((kind) => [
    kind.kind,
    formatNumber(kind.count),
    ...keys.map((key) => time(kind[key])),
  ]);
  return rows.length > 0
    ? [{ title: "Collectives, as the mean of the ranks", header: ["kind", "calls", ...keys], rows }]
    : [];
}

/** Two runs of the same code differ in every kernel's time, so the list is shown only when it is asked for. */
export function kernelTable({ kernels, device }: RankReport, all: boolean): Table[] {
  if (!kernels || !all) return [];
  const noun = device === "gpu" ? "kernel" : "operator";
  const ranked = kernels.some(({ rank }) => rank !== undefined);
  const rows = kernels.map(({ name, baseline, current, difference, rank }) => [
    name,
    time(baseline),
    time(current),
    (difference > 0 ? "+" : "") + time(difference),
    baseline === 0 ? "new" : current === 0 ? "gone" : formatChange(current / baseline - 1),
    ...(ranked ? [`rank ${rank}`] : []),
  ]);
  const title =
    rows.length > 0 ? `The ${noun}s whose time differs, for one step of one rank` : `No ${noun}'s time changed`;
  return [
    { title, header: [noun, "baseline", "current", "difference", "change", ...(ranked ? ["most on"] : [])], rows },
  ];
}

export const WHY_TITLE = "What changed since the baseline";

export const totalOf = (rank: RankTimes, parts: Part[]) => parts.reduce((sum, { key }) => sum + rank[key], 0);
