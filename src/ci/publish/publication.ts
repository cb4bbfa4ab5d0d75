import { fileNameFor } from "../../disk/paths.js";
import type { Project } from "../../gate/project.js";
import type { CiSettings } from "../../model/suite.js";
import { headlineOf } from "../../reports/comparison/wording.js";
import type { JudgeOptions, SuiteVerdict } from "../judge.js";
import { blocks, type SuiteState } from "../state/state.js";
import type { Target } from "../target.js";
import { type CommentExtras, reproduction, UNTOUCHED, verdictText } from "./verdict-text.js";

const DETAILS_BYTES = 40_000;

export interface PublishOptions extends Pick<JudgeOptions, "plan" | "expect" | "output"> {
  comment?: CiSettings["comment"];
  /** Whom to mention when the gate fails. */
  cc?: string;
  summary?: boolean;
  /** Further reports to write. */
  out?: string[];
  /** The name to upload the reports under. */
  artifact?: string;
}

/** The verdicts of one job, as they are shown. */
export interface Publication {
  target: Target;
  suites: (SuiteVerdict & { state: SuiteState; extras: CommentExtras })[];
  /** The name to upload the reports under. */
  artifact: string;
  exitCode: 0 | 1 | 2;
}

export const flamePage = (suite: string, at: number) => `${fileNameFor(suite)}.flame-${at + 1}.html`;

function stateOf(verdict: SuiteVerdict, { pull }: CommentExtras, among: number): SuiteState {
  const { judgement, error = "", pending, untouched } = verdict;
  if (untouched) return { outcome: "pass", headline: UNTOUCHED };
  const details = verdictText(verdict, { pull }, Math.min(10_000, DETAILS_BYTES / among));
  if (!judgement) return { outcome: "error", headline: error.slice(0, 300), details };
  const { comparison } = judgement;
  const broken = comparison.rows.some(({ verdict }) => verdict === "failed" && comparison.failOn.includes(verdict));
  return { outcome: pending ? "pending" : comparison.outcome, headline: headlineOf(comparison), details, broken };
}

export function publicationOf(
  project: Project,
  target: Target,
  verdicts: SuiteVerdict[],
  { artifact: named }: PublishOptions,
): Publication {
  const { github, run, override } = target;
  // One name for each step, since a run may not upload a name twice.
  const parts = [project.env.GITHUB_JOB ?? "job", ...(verdicts.length === 1 ? verdicts.map(({ suite }) => suite) : [])];
  const artifact = named ?? ["pacegate-report", ...parts.map(fileNameFor), run.attempt].join("-");
  const applyPatch = github
    ? `gh run download ${run.id} -n ${artifact} -D .git/pacegate-${run.id} && git apply .git/pacegate-${run.id}/golden.patch`
    : "git apply golden.patch # from this job's reports";
  const suites = verdicts.map((verdict) => {
    const waivedBy = override?.kind === "waive" ? override.by : undefined;
    const pull = {
      reproduce: reproduction(project, verdict),
      waivedBy,
      golden: verdict.judgement?.patch !== undefined,
    };
    const pages = (verdict.judgement?.explanations ?? []).map((_, at) => flamePage(verdict.suite, at));
    const extras = {
      override,
      pull,
      runUrl: run.url,
      ...(pages.length > 0 && { flames: { pages, artifact: github && artifact } }),
      ...(verdict.judgement?.patch?.length && { applyPatch }),
    };
    return { ...verdict, state: stateOf(verdict, extras, verdicts.length), extras };
  });
  const blocking = suites.filter(({ state }) => blocks(state, override));
  const exitCode = blocking.some(({ state }) => state.outcome === "error") ? 2 : blocking.length > 0 ? 1 : 0;
  return { target, suites, artifact, exitCode };
}
