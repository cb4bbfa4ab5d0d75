import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { CLI, ENV, pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { times } from "../support/random.js";
import { scratch } from "../support/scratch.js";

// It prints its figure, with 2% of noise that depends only on how often it has run.
const BENCH = `echo "$(cat built)" >> "$ORDER"
printf 'name,us\\nparse,%s\\nprint,700\\n' $(( $(cat built) * (990 + $(wc -l < "$ORDER") * 7 % 20) ))\n`;
const CONFIG = "suites:\n  s:\n    setup: grep -v broken cost > built\n    command: sh bench.sh\n";

/** A commit for each cost. "broken" does not build. */
function history(costs: (number | string)[]) {
  const [dir, order] = [repository({ "bench.sh": BENCH, "pacegate.yml": CONFIG }), join(scratch(), "order")];
  const commits = costs.map((cost, at) => {
    writeFileSync(join(dir, "cost"), `${cost}\n`);
    git(dir, "add", ".");
    git(dir, "commit", "-q", "--allow-empty", "-m", `change ${at}`);
    return git(dir, "rev-parse", "HEAD");
  });
  const env = { ORDER: order };
  return { dir, commits, order, env, call: (...args: string[]) => pacegate(args, dir, { env }) };
}

describe("bisect", () => {
  const thirty = (broken: number) => times(30, (at) => (at === broken ? "broken" : at < 19 ? 100 : 110));

  test("finds the planted slowdown among 30 commits, and steps around the broken one", () => {
    const { commits, call } = history(thirty(15));
    const { json } = call("bisect", commits[0], "HEAD", "--json");
    expect(json).toMatchObject({
      commit: commits[19],
      candidates: [commits[19]],
      parent: commits[18],
      evidence: { benchmark: "parse", verdict: "regressed" },
    });
    expect(json.probes).toContainEqual(expect.objectContaining({ commit: commits[15], state: "broken" }));
  });

  test("names a broken commit that may be the cause", () => {
    const { commits, call } = history(thirty(18));
    expect(call("bisect", commits[0], "HEAD").stdout).toMatch(
      new RegExp(`^${commits[19]} is the first slow.*${commits[18].slice(0, 8)} could not be measured`, "s"),
    );
  });

  test("refuses ends that do not differ, or are the wrong way round", () => {
    const { commits, call } = history([100, 100, 100]);
    expect(call("bisect", commits[0], "HEAD")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("not measurably slower"),
    });
    expect(call("bisect", "HEAD", commits[0]).stderr).toContain("not an ancestor");
  });

  test("leaves nothing that `clean` cannot remove when it is interrupted", async () => {
    const { dir, commits, order, env, call } = history([100, 110]);
    const child = spawn(
      process.execPath,
      [CLI, "bisect", commits[0], "HEAD", "--", "sh", "-c", 'touch "$ORDER"; sleep 60'],
      { cwd: dir, env: { ...ENV, ...env }, stdio: "ignore" },
    );
    await vi.waitFor(() => expect(existsSync(order)).toBe(true), 20_000);
    child.kill("SIGINT");
    expect((await once(child, "exit"))[0]).toBe(130);
    expect(call("clean").status).toBe(0);
    expect(git(dir, "worktree", "list").split("\n")).toHaveLength(1);
  });
});
