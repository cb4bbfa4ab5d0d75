// The workflows that version 0.1.0's `init` wrote, executed with today's action.yml.
// config.yml beside them is its pacegate.yml, renamed because a workflow has that name.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hosted } from "../support/actions/hosted.js";
import type { WorkflowRun } from "../support/actions/run.js";
import { ROOT } from "../support/cli.js";
import { ownFile } from "../support/workflows.js";

const RELEASED = "test/promises/v1/workflows";
const SLOW = { ms: "130" };

const logOf = (runs: WorkflowRun[]) => runs.map(({ log }) => log).join("");

function expectRuns(runs: WorkflowRun[], conclusions: Record<string, string>): void {
  expect(Object.fromEntries(runs.map(({ name, conclusion }) => [name, conclusion])), logOf(runs)).toEqual(conclusions);
}

/** A private repository whose main has one recorded run, of 100 ms. */
async function recorded() {
  const names = readdirSync(join(ROOT, RELEASED)).filter((name) => name !== "config.yml");
  const hub = await hosted({
    files: {
      ...Object.fromEntries(names.map((name) => [`.github/workflows/${name}`, ownFile(`${RELEASED}/${name}`)])),
      "pacegate.yml": ownFile(`${RELEASED}/config.yml`).replace(/command: .*/, "command: sh bench.sh"),
      "bench.sh": 'echo name,ms; echo "render,$(cat ms)"',
      ms: "100",
    },
  });
  const runs = await hub.pushToMain();
  expectRuns(runs, { "pacegate record": "success" });
  expect(hub.artifacts.map(({ name }) => name)).toContainEqual(expect.stringMatching(/^pacegate-history/));
  return hub;
}

test("main records, and a harmless pull request passes against it", async () => {
  const hub = await recorded();
  const pull = await hub.openPull({ files: { "README.md": "Words." } });
  expectRuns(pull.runs, { pacegate: "success", "pacegate report": "skipped" });
  expect(pull.check()?.conclusion, logOf(pull.runs)).toBe("success");
});

test("a slow pull request fails with a comment, until a comment waives it", async () => {
  const hub = await recorded();
  const pull = await hub.openPull({ files: SLOW });
  expectRuns(pull.runs, { pacegate: "failure", "pacegate report": "skipped" });
  expect(pull.check()?.conclusion).toBe("failure");
  expect(pull.comments()).toEqual([expect.stringMatching(/regressed/i)]);
  expect(pull.comments()[0]).toContain("render");

  expectRuns(await pull.comment('/pacegate waive --comment "It draws more."'), { "pacegate command": "success" });
  expect(pull.check()?.conclusion, pull.comments().at(-1)).toBe("neutral");
});

test("a fork's pull request is reported by the report workflow", async () => {
  const hub = await recorded();
  const pull = await hub.openPull({ files: SLOW, fork: true });
  expect(pull.runs.map(({ name }) => name)).toEqual(["pacegate", "pacegate report"]);
  expect(pull.runs[0]?.conclusion, logOf(pull.runs)).toBe("failure");
  expect(pull.check()?.conclusion, logOf(pull.runs)).toBe("failure");
  expect(pull.comments()).toEqual([expect.stringMatching(/regressed/i)]);
});
