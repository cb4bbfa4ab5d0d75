// A project that records a run each night, and a chat that hears of it.

import { join } from "node:path";
import { expect } from "vitest";
import { pacegateAsync } from "./cli-async.js";
import { fakeGitHub } from "./fake-github.js";
import { fakeGitLab, GITLAB_TOKEN } from "./fake-gitlab.js";
import { git, repository } from "./git.js";
import { results } from "./project.js";
import { scratch } from "./scratch.js";
import { serve } from "./server.js";
import { writeFiles } from "./two-commits.js";

const DAY = 86_400_000;
export const HOOK_PATH = "/services/T0/B0/open-sesame";

/** It prints the commit's figure, with 1% of noise, and counts its runs. With NAP, each run takes that long. */
export const BENCH = `echo run >> "$RUNS"; sleep "\${NAP:-0}"
test -z "$PACEGATE_WEBHOOK$GITHUB_TOKEN$PGPASSWORD" -o -z "$CI" || exit 1
printf 'name,us\\nrender,%s\\nparse,50000\\n' $(( $(cat ms) * (995 + $(wc -l < "$RUNS") * 7 % 10) ))\n`;
export const SUITE = "suites:\n  bench:\n    command: sh bench.sh\n";

export async function fakeChat() {
  const chat = { texts: [] as string[], paths: [] as string[], status: 200 };
  const origin = await serve(({ url = "" }, response, body) => {
    if (chat.status === 200) {
      chat.texts.push(JSON.parse(body.toString()).text);
      chat.paths.push(url);
    }
    response.writeHead(chat.status).end(`${url} says so`);
  });
  return Object.assign(chat, { address: origin + HOOK_PATH });
}

export async function onGitHub(dir: string) {
  const hub = await fakeGitHub(dir);
  return Object.assign(hub, {
    env: { GITHUB_API_URL: hub.api, GITHUB_REPOSITORY: hub.repository, GITHUB_TOKEN: hub.token },
    loseReply: () => hub.fail({ on: /^POST .*issues$/, status: 502, late: true }),
    merge: (commit: string) => `#${hub.addPull({ head: commit, mergedAs: commit, state: "closed" }).number}`,
  });
}

export async function onGitLab() {
  const lab = await fakeGitLab();
  return Object.assign(lab, {
    env: { CI_API_V4_URL: lab.api, CI_PROJECT_ID: "42", GITLAB_TOKEN },
    loseReply: () => Object.assign(lab, { lostReplies: 1 }),
    merge: (commit: string) => Object.assign(lab, { head: commit }) && "!7",
  });
}

type Figures = number | Record<string, number>;

/** The first night is `days` ago. */
export function nightly(config = "", days = 100) {
  const dir = repository({ "pacegate.yml": SUITE + config, "bench.sh": BENCH, ms: "100" });
  const [store, runs] = [scratch(), join(scratch({ runs: "" }), "runs")];
  let night = 0;
  const call = (args: string[], env = {}) => pacegateAsync([...args, "--store", store], dir, { RUNS: runs, ...env });

  function commit(message = `change ${night}`, files: Record<string, string> = {}): string {
    writeFiles(dir, files);
    if (night === 0 || Object.keys(files).length > 0) git(dir, "add", ".");
    git(dir, "commit", "-q", "--allow-empty", "-m", message);
    return git(dir, "rev-parse", "HEAD");
  }

  /** Each night has a commit and a run, in milliseconds with a little noise. Returns the commits. */
  async function nights(count: number, ms: Figures, ...flags: string[]): Promise<string[]> {
    const commits = [];
    for (let left = count; left > 0; left--) {
      commits.push(commit());
      const noise = 0.995 + ((night * 7) % 10) / 1000;
      const levels = Object.entries(typeof ms === "number" ? { render: ms, parse: 50 } : ms);
      const file = results(Object.fromEntries(levels.map(([name, level]) => [name, level * noise])));
      const date = new Date(Date.now() - (days - night++) * DAY).toISOString();
      expect(await call(["record", file, "--date", date, ...flags])).toMatchObject({ status: 0 });
    }
    return commits;
  }
  return { dir, store, runs, call, commit, nights };
}

/** A nightly project on a forge, with a webhook. `triage` must succeed, and `attempt` need not. */
export async function watched<Forge extends { env: object }>(on: (dir: string) => Promise<Forge>, config = "") {
  const project = nightly(config);
  const [forge, chat] = [await on(project.dir), await fakeChat()];
  const attempt = (flags: string[] = [], env = {}) => project.call(["triage", ...flags], { ...forge.env, ...env });
  async function triage(flags: string[] = [], env = {}) {
    const ended = await attempt(flags, env);
    expect(ended.status, ended.stderr).toBe(0);
    return ended;
  }
  async function regress(ms: Figures = 130): Promise<string> {
    await project.nights(10, 100);
    return (await project.nights(4, ms))[0] ?? "";
  }
  return { ...project, forge, chat, hook: { PACEGATE_WEBHOOK: chat.address }, attempt, triage, regress };
}
