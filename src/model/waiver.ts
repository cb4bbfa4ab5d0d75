import type { Identity } from "./names.js";
import { matches } from "./names.js";

/** What a waiver covers. By default that is every suite, benchmark and metric, by any amount. */
export interface WaiverScope {
  /** Patterns. */
  suite?: string;
  benchmark?: string;
  metric?: string;
  /** `benchmark` is a whole name, in which `*` is plain text. */
  literal?: true;
  /** The largest slowdown that it covers: 0.35 is 35% worse. */
  size?: number;
}

/** A record that someone accepted a commit's effect on performance. */
export interface Waiver extends WaiverScope {
  commit: string;
  reason: string;
  by?: string;
  date: string;
}

/** The waiver that covers a row. */
export interface Waived {
  commit: string;
  by?: string;
  size: number;
  reason: string;
}

/** A waiver that a commit's message states. */
export type Trailer = Waived & WaiverScope;

export interface CommitMessage {
  commit: string;
  by?: string;
  message: string;
  date?: string;
}

export function namesRow({ benchmark = "*", metric = "*", literal }: WaiverScope, row: Identity): boolean {
  return (
    (literal ? benchmark === row.benchmark : matches(benchmark, row.benchmark)) &&
    matches(metric.toLowerCase(), row.metric.toLowerCase())
  );
}

export function namesSuite({ suite = "*" }: Pick<WaiverScope, "suite">, name: string): boolean {
  return matches(suite, name);
}
