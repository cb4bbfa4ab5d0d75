// What each kind of store asks of the jobs that judge.

import { isAbsolute } from "node:path";
import { PacegateError } from "../model/error.js";
import { isFolder } from "../model/store-address.js";
import { withoutSecrets } from "../model/text/secrets.js";

export interface StoreNeeds {
  /** Reading it needs the API for artifacts. */
  artifacts?: boolean;
  /** Recording pushes to this repository. */
  pushes?: boolean;
  /** Variables that come from secrets: PACEGATE_READ_NAME to judge, and PACEGATE_WRITE_NAME to record. */
  secrets?: string[];
  /** Variables that come from the repository's variables of the same name. */
  variables?: string[];
  /** Only the benchmarks' own runner can reach it. */
  local?: boolean;
  advice?: string;
}

export const RECORDING_ENVIRONMENT = "pacegate-record";

function withSecrets(secrets: string[], variables: string[] = []): StoreNeeds {
  const names = (access: string) => secrets.map((name) => `PACEGATE_${access}_${name}`).join(" and ");
  const advice = [
    `Put read-only credentials in the repository's secrets, as ${names("READ")}.`,
    `Limit the environment ${RECORDING_ENVIRONMENT} to the default branch, and give it ${names("WRITE")}.`,
    ...variables.map((name) => `Set the variable ${name}.`),
  ];
  return { secrets, variables, advice: advice.join(" ") };
}

export function needsOf(store: string): StoreNeeds {
  if (withoutSecrets(store) !== store) {
    throw new PacegateError("--store holds a secret, and pacegate.yml is committed. Give the address without it.");
  }
  if (/^artifacts:./.test(store)) return { artifacts: true };
  if (/^git:[^@]+$/.test(store)) return { pushes: true };
  if (/^git:[^@]+@./.test(store))
    return { advice: "Give git credentials for the store's repository in the jobs that judge." };
  if (/^s3:\/\/./.test(store)) return withSecrets(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], ["AWS_REGION"]);
  if (/^hf:\/\/datasets\/./.test(store)) return withSecrets(["HF_TOKEN"]);
  if (/^postgres(ql)?:\/\/./.test(store)) return withSecrets(["PGUSER", "PGPASSWORD"]);
  if (isFolder(store) && isAbsolute(store)) {
    return {
      local: true,
      advice: `A pull request's code must not be able to write ${store}: judge on a runner of its own.`,
    };
  }
  throw new PacegateError(
    `"${store}" is not a store that CI can use. Write artifacts:NAME, git:BRANCH, s3://BUCKET/FOLDER, hf://datasets/OWNER/NAME, ` +
      "postgres://HOST/DATABASE, or the absolute path of a folder on your own runner.",
  );
}
