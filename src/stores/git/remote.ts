// Which repository and branch a `git:` store means, and the user's settings for reaching it.

import { resolve } from "node:path";
import { Git } from "../../git/git.js";
import { withoutSecrets } from "../../model/text/secrets.js";
import type { Workspace } from "../../model/workspace.js";
import { storeError } from "../store.js";

export type Setting = [key: string, value: string];

export interface Remote {
  location: string;
  branch: string;
  url: string;
  pushUrl?: string;
  /** The folder that relative paths in the URL and the settings are resolved against. */
  cwd: string;
  /** The branch is in the user's own repository, which has no remote. */
  own: boolean;
  objectFormat: string;
  settings: Setting[];
}

const TRANSPORT = /^(?:(?:http|credential|url|ssh|protocol)\.|core\.(?:sshcommand|askpass|gitproxy)$)/;

export async function findRemote(spec: string, { cwd: here, env }: Workspace): Promise<Remote> {
  const location = withoutSecrets(spec);
  const [, branch = "", target] = /^git:([^@]*)(?:@(.*))?$/s.exec(spec) ?? [];
  const git = new Git(here, env);
  const [named, repository, top, config] = await Promise.all([
    git.run(["check-ref-format", `refs/heads/${branch}`]),
    git.run(["rev-parse", "--git-common-dir"]),
    git.ask(["rev-parse", "--show-toplevel"]),
    readSettings(git),
  ]);
  if (!named.ok || target === "") throw storeError(location, "is not valid. Write git:BRANCH or git:BRANCH@URL.");
  if (!repository.ok && target === undefined) {
    throw storeError(
      location,
      `needs a git repository (${repository.complaint}). Run it in one, or write git:${branch}@URL.`,
    );
  }
  const setting = (name: string) => config.find(([key]) => key === name)?.[1];
  const name = target ?? defaultRemote(config, location, branch);
  const url = name === undefined ? undefined : setting(`remote.${name}.url`);
  const settings = config.filter(([key]) => TRANSPORT.test(key));
  const common = { location, branch, settings, own: false, objectFormat: setting("extensions.objectformat") ?? "sha1" };
  if (name === undefined)
    return { ...common, cwd: here, own: true, url: resolve(here, repository.stdout.toString().trim()) };
  if (url === undefined) return { ...common, cwd: here, url: name };
  const proxy = setting(`remote.${name}.proxy`);
  if (proxy !== undefined) settings.push(["http.proxy", proxy]);
  return { ...common, cwd: top ?? here, url, pushUrl: setting(`remote.${name}.pushurl`) };
}

function defaultRemote(config: Setting[], location: string, branch: string): string | undefined {
  const names = [...new Set(config.flatMap(([key]) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []))];
  if (names.includes("origin")) return "origin";
  if (names.length < 2) return names[0];
  throw storeError(
    location,
    `could be on any of the remotes ${names.join(", ")}. Name one, as in git:${branch}@${names[0]}.`,
  );
}

/** The effective configuration, with its includes, in the order that git reads it. */
export async function readSettings(git: Git): Promise<Setting[]> {
  const { stdout } = await git.run(["config", "--list", "--includes", "-z"]);
  const entries = stdout.toString().split("\0").filter(Boolean);
  return entries.map((entry) => {
    const [key = "", ...lines] = entry.split("\n");
    return [key, lines.length > 0 ? lines.join("\n") : "true"];
  });
}

/** Whether this is a path or a file URL, as opposed to `scheme://host/path` and `host:path`. */
export function isLocal(url: string): boolean {
  return /^(?:file:\/\/|[a-z]:[\\/])/i.test(url) || !/^[^/]+:/.test(url);
}

/** Moves a URL's password into the environment. git passes URLs to its helpers as arguments, which any user can see. */
export function splitPassword(url: string): { url: string; settings: Setting[]; env: Record<string, string> } {
  const [, scheme, user = "", password = "", host, path = ""] =
    /^(https?:\/\/)([^/:@]*):([^/]*)@([^/]+)(.*)$/.exec(url) ?? [];
  if (scheme === undefined) return { url, settings: [], env: {} };
  const key = `credential.${scheme}${host}.helper`;
  const helper = `!f() { printf 'username=%s\\npassword=%s\\n' "$PACEGATE_GIT_USER" "$PACEGATE_GIT_PASSWORD"; }; f`;
  return {
    url: `${scheme}${host}${path}`,
    // The empty value drops the other helpers, which would save the password.
    settings: [
      [key, ""],
      [key, helper],
    ],
    env: { PACEGATE_GIT_USER: percentDecoded(user), PACEGATE_GIT_PASSWORD: percentDecoded(password) },
  };
}

function percentDecoded(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
}
