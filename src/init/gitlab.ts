// The one job on GitLab.

import { parseDocument, stringify } from "yaml";

/** Where `init` puts the built command. */
export const GITLAB_FOLDER = ".gitlab/pacegate";

/**
 * A merge request's pipeline that held only this job would be the one that must succeed, and the project's own tests
 * would stop counting. So where the pipeline has no such jobs, this one runs on branches, as they do.
 */
export const runsOnBranches = (pipeline: string) => pipeline !== "" && !/merge_request/i.test(pipeline);

/** `toolchain` holds the commands that install it in the image, and `pipeline` is the text that will include the job. */
export function gitlabJob(toolchain: string[], pipeline: string, tags?: string[]): string {
  const stages: unknown = parseDocument(pipeline).toJS()?.stages;
  const onRequests = [
    { if: '$CI_PIPELINE_SOURCE == "merge_request_event"' },
    { if: "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH" },
  ];
  const pacegate = {
    stage: Array.isArray(stages) && !stages.includes("test") ? stages[0] : undefined,
    image: "node:24-trixie",
    tags,
    rules: runsOnBranches(pipeline) ? [{ if: "$CI_COMMIT_BRANCH" }] : onRequests,
    variables: { GIT_DEPTH: "0" },
    script: [...new Set(toolchain), `node ${GITLAB_FOLDER}/pacegate.mjs ci run --out pacegate.xml`],
    artifacts: { when: "always", reports: { junit: "pacegate.xml" } },
  };
  const comment =
    "# Races each merge request against its base. If pacegate.yml names a store, the default branch is recorded.";
  return `${comment}\n${stringify({ pacegate }, { lineWidth: 0 })}`;
}
