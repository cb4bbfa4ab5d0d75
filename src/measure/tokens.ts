// Keeps a CI job's tokens, and a database's password, out of the environment of the code that it measures.

import { withGitSettings } from "../git/git.js";
import { schemeOf } from "../model/store-address.js";
import type { Variables } from "../model/workspace.js";

const CI_SIGNS = ["CI", "GITHUB_ACTIONS", "GITHUB_EVENT_NAME", "GITEA_ACTIONS", "GITLAB_CI"];

const HOLDS_TOKEN = [
  /^(GITHUB|GH)_(ENTERPRISE_)?TOKEN$/,
  /^(GITEA|FORGEJO|GITLAB)_TOKEN$/,
  /^CI_(JOB_TOKEN|REPOSITORY_URL|REGISTRY_PASSWORD|DEPENDENCY_PROXY_PASSWORD)$/,
  /^ACTIONS_(RUNTIME_TOKEN$|ID_TOKEN_REQUEST_)/,
  /^PACEGATE_WEBHOOK(_|$)/,
  // An action's inputs include its token.
  /^PACEGATE_INPUTS$/,
];
const GIT_SETTING = /^GIT_CONFIG_(COUNT|(KEY|VALUE)_\d+)$/;

/** Outside CI the environment is the user's own, and is returned as it is. */
export function withoutTokens(env: Variables): Variables {
  if (!CI_SIGNS.some((name) => env[name] && env[name] !== "false")) return env;
  const isDropped = (name: string) => [...HOLDS_TOKEN, GIT_SETTING].some((pattern) => pattern.test(name));
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !isDropped(name)));
  // git refuses a gap in the numbers, so the remaining settings are numbered again.
  const settings = Array.from({ length: Number(env.GIT_CONFIG_COUNT) }, (_, at): [string, string] => [
    env[`GIT_CONFIG_KEY_${at}`] ?? "",
    env[`GIT_CONFIG_VALUE_${at}`] ?? "",
  ]).filter(([key]) => !/\.extraheader$/i.test(key));
  return settings.length > 0 ? withGitSettings(kept, settings) : kept;
}

/** Drops the variables that hold the store's password, outside CI too. A harness may log them, and a password cannot be masked by its form. */
export function withoutPasswordVariables(env: Variables, store = ""): Variables {
  if (!/^postgres(ql)?$/.test(schemeOf(store) ?? "")) return env;
  const hasPassword = /\/\/[^/]*:[^/]*@|password=/.test(store);
  const holdsIt = (name: string) => name === "PGPASSWORD" || (hasPassword && env[name]?.includes(store));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !holdsIt(name)));
}
