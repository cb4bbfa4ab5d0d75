import { VERDICTS, type Verdict } from "./comparison.js";
import { PacegateError } from "./error.js";
import { closest } from "./text/suggest.js";
import { formatWorse } from "./text/words.js";
import type { Trailer } from "./waiver.js";

/** A number in the metric's base unit, or text with a unit of its own: "5 us", "2 GiB". */
export type Amount = number | string;

/** Settings for the measurements that match. Where several rules set the same thing, the last one wins. */
export interface Rule {
  /** A pattern for the suites that it applies to. */
  suite?: string;
  /** A pattern for the whole name. `*` stands for any text, and nothing else is special. */
  benchmark?: string;
  metric?: string;
  /** A pattern for each of some parameters. */
  params?: Record<string, string>;
  warn?: number;
  fail?: number;
  /** A smaller absolute change does not count. */
  minChange?: Amount;
  /** A value below this is regressed, whatever the baseline says. */
  floor?: Amount;
  /** A value above this is regressed, whatever the baseline says. */
  ceiling?: Amount;
  better?: "lower" | "higher";
  /** True gates a side figure. False shows a figure without gating it. */
  gate?: boolean;
  /** Leaves the measurement out altogether. */
  ignore?: boolean;
  /** Today's name of what the baseline calls `benchmark` (else `metric`). Each `*` keeps what it matched. */
  rename?: string;
}

/** A service level objective: a bound for each of some metrics, as in `{ "ttft.p99": "500ms" }`. */
export type Slo = Record<string, Amount>;

export const METHODS = ["auto", "fixed", "paired"] as const;
export const SENSITIVITIES = ["low", "normal", "high"] as const;

export interface Policy {
  /** With "paired", baseline[i] goes with current[i]. */
  method?: (typeof METHODS)[number];
  /** 0.1 is 10%. */
  warn?: number;
  fail?: number;
  failOn?: Verdict[];
  /** Absent benchmarks were simply not run. */
  partial?: boolean;
  /** The baseline is a history that is still growing, so a short one gets the wide fail limit. `check` sets it. */
  learning?: boolean;
  /** Trades false alarms for recall, where noise is learned. */
  sensitivity?: (typeof SENSITIVITIES)[number];
  /** For paired runs: this comparison is one of so many that fail together, and takes its share of the false alarms. */
  shares?: number;
  /** The benchmarks that an earlier attempt, whose runs are among the repeats, found regressed. A tie does not clear them. */
  redBefore?: string[];
  rules?: Rule[];
  /** Gives each load sweep a gated figure: the best throughput of the points that meet these bounds. */
  slo?: Slo;
  /** The suite being judged, for the rules and waivers that name one. */
  suite?: string;
  /** The slowdowns that the change's commits accept. */
  waivers?: Trailer[];
  /** Those that main accepted between the baseline and the branch's base. */
  baseWaivers?: Trailer[];
}

/** Reads a limit as people write it: `10%`, `1.10x`, or a bare ratio between 1 and 2. All three give 0.1. */
export function parseLimit(written: string | number): number {
  const [, digits, suffix] = /^(\d+(?:\.\d*)?|\.\d+) ?([%x×]?)$/i.exec(String(written).trim()) ?? [];
  const number = Number(digits);
  // Without rounding, 1.1 - 1 is 0.10000000000000009.
  const tidy = (limit: number) => Number(limit.toPrecision(12));
  if (number === Number.POSITIVE_INFINITY) throw new PacegateError("the limit is too large. Write one such as 10%.");
  if (suffix === "%") return tidy(number / 100);
  if (suffix ? number >= 1 : number > 1 && number < 2) return tidy(number - 1);
  if (digits === undefined || suffix) {
    throw new PacegateError(`"${written}" is not a limit. Write a percentage (10%) or a ratio of 1 or more (1.10x).`);
  }
  const [percent, ratio] = number < 1 ? [tidy(number * 100), tidy(1 + number)] : [number, number];
  throw new PacegateError(`the limit ${written} is ambiguous. Write ${percent}% or ${ratio}x.`);
}

/** Warns of a limit such as 115%, which in github-action-benchmark means 15% worse and here means 2.15x. */
export function limitWarnings(written: string): string[] {
  const worse = parseLimit(written);
  if (!written.trim().endsWith("%") || worse <= 1 || worse >= 2) return [];
  return [`${written} worse is ${formatWorse(worse)} the time. For ${written} of the baseline, write ${worse}x.`];
}

/** Reads `regressed,failed`, or `none`. */
export function parseVerdicts(written: string): Verdict[] {
  if (written.trim() === "none") return [];
  return written.split(",").map((word) => {
    const verdict = VERDICTS.find((name) => name === word.trim().toLowerCase());
    if (verdict) return verdict;
    const guess = closest(word, VERDICTS);
    throw new PacegateError(guess ? `did you mean ${guess}?` : `write none, or some of ${VERDICTS.join(",")}.`);
  });
}
