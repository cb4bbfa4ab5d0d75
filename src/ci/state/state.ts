// What is known of a commit's verdict. Hidden text in the check run, or in the comment, carries it from job to job.

import { gunzipSync, gzipSync } from "node:zlib";
import { markdownCode, markdownText } from "../../reports/escape.js";
import { outcomeTable } from "../markdown.js";
import type { Attempt } from "./attempts.js";

export interface SuiteState {
  /** "pending" waits for a second run, and "error" is no verdict. */
  outcome: "pass" | "warn" | "fail" | "error" | "pending";
  headline: string;
  /** Markdown. */
  details?: string;
  /** A benchmark crashed or is missing, which no waiver excuses. */
  broken?: boolean;
  /** The earlier commit that this verdict was copied from, if it was not measured. */
  carriedFrom?: string;
}

export interface Override {
  kind: "skip" | "waive" | "reuse";
  by: string;
  reason: string;
}

/** All that is known of one head commit. */
export interface CheckState {
  /** Only a comment names the commit, since a check run belongs to one. */
  head?: string;
  expected: string[];
  suites: Record<string, SuiteState>;
  attempts: Record<string, Attempt[]>;
  /** What a suite that has not reported is doing. */
  waiting?: "queued" | "in_progress" | "cancelled";
  override?: Override;
  /** Why no suite could be planned, such as a mistake in the config. */
  error?: string;
  /** Markdown about the pull request as a whole. */
  note?: string;
}

export interface StateKeeper {
  read(): Promise<CheckState | undefined>;
  update(change: (state: CheckState) => CheckState): Promise<CheckState>;
}

export const NO_STATE: CheckState = { expected: [], suites: {}, attempts: {} };
/** No forge has a conditional write, so a keeper reads back, and tries this often if another job wrote over it. */
export const TRIES = 3;

const VERSION = 1;
const STATE = /<!-- pacegate-state 1 ([\w+/=]+) -->\s*$/;

export const MARKS: Record<SuiteState["outcome"], string> = {
  pass: "✅ pass",
  warn: "⚠️ warn",
  fail: "❌ fail",
  error: "❌ no verdict",
  pending: "⏳ second run",
};
const WAITING = { queued: "⏳ queued", in_progress: "⏳ running", cancelled: "🚫 cancelled" };
export const OVERRIDES = {
  skip: "Skipped",
  waive: "Slowdown waived",
  reuse: "Not measured: an earlier verdict was carried over",
};

export function describeOverride({ kind, by, reason }: Override): string {
  return `${OVERRIDES[kind]} by ${markdownCode(by)}: ${markdownText(reason.slice(0, 1000))}`;
}

/** A waiver excuses a slowdown, and never a crash or a missing verdict. */
export function blocks({ outcome, broken }: SuiteState, override?: Override): boolean {
  if (override?.kind === "skip") return false;
  return outcome === "error" || (outcome === "fail" && (override?.kind !== "waive" || Boolean(broken)));
}

export function isWaived(state: SuiteState, override?: Override): boolean {
  return blocks(state) && override?.kind === "waive" && !blocks(state, override);
}

/** One row for each suite that is expected or has reported. */
export function suiteTable({ expected, suites, waiting = "queued", override }: CheckState): string {
  const rows = [...new Set([...expected, ...Object.keys(suites)])].map((suite) => {
    const state = Object.hasOwn(suites, suite) ? suites[suite] : undefined;
    const absent = override?.kind === "skip" ? "not run" : WAITING[waiting];
    const mark = !state ? absent : isWaived(state, override) ? "⚠️ waived" : MARKS[state.outcome];
    return { suite, mark, headline: state?.headline.slice(0, 300) ?? "" };
  });
  return rows.length > 0 ? outcomeTable(rows) : "No suite needs to run.";
}

/** If the state is longer than `bytes`, the details are left out first, and then the earlier attempts. */
export function encoded(state: CheckState, bytes: number): string {
  const terse = Object.fromEntries(
    Object.entries(state.suites).map(([suite, { details: _, ...rest }]) => [suite, rest]),
  );
  const forms = [state, { ...state, suites: terse }, { ...state, suites: terse, attempts: {} }];
  const texts = forms.map(
    (form) => `<!-- pacegate-state ${VERSION} ${gzipSync(JSON.stringify(form)).toString("base64")} -->`,
  );
  return texts.find((text) => text.length < bytes) ?? "";
}

export function decoded(text: string): CheckState | undefined {
  try {
    return JSON.parse(
      gunzipSync(Buffer.from(STATE.exec(text)?.[1] ?? "", "base64"), { maxOutputLength: 2 ** 24 }).toString(),
    );
  } catch {
    return undefined;
  }
}

/** The verdicts that were measured on this very commit. */
export function withoutCarried(suites: CheckState["suites"]): CheckState["suites"] {
  return Object.fromEntries(Object.entries(suites).filter(([, { carriedFrom }]) => carriedFrom === undefined));
}

/** The override once these suites have been measured. "reuse" lasts only while some suite still has a copied verdict. */
export function overrideAfter({ override, suites }: CheckState, measured: string[]): Override | undefined {
  const carried = Object.entries(suites).some(([suite, { carriedFrom }]) => carriedFrom && !measured.includes(suite));
  return override?.kind === "reuse" && !carried ? undefined : override;
}
