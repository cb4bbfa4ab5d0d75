// A project on the fake GitHub, and its workflows played job by job through the built command.

import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import type { Job } from "../../src/ci/jobs.js";
import { pacegateAsync } from "./cli-async.js";
import { fakeGitHub } from "./fake-github.js";
import { git, repository } from "./git.js";
import { type Trigger, triggers } from "./github-events.js";
import { type Files, TOKENS } from "./github-state.js";
import { scratch } from "./scratch.js";

/** The suite "bench" prints the committed speed.csv. */
export const SUITES = "suites:\n  bench: { command: cat speed.csv, results: stdout }\n";

export function speed(ms: number | Record<string, number>): string {
  const rows = Object.entries(typeof ms === "number" ? { render: ms } : ms);
  return `name,ms\n${rows.map((row) => row.join(",")).join("\n")}\n`;
}

export interface StepOptions {
  token?: string;
  /** The commit to check out, in place of the event's. */
  ref?: string;
  env?: Record<string, string>;
}

export interface PlayOptions extends StepOptions {
  /** For the judge. */
  flags?: string[];
  /** Play `again` and `settle` too, if the judge asks. */
  secondRun?: boolean;
  /** The files that differ on this job's runner, as noise does; or "lost" if it dies and uploads nothing. */
  runner?(job: Job): Files | "lost" | undefined;
}

export function write(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

function filesIn(folder: string): Files {
  const names = (readdirSync(folder, { recursive: true }) as string[]).filter((n) =>
    statSync(join(folder, n)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name))]));
}

function outputsIn(text: string): Record<string, string> {
  const entries = [...text.matchAll(/^([\w-]+)(?:=(.*)|<<(.+)\n([\s\S]*?)\n\3)$/gm)];
  return Object.fromEntries(entries.map(([, name, line, , block]) => [name, line ?? block]));
}

