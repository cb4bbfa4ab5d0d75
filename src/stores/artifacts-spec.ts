import { PacegateError } from "../model/error.js";
import { withoutSecrets } from "../model/secrets.js";

export const ARTIFACTS = "artifacts:";
const SPEC = /^artifacts:(\w[\w.-]*)(?:@([\w.-]+\.ya?ml))?$/;

/** `workflow` is the file name of the only workflow whose artifacts count. */
export function parseArtifactsSpec(spec: string): { name: string; workflow: string } {
  const [, name, workflow = "pacegate-record.yml"] = SPEC.exec(spec) ?? [];
  if (name !== undefined) return { name, workflow };
  throw new PacegateError(
    `"${withoutSecrets(spec)}" is not a store. Write artifacts:NAME or artifacts:NAME@WORKFLOW.yml, in letters, digits and ._-`,
  );
}

/** The name to upload the outbox under. Undefined for any other kind of store. */
export function artifactNameOf(spec: string): string | undefined {
  return spec.startsWith(ARTIFACTS) ? parseArtifactsSpec(spec).name : undefined;
}
