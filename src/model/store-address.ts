// The addresses that `--store` takes.

import { PacegateError } from "./error.js";
import { withoutSecrets } from "./text/secrets.js";

export const DEFAULT_FOLDER = ".pacegate";
const RECORDING_WORKFLOWS = ["pacegate.yml", "pacegate-record.yml"];
const ARTIFACTS = /^artifacts:(\w[\w.-]*)(?:@([\w.-]+\.ya?ml))?$/;

/** `s3` for `s3://perf`, and undefined for a folder. A single letter before the colon is a Windows drive. */
export function schemeOf(address: string): string | undefined {
  return /^([a-z][a-z\d+]+):/i.exec(address)?.[1];
}

export function isFolder(address: string): boolean {
  return schemeOf(address) === undefined;
}

/** `workflows` are the file names of the only workflows whose artifacts count. */
export function parseArtifactsAddress(address: string): { name: string; workflows: string[] } {
  const [, name, workflow] = ARTIFACTS.exec(address) ?? [];
  if (name !== undefined) return { name, workflows: workflow ? [workflow] : RECORDING_WORKFLOWS };
  throw new PacegateError(
    `"${withoutSecrets(address)}" is not a store. Write artifacts:NAME or artifacts:NAME@WORKFLOW.yml, in letters, digits and ._-`,
  );
}

/** actions/upload-artifact refuses every other host. */
export function hasArtifacts(host = "github.com"): boolean {
  return /^github\.com$|\.ghe\.com$|\.localhost$/i.test(host);
}
