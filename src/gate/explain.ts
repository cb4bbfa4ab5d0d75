// Says why a commit is slower, from profiles of it and of an earlier one.

import { explainProfiles } from "../diagnose/profiles/explain.js";
import { pytorch } from "../formats/profiles/pytorch.js";
import { readProfiles } from "../formats/profiles/read.js";
import { messageOf } from "../model/error.js";
import type { Explanation, Profiled } from "../model/profile.js";
import type { Project } from "./project.js";

/** Each side is a profile, or a folder or glob of repeats. */
export async function explain(
  project: Project,
  before: string,
  after: string,
): Promise<{ kind: "explanation"; explanation: Explanation; labels: { before: string; after: string } }> {
  const options = project.readOptions();
  const explanation = explainProfiles(await readProfiles([before], options), await readProfiles([after], options));
  project.warn(explanation.warnings);
  return { kind: "explanation", explanation, labels: { before, after } };
}

/** Explains traces that were already judged or diagnosed. It never throws, since that answer stands without causes. */
export async function explainTraces(
  project: Project,
  benchmark: string,
  before: string[],
  after: string[],
): Promise<Profiled> {
  const read = (paths: string[]) => readProfiles(paths, project.readOptions(), [pytorch]);
  try {
    return { explanations: [{ benchmark, ...explainProfiles(await read(before), await read(after)) }] };
  } catch (error) {
    return { explanations: [], failure: `the causes could not be found: ${messageOf(error)}` };
  }
}
