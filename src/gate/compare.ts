import { isSlow, noticesOf, withNotices } from "../model/comparison.js";
import { type CompareOptions, judgeFiles } from "./files.js";
import { type Judgement, withProfiles } from "./judging/judge.js";
import type { Project } from "./project.js";

export type { CompareOptions };

/** `baseline` is a file, a folder or a glob: a golden file, one run, or a history of runs. */
export async function compareFiles(
  project: Project,
  baseline: string,
  current: string[],
  options: CompareOptions = {},
): Promise<Judgement> {
  const judged = await judgeFiles(project, "compare", baseline, current, options.rerun);
  const { comparison } = judged.judgement;
  const notices = [...comparison.notices];
  if (current.length > 1 && comparison.noVerdictCause === "nothing-in-common") {
    const message = `only ${baseline} is the baseline. Give a baseline of several files as a folder or a quoted glob.`;
    notices.push({ kind: "input", message });
  }
  const byDefault = options.patch === undefined && judged.format === "tensorrt-llm" && comparison.outcome === "fail";
  // Loading the editors takes longer than a small comparison does.
  const edits = !comparison.noVerdict && (options.patch || byDefault) ? await import("./golden-edits.js") : undefined;
  const { patch, warnings = [] } = edits?.writeGoldenPatch(project, baseline, current, judged, options) ?? {};
  notices.push(...noticesOf("golden", warnings));
  const judgement = {
    ...judged.judgement,
    comparison: withNotices({ ...comparison, ...(patch && { patch }) }, notices),
  };
  const traced = [judged.format, judged.currentFormat].every((format) => format === "kineto");
  const slow = traced && comparison.rows.find(isSlow);
  if (!slow) return judgement;
  const { explainTraces } = await import("./explain.js");
  return withProfiles(judgement, await explainTraces(project, slow.benchmark, [baseline], current));
}
