// Who gets which credentials in a job.

import { withGitSettings } from "../git/git.js";
import { schemeOf } from "../model/store-address.js";
import { repositoryAddress, type Variables } from "../model/workspace.js";

const POSTGRES = ["PGUSER", "PGPASSWORD", "PGPASSFILE", "PGSSLCERT", "PGSSLKEY"];
const STORE_CREDENTIALS: Partial<Record<string, string[]>> = {
  s3: ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"],
  hf: ["HF_TOKEN"],
  postgres: POSTGRES,
  postgresql: POSTGRES,
};

/** Makes git use the token for this repository. The empty header clears the one that actions/checkout set. */
export function withGitToken(env: Variables, repository: string, token: string): Variables {
  const key = `http.${repository}.extraheader`;
  return withGitSettings(env, [
    [key, ""],
    [key, `Authorization: basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`],
  ]);
}

/** The checkout keeps no credentials, where a benchmark would find them, so pacegate's own git gets the job's token. */
export function withJobToken(env: Variables): Variables {
  const [repository, token] = [repositoryAddress(env), env.GITHUB_TOKEN];
  return repository && token ? withGitToken(env, repository, token) : env;
}

export function withoutStoreCredentials(env: Variables, store = ""): Variables {
  const names = STORE_CREDENTIALS[schemeOf(store) ?? ""] ?? [];
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));
}
