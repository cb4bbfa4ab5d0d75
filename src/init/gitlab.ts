// The one job on GitLab.

import { stringify } from "yaml";

/** Where `init` puts the built command. */
export const GITLAB_FOLDER = ".gitlab/pacegate";

/** `toolchain` holds the commands that install it in the image. */
export function gitlabJob(toolchain: string[], tags?: string[]): string {
  const pacegate = {
    image: "node:24-trixie",
    tags,
    rules: [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }, { if: "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH" }],
    variables: { GIT_DEPTH: "0" },
    script: [...new Set(toolchain), `node ${GITLAB_FOLDER}/pacegate.mjs ci run --out pacegate.xml`],
    artifacts: { when: "always", reports: { junit: "pacegate.xml" } },
  };
  const comment =
    "# Races each merge request against its base. If pacegate.yml names a store, the default branch is recorded.";
  return `${comment}\n${stringify({ pacegate }, { lineWidth: 0 })}`;
}
