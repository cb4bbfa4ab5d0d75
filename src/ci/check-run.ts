// The check run that a repository can require. Its hidden text carries the commit's state from one job to the next.

import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync, gzipSync } from "node:zlib";
import type { CheckContent, GitHub } from "../forges/github.js";
import { markdownCode, markdownText } from "../reports/escape.js";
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

/** All that is known of one head commit. The check run carries it. */
export interface CheckState {
  expected: string[];
  suites: Record<string, SuiteState>;
  attempts: Record<string, Attempt[]>;
  /** What a suite that has not reported is doing. */
  waiting?: "queued" | "in_progress" | "cancelled";
  override?: Override;
}

const VERSION = 1;
const STATE = /<!-- pacegate-state 1 ([\w+/=]+) -->/;
/** Of a check run's summary, and of its text. */
const MOST_CHARACTERS = 65_000;
const TRIES = 3;

export const MARKS: Record<SuiteState["outcome"], string> = {
  pass: "✅ pass",
  warn: "⚠️ warn",
  fail: "❌ fail",
  error: "❌ no verdict",
  pending: "⏳ second run",
};
const WAITING = { queued: "⏳ queued", in_progress: "⏳ running", cancelled: "🚫 cancelled" };
const OVERRIDES = {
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

function statusOf({
  expected,
  suites,
  waiting,
  override,
}: CheckState): Pick<CheckContent, "status" | "conclusion" | "title"> {
  const done = (conclusion: CheckContent["conclusion"], title: string) => ({
    status: "completed" as const,
    conclusion,
    title,
  });
  if (override?.kind === "skip") return done("skipped", "Skipped");
  const states = Object.entries(suites);
  const absent = expected.filter((suite) => !Object.hasOwn(suites, suite) || suites[suite]?.outcome === "pending");
  if (absent.length > 0 && waiting === "cancelled") return done("cancelled", "Cancelled before every suite reported");
  if (absent.length > 0) {
    const status = states.length === 0 && waiting !== "in_progress" ? "queued" : "in_progress";
    return { status, title: `Waiting for ${absent.join(", ")}` };
  }
  const titled = ([suite, { headline }]: [string, SuiteState]) =>
    states.length > 1 ? `${suite}: ${headline}` : headline;
  const failed = states.find(([, state]) => blocks(state, override));
  if (failed) return done("failure", titled(failed));
  if (states.length === 0) return done("skipped", "No suite is due");
  const warned = states.find(([, { outcome }]) => outcome !== "pass");
  if (override) return done("neutral", OVERRIDES[override.kind]);
  if (warned) return done("neutral", titled(warned));
  return done("success", states[0] && states.length === 1 ? titled(states[0]) : `${states.length} suites pass`);
}

function summaryOf({ expected, suites, waiting = "queued", override }: CheckState): string {
  const rows = [...new Set([...expected, ...Object.keys(suites)])].map((suite) => {
    const state = Object.hasOwn(suites, suite) ? suites[suite] : undefined;
    const mark = state ? MARKS[state.outcome] : override?.kind === "skip" ? "not run" : WAITING[waiting];
    return `| ${markdownCode(suite, true)} | ${mark} | ${markdownText(state?.headline.slice(0, 300) ?? "")} |`;
  });
  const table =
    rows.length > 0 ? ["| suite | outcome | |", "| --- | --- | --- |", ...rows].join("\n") : "No suite is due.";
  const details = Object.values(suites).flatMap((state) => state.details ?? []);
  return [...(override ? [describeOverride(override)] : []), table, ...details].reduce((text, block) =>
    text.length + block.length < MOST_CHARACTERS ? `${text}\n\n${block}` : text,
  );
}

/** If the state is too long, the details are left out first, and then the earlier attempts. */
function encoded(state: CheckState): string {
  const terse = Object.fromEntries(
    Object.entries(state.suites).map(([suite, { details: _, ...rest }]) => [suite, rest]),
  );
  const forms = [state, { ...state, suites: terse }, { ...state, suites: terse, attempts: {} }];
  const texts = forms.map(
    (form) => `<!-- pacegate-state ${VERSION} ${gzipSync(JSON.stringify(form)).toString("base64")} -->`,
  );
  return texts.find((text) => text.length < MOST_CHARACTERS) ?? "";
}

function decoded(text: string): CheckState | undefined {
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

export class CheckRun {
  constructor(
    private readonly github: GitHub,
    private readonly head: string,
    private readonly name = "pacegate",
    private readonly url?: string,
  ) {}

  async read(): Promise<CheckState | undefined> {
    return decoded((await this.github.findCheck(this.head, this.name))?.text ?? "");
  }

  /** GitHub has no conditional write, so this reads back, and applies `change` again if another job wrote over it. */
  async update(change: (state: CheckState) => CheckState): Promise<CheckState> {
    let check = await this.github.findCheck(this.head, this.name);
    for (let attempt = 1; ; attempt++) {
      const state = change(decoded(check?.text ?? "") ?? { expected: [], suites: {}, attempts: {} });
      const { title, ...status } = statusOf(state);
      const content = {
        ...status,
        title: title.slice(0, 200),
        summary: summaryOf(state),
        text: encoded(state),
        url: this.url,
      };
      // A check run that has completed cannot be pending again, and a new one takes its place.
      const id = check?.completed && status.status !== "completed" ? undefined : check?.id;
      await this.github.saveCheck(this.head, this.name, content, id);
      check = await this.github.findCheck(this.head, this.name);
      if (!check || check.text === content.text || attempt === TRIES) return state;
      await sleep(Math.random() * 1000);
    }
  }
}
