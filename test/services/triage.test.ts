import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { pacegateAsync } from "../support/cli-async.js";
import { git, repository } from "../support/git.js";
import { BENCH, fakeChat, SUITE } from "../support/nights.js";
import { scratch } from "../support/scratch.js";
import { writeFiles } from "../support/two-commits.js";
import { startGitea } from "./gitea.js";
import { PASSWORD, startPostgres } from "./postgres.js";

const REPO = "v1/repos/acme/app";
const DAY = 86_400_000;
const WORKFLOW =
  "on: { workflow_dispatch: {} }\njobs:\n  triage: { runs-on: test, steps: [{ run: pacegate triage }] }\n";
const MORE = `    profile: printf 'main;draw %s\\nmain;parse 5000\\n' $(cat ms)00 > {profile_dir}/cpu.folded
triage:
  rules:
    - { benchmark: render, labels: [graphics], assign: acme }
`;

test("16 nights on PostgreSQL and Gitea: a step gets an issue, a bisect finds its pull request, and the fix closes it", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const [store, chat, { url, token, call, runner }] = [await postgres.database(), await fakeChat(), await startGitea()];
  await call("v1/user/repos", { name: "app", private: true, default_branch: "main" });
  const nextJob = await runner("acme/app");
  const remote = `${url.replace("//", `//acme:${token}@`)}/acme/app.git`;
  const config = `store: ${store.spec}\n${SUITE}${MORE}`;
  const dir = repository({
    "pacegate.yml": config,
    "bench.sh": BENCH,
    ms: "100",
    ".gitea/workflows/triage.yml": WORKFLOW,
  });
  const local = { RUNS: join(scratch({ runs: "" }), "runs") };

  function commit(message: string, files: Record<string, string> = {}): void {
    writeFiles(dir, files);
    git(dir, "add", "-A");
    git(dir, "commit", "-q", "--allow-empty", "-m", message);
  }
  const push = (branch: string) => git(dir, "push", "-q", remote, `HEAD:refs/heads/${branch}`);

  async function mergeSlowPull() {
    push("main");
    commit("Draw in software, thanks @acme", { ms: "130" });
    push("slow");
    const { number } = await vi.waitFor(
      () => call(`${REPO}/pulls`, { title: "Draw in software", head: "slow", base: "main" }),
      20_000,
    );
    await vi.waitFor(() => call(`${REPO}/pulls/${number}/merge`, { Do: "squash" }), { timeout: 30_000, interval: 500 });
    git(dir, "fetch", "-q", remote, "main");
    git(dir, "reset", "-q", "--hard", "FETCH_HEAD");
    return { number, commit: git(dir, "rev-parse", "HEAD") };
  }

  // Triage gets a job's own token, whose author is no account.
  commit("Start");
  push("main");
  await vi.waitFor(() => call(`${REPO}/actions/workflows/triage.yml/dispatches`, { ref: "main" }), 20_000);
  const job = await nextJob();
  const env = {
    ...local,
    ...store.env,
    CI: "true",
    GITHUB_API_URL: job.api_url,
    GITHUB_SERVER_URL: job.server_url,
    GITHUB_REPOSITORY: job.repository,
    GITHUB_TOKEN: job.token,
    PACEGATE_WEBHOOK: chat.address,
  };
  async function pacegate(args: string[], given: Record<string, string> = env): Promise<string> {
    const { status, stdout, stderr } = await pacegateAsync(args, dir, given);
    expect(status, stderr).toBe(0);
    expect(stdout + stderr).not.toContain(PASSWORD);
    return stdout;
  }
  const own = () => call(`${REPO}/issues?state=all&type=issues&labels=pacegate`);

  const seen: string[] = [];
  let slow = { number: 0, commit: "" };
  for (let night = 1; night <= 16; night++) {
    commit(`Morning ${night}`);
    if (night === 10) slow = await mergeSlowPull();
    if (night === 14) commit("Draw in hardware again", { ms: "100" });
    commit(`Evening ${night}`);
    const results = join(scratch({ "run.json": await pacegate(["run", "--json"], local) }), "run.json");
    await pacegate(["record", results, "--date", new Date(Date.now() - (16 - night) * DAY).toISOString()]);
    await pacegate(["triage", "--budget", "2m"]);
    seen.push((await own()).map(({ state }) => state).join());
    // These push the issue off the first page.
    for (let at = 0; night === 12 && at < 55; at++) await call(`${REPO}/issues`, { title: `Other ${at}` });
  }
  expect(seen).toEqual([...Array(11).fill(""), ...Array(4).fill("open"), "closed"]);
  expect(await pacegate(["triage", "--budget", "2m"])).toBe("0 issues are open.\n");

  const [issue] = await own();
  expect(issue).toMatchObject({
    title: "Performance regression in bench: render",
    user: { login: "gitea-actions" },
    assignees: [{ login: "acme" }],
  });
  expect(issue.labels.map(({ name }) => name).sort()).toEqual(["graphics", "pacegate"]);
  expect(issue.body).toMatch(
    new RegExp(`Closed.*first slow commit:\\S* \\S*${slow.commit}.*\`draw\`.*came with #${slow.number}\\.`, "s"),
  );
  expect(chat.texts).toEqual([
    expect.stringContaining(`<${issue.html_url}|Issue ${issue.number}>`),
    expect.stringContaining(`${slow.commit.slice(0, 8)}. It came with <${url}/acme/app/pulls/${slow.number}|`),
    expect.stringContaining("Closed."),
  ]);
  expect(issue.body).toContain(`(${url}/acme/app/commit/${slow.commit})`);
}, 400_000);
