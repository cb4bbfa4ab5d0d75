// Says why a commit is slower, from profiles of it and of an earlier one.

import { explainProfiles } from "../diagnose/profiles/explain.js";
import { readProfiles } from "../formats/profiles/read.js";
import type { Explanation } from "../model/profile.js";
import type { Project } from "./project.js";

/** Each side is a profile, or a folder or glob of repeats. */
export async function explain(
  project: Project,
  before: string,
  after: string,
): Promise<{ kind: "explanation"; explanation: Explanation; labels: { before: string; after: string } }> {
  const options = project.readOptions();
  const explanation = explainProfiles(await readProfiles(before, options), await readProfiles(after, options));
  project.warn(explanation.warnings);
  return { kind: "explanation", explanation, labels: { before, after } };
}
