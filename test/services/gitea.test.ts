import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { pacegateAsync } from "../support/cli-async.js";
import { git, repository } from "../support/git.js";
import { results } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { startGitea } from "./gitea.js";

const REPO = "v1/repos/acme/app";
const WORKFLOW = `on: { push: { branches: [main] }, pull_request: {} }
jobs:
  bench: { runs-on: test, steps: [{ run: pacegate ci results.csv }] }
`;

test("on Gitea, main records on a branch, and a pull request gets one comment and a status", async () => {
  const { url, token, call, runner } = await startGitea();
  await call("v1/user/repos", { name: "app", private: true, default_branch: "main" });
  const nextJob = await runner("acme/app");
  const remote = (secret: string) => `${url.replace("//", `//acme:${secret}@`)}/acme/app.git`;
  const dir = repository({ ".gitea/workflows/bench.yml": WORKFLOW, "pacegate.yml": "store: git:pacegate-data\n" });

  function push(branch: string, message: string): string {
    git(dir, "add", "-A");
    git(dir, "commit", "-q", "--allow-empty", "-m", message);
    git(dir, "push", "-q", remote(token), `HEAD:refs/heads/${branch}`);
    return git(dir, "rev-parse", "HEAD");
  }

  /** Plays the runner's part, with the event and the token that Gitea gives the job. */
  async function job(ms: number) {
    const context = await nextJob();
    const [cwd, temp] = [repository(), scratch({ "event.json": JSON.stringify(context.event) })];
    git(cwd, "remote", "add", "origin", remote(context.token));
    git(cwd, "fetch", "-q", "--depth=1", "origin", context.ref);
    git(cwd, "checkout", "-q", "FETCH_HEAD");
    const names = ["api_url", "server_url", "repository", "event_name", "sha", "ref", "base_ref", "run_id", "token"];
    return pacegateAsync(["ci", results(ms)], cwd, {
      ...Object.fromEntries(names.map((name) => [`GITHUB_${name.toUpperCase()}`, `${context[name]}`])),
      GITEA_ACTIONS: "true",
      GITHUB_ACTIONS: "true",
      GITHUB_EVENT_PATH: join(temp, "event.json"),
      RUNNER_TEMP: temp,
    });
  }

  const comments = (): Promise<{ body: string; user: { login: string } }[]> => call(`${REPO}/issues/1/comments`);
  const statusOf = async (commit: string) =>
    (await call(`${REPO}/commits/${commit}/status`)).statuses.find(
      ({ context }: { context: string }) => context === "pacegate/default",
    )?.status;

  const base = push("main", "first");
  const first = await job(100);
  expect(first.status, first.stderr).toBe(0);

  const slow = push("topic", "slow");
  await vi.waitFor(() => call(`${REPO}/pulls`, { title: "topic", head: "topic", base: "main" }), 20_000);
  const regressed = await job(300);
  expect(regressed.status, regressed.stderr).toBe(1);
  expect(await statusOf(slow), regressed.stderr).toBe("failure");
  const [alert] = await comments();
  expect(alert?.body).toMatch(/1 regressed/);
  expect(alert?.body).toContain(base.slice(0, 7));

  await call(`${REPO}/issues/1/comments`, { body: alert?.body });
  const fixed = push("topic", "fix");
  const passed = await job(100);
  expect(passed.status, passed.stderr).toBe(0);
  expect(await statusOf(fixed)).toBe("success");
  expect((await comments()).map(({ user, body }) => [user.login, /regressed/.test(body)])).toEqual([
    ["gitea-actions", false],
    ["acme", true],
  ]);

  git(dir, "fetch", "-q", remote(token), "pacegate-data");
  expect(git(dir, "ls-tree", "-r", "--name-only", "FETCH_HEAD").match(/\w{40}(?=-.*\.gz)/g)).toEqual([base]);
}, 180_000);
