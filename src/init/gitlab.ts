// The jobs on GitLab.

import { parseDocument, stringify } from "yaml";
import { BISECT_BUDGET } from "./triage.js";

/** Where `init` puts the built command. */
export const GITLAB_FOLDER = ".gitlab/pacegate";
const IMAGE = "node:24-trixie";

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
    image: IMAGE,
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

/** It runs in a scheduled pipeline of the default branch, after that night's run, whether or not the run passed. */
export function gitlabTriageJob(toolchain: string[], tags?: string[]): string {
  const job = {
    stage: ".post",
    image: IMAGE,
    tags,
    rules: [{ if: '$CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH', when: "always" }],
    resource_group: "pacegate-triage",
    variables: { GIT_DEPTH: "0" },
    script: [...new Set(toolchain), `node ${GITLAB_FOLDER}/pacegate.mjs triage --budget ${BISECT_BUDGET}`],
  };
  const comment =
    "# Opens an issue for each regression on the default branch, bisects it, and closes the issue when it is over.";
  return `${comment}\n${stringify({ "pacegate-triage": job }, { lineWidth: 0 })}`;
}
