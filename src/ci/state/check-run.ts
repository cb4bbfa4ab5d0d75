// The check run that a repository can require, where the verdict comes from several jobs.

import { setTimeout as sleep } from "node:timers/promises";
import { Forbidden } from "../../forges/forge.js";
import type { CheckContent, GitHub } from "../../forges/github.js";
import { markdownText } from "../../reports/escape.js";
import { blocksWithin } from "../markdown.js";
import {
  blocks,
  type CheckState,
  decoded,
  describeOverride,
  encoded,
  NO_STATE,
  OVERRIDES,
  type StateKeeper,
  type SuiteState,
  suiteTable,
  TRIES,
} from "./state.js";

/** Of a check run's summary, and of its text. */
const MOST_BYTES = 65_000;

function statusOf({
  expected,
  suites,
  waiting,
  override,
  error,
}: CheckState): Pick<CheckContent, "status" | "conclusion" | "title"> {
  const done = (conclusion: CheckContent["conclusion"], title: string) => ({
    status: "completed" as const,
    conclusion,
    title,
  });
  if (error !== undefined) return done("failure", `No verdict: ${error}`);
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
  if (states.length === 0) return done("skipped", "No suite needs to run");
  const warned = states.find(([, { outcome }]) => outcome !== "pass");
  if (override) return done("neutral", OVERRIDES[override.kind]);
  if (warned) return done("neutral", titled(warned));
  return done("success", states[0] && states.length === 1 ? titled(states[0]) : `${states.length} suites pass`);
}

function summaryOf(state: CheckState): string {
  if (state.error !== undefined) return markdownText(state.error);
  const details = Object.values(state.suites).flatMap((suite) => suite.details ?? []);
  const override = state.override ? [describeOverride(state.override)] : [];
  return blocksWithin([...override, suiteTable(state), ...details], MOST_BYTES);
}

export class CheckRun implements StateKeeper {
  constructor(
    private readonly github: GitHub,
    private readonly head: string,
    private readonly name = "pacegate",
    private readonly url?: string,
  ) {}

  async read(): Promise<CheckState | undefined> {
    return decoded((await this.github.findCheck(this.head, this.name))?.text ?? "");
  }

  /**
   * After a label or a re-run, the merge box can lose sight of a check run, but never of a commit status. Workflows
   * that may not write statuses have the check run alone.
   */
  private async mirror({ conclusion, title, url }: CheckContent): Promise<void> {
    const state = !conclusion ? "pending" : ["failure", "cancelled"].includes(conclusion) ? "failure" : "success";
    await this.github.addStatus(this.head, { context: this.name, state, description: title, url }).catch((error) => {
      if (!(error instanceof Forbidden)) throw error;
    });
  }

  async update(change: (state: CheckState) => CheckState): Promise<CheckState> {
    let check = await this.github.findCheck(this.head, this.name);
    for (let attempt = 1; ; attempt++) {
      const state = change({ ...NO_STATE, ...decoded(check?.text ?? ""), error: undefined });
      const { title, ...status } = statusOf(state);
      const content = {
        ...status,
        title: title.slice(0, 200),
        summary: summaryOf(state),
        text: encoded(state, MOST_BYTES),
        url: this.url,
      };
      // A check run that has completed cannot be pending again, and a new one takes its place.
      const id = check?.completed && status.status !== "completed" ? undefined : check?.id;
      await this.github.saveCheck(this.head, this.name, content, id);
      await this.mirror(content);
      check = await this.github.findCheck(this.head, this.name);
      if (!check || check.text === content.text || attempt === TRIES) return state;
      await sleep(Math.random() * 1000);
    }
  }
}
