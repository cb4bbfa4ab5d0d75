// The fake GitHub together with its git server, which holds each job's token to the permission `contents`.

import { join } from "node:path";
import { ROOT } from "../cli.js";
import { fakeGitHub } from "../fake-github.js";
import { git } from "../git.js";
import { gitOverHttp } from "../git-http.js";
import { grants } from "../github-permissions.js";
import { type FakeCheck, REPOSITORY } from "../github-state.js";
import type { Texts } from "./definitions.js";

export interface ServerOptions {
  /** True unless told. */
  isPrivate?: boolean;
  /** An Enterprise Server has no artifacts. Otherwise the host is github.localhost, which git resolves to loopback itself. */
  enterprise?: boolean;
  /** The folder of each `OWNER/REPO@REF`, beside `pacegate/pacegate@v0`, which is this checkout. */
  actions?: Texts;
  secrets?: Texts;
  vars?: Texts;
  /** An environment with `branches` refuses a job on any other. */
  environments?: Record<string, { secrets?: Texts; vars?: Texts; branches?: string[] }>;
  /** Variables that every runner has. */
  env?: Texts;
}

function tokenIn(authorization: string): string {
  const [, scheme = "", credentials = ""] = /^(\w+) (\S+)$/.exec(authorization) ?? [];
  return /^basic$/i.test(scheme) ? Buffer.from(credentials, "base64").toString().replace(/^.*:/, "") : "";
}

export async function startServer({ isPrivate = true, enterprise = false, ...options }: ServerOptions) {
  const { origin, address } = await gitOverHttp((url, authorization) => {
    const level = url.includes("git-receive-pack") ? "write" : "read";
    if (!new RegExp(`^/${REPOSITORY.full_name}(\\.git)?/`).test(url)) return 404;
    if (level === "read" && !isPrivate) return undefined;
    const permissions = hub.jobTokens.get(tokenIn(authorization));
    if (!permissions) return 401;
    return grants(permissions, "contents", level) ? undefined : 403;
  });
  git(origin, "symbolic-ref", "HEAD", "refs/heads/main");
  const hub = Object.assign(await fakeGitHub(origin), { isPrivate });

  return {
    ...options,
    actions: { "pacegate/pacegate@v0": ROOT, ...options.actions } as Texts,
    hub,
    /** The check runs that stand for jobs. */
    jobChecks: new Set<FakeCheck>(),
    serverUrl: enterprise ? address : address.replace("127.0.0.1", "github.localhost"),
    // It replaces the machine's own, whose safe.directory could hide a fault.
    gitconfig: join(ROOT, "test/support/gitconfig"),
  };
}

export type Server = Awaited<ReturnType<typeof startServer>>;