/** Unless `config` names a store, the history is a folder outside the checkout. */
export async function story(config = SUITES, files: Files = {}) {
  const [dir, origin, store] = [repository(), scratch(), scratch()];
  git(origin, "init", "-q", "--bare", "-b", "main");
  git(dir, "remote", "add", "origin", origin);
  const hub = await fakeGitHub(origin);
  const checkouts = new Map<string, string>();
  let changes = 0;

  /** Commits on `branch`, which starts from main if it is new, and pushes it, or moves its pull request. */
  function commit(changed: Files = {}, branch = "main"): string {
    if (changes > 0)
      git(dir, "checkout", "-q", ...(git(dir, "branch", "-l", branch) ? [branch] : ["-b", branch, "main"]));
    write(dir, changed);
    git(dir, "add", "-A");
    git(dir, "commit", "-q", "--allow-empty", "-m", `change ${++changes}`);
    const head = git(dir, "rev-parse", "HEAD");
    const pull = hub.pulls.find((open) => open.branch === branch);
    const refs = [...(pull?.fork ? [] : [`refs/heads/${branch}`]), ...(pull ? [`refs/pull/${pull.number}/head`] : [])];
    git(dir, "push", "-q", "origin", ...refs.map((ref) => `HEAD:${ref}`));
    if (pull) pull.head = head;
    return head;
  }

  function openPull(changed: Files = {}, { fork = false, labels = [] as string[] } = {}) {
    const pull = hub.addPull({ head: "", branch: `topic-${hub.pulls.length + 1}`, fork, labels });
    commit(changed, pull.branch);
    return pull;
  }

  /** One commit with no history, as actions/checkout leaves it. */
  function checkout(ref: string): string {
    const folder = scratch();
    // Most jobs of a story check out the same commit, and a copy is quicker than git.
    const earlier = checkouts.get(ref);
    if (earlier) cpSync(earlier, folder, { recursive: true });
    else {
      git(folder, "init", "-q", "-b", "main");
      git(folder, "remote", "add", "origin", `file://${origin}`);
      git(folder, "fetch", "-q", "--depth=1", "origin", ref);
      git(folder, "checkout", "-q", "FETCH_HEAD");
    }
    if (!earlier && /^[0-9a-f]{40}$/.test(ref)) {
      checkouts.set(ref, scratch());
      cpSync(folder, checkouts.get(ref), { recursive: true });
    }
    return folder;
  }

  /** `pacegate ci ARGS` in a fresh job, with `changed` written over its checkout. It then uploads as the action does. */
  async function ci(trigger: Trigger, args: string[] = [], options: StepOptions & { changed?: Files } = {}) {
    const cwd = checkout(options.ref ?? trigger.sha);
    write(cwd, options.changed ?? {});
    const temp = scratch({ "event.json": JSON.stringify(trigger.payload), output: "", summary: "" });
    const ended = await pacegateAsync(["ci", ...args], cwd, {
      ...trigger.env,
      GITHUB_RUN_ATTEMPT: `${trigger.run.run_attempt}`,
      GITHUB_API_URL: hub.api,
      GITHUB_TOKEN: options.token ?? (trigger.readOnly ? TOKENS.readOnly : TOKENS.actions),
      GITHUB_WORKSPACE: cwd,
      GITHUB_EVENT_PATH: join(temp, "event.json"),
      GITHUB_OUTPUT: join(temp, "output"),
      GITHUB_STEP_SUMMARY: join(temp, "summary"),
      RUNNER_TEMP: temp,
      ...options.env,
    });
    const outputs = outputsIn(readFileSync(join(temp, "output"), "utf8"));
    const upload = (name?: string, folder?: string) =>
      name && folder && hub.addArtifact(trigger.run.id, name, filesIn(folder));
    upload(outputs.artifact, args[0] === "measure" ? join(temp, "pacegate/results") : outputs.report);
    upload(outputs["store-name"], outputs["store-path"]);
    return { ...ended, cwd, outputs, summary: readFileSync(join(temp, "summary"), "utf8") };
  }

  /** Runs a matrix of jobs, and gives its result as `needs` does. */
  async function measure(trigger: Trigger, jobs: Job[], { runner }: PlayOptions = {}) {
    let result = jobs.length > 0 ? "success" : "skipped";
    for (const job of jobs) {
      const changed = runner?.(job);
      const args = ["measure", "--job", JSON.stringify(job)];
      const ended = changed === "lost" ? undefined : await ci(trigger, args, { ref: job.ref, token: "", changed });
      if (ended?.status !== 0) result = "failure";
    }
    return { result, outputs: {} };
  }

  /** plan, measure and judge. It gives the last job that ran, with the plan's `jobs` and the second runs. */
  async function play(trigger: Trigger, options: PlayOptions = {}) {
    const planned = await ci(trigger, ["plan"], options);
    const jobs: Job[] = JSON.parse(planned.outputs.jobs ?? "[]");
    if (planned.outputs.run !== "true") return { ...planned, jobs, again: [] };
    const needs = { plan: { result: "success", outputs: {} }, measure: await measure(trigger, jobs, options) };
    const judge = (ended: object, ...flags: string[]) => {
      const args = ["--plan", planned.outputs.plan ?? "", "--jobs", JSON.stringify(ended), ...(options.flags ?? [])];
      return ci(trigger, [...args, ...flags], options);
    };
    let judged = await judge(needs, ...(options.secondRun ? ["--second-run"] : []));
    const again: Job[] = JSON.parse(judged.outputs.again ?? "[]");
    if (options.secondRun && again.length > 0) {
      expect(judged.status, judged.stderr).toBe(0);
      judged = await judge({ ...needs, again: await measure(trigger, again, options) });
    }
    Object.assign(trigger.run, { status: "completed", conclusion: judged.status === 0 ? "success" : "failure" });
    return { ...judged, jobs, again };
  }

  commit({
    "pacegate.yml": /^store:/m.test(config) ? config : `store: ${store}\n${config}`,
    "speed.csv": speed(100),
    ...files,
  });
  return {
    dir,
    origin,
    store,
    hub,
    /** Each starts a workflow run. */
    on: triggers(hub, dir),
    commit,
    openPull,
    checkout,
    ci,
    measure,
    play,
    /** The names of the runs in the folder store. */
    recorded: () => Object.keys(filesIn(store)).filter((name) => name.endsWith(".gz")),
  };
}

export type Story = Awaited<ReturnType<typeof story>>;
