import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { encodeRun } from "../../src/history/codec.js";
import { keyOf } from "../../src/history/keys.js";
import { DEFAULT_NAMES } from "../../src/model/history.js";
import { openStore } from "../../src/stores/open.js";
import { pacegate } from "../support/cli.js";
import { project } from "../support/project.js";
import { times } from "../support/random.js";
import { scratch } from "../support/scratch.js";

/** A commit a day up to today, with a run unless its figures are undefined. */
async function recorded(days: number, figuresAt: (at: number) => Record<string, number> | undefined) {
  const made = project();
  const commits = times(days, () => made.commit());
  const objects = commits.flatMap((commit, at) => {
    const time = Date.now() - (days - at) * 86_400_000;
    const measurements = Object.entries(figuresAt(at) ?? {}).map(
      ([benchmark, value]) => ({ benchmark, metric: "time", unit: "s", better: "lower", value }) as const,
    );
    const { id, bytes } = encodeRun({ ...DEFAULT_NAMES, commit, date: new Date(time).toISOString(), measurements });
    return measurements.length > 0 ? [[keyOf({ ...DEFAULT_NAMES, commit, time, id }), bytes] as const] : [];
  });
  await (await openStore(made.store, { cwd: made.dir, env: {} })).put(new Map(objects));
  const gate = (since = "14d") => made.call("history", "--fail-on", "regressed", "--since", since);
  return { ...made, commits, gate };
}

/** The change comes in commit 12, which has no run. */
const stepped = () =>
  recorded(20, (at) => (at === 12 ? undefined : at < 12 ? { parse: 1, render: 2 } : { parse: 1.2, render: 1 }));

test("steps are listed by commit, and fail the gate while they are recent", async () => {
  const { call, commits, gate } = await stepped();
  expect(call("history", "--json").json).toMatchObject({
    changes: [
      { benchmark: "parse", from: commits[11], commit: commits[13], change: expect.closeTo(0.2), verdict: "regressed" },
      { benchmark: "render", change: -0.5, verdict: "improved" },
    ],
    drift: [],
  });
  const { status, stdout } = gate();
  expect(stdout).toMatch(
    /^1 step, in 2 series\n {2}\w+\.\.\w+, .*\n +regressed +parse \(time\) +1 s → 1.2 s +\+20.0%\n +improved/,
  );
  expect([status, gate("3d").status, call("history").status]).toEqual([1, 0, 0]);
});

test("a waiver covers the step in whose range it lies, and can be copied and taken back", async () => {
  const { call, commits, gate, dir } = await stepped();
  for (const outside of [11, 14]) call("history", "waive", commits[outside], "--reason", "another change");
  call("history", "waive", commits[12], "--reason", "another benchmark", "--benchmark", "ren*");
  expect(gate().status).toBe(1);
  call("history", "waive", commits[12].slice(0, 8), "--reason", "checks bounds");
  expect(gate()).toMatchObject({ status: 0, stdout: expect.stringMatching(/parse.*waived.*checks bounds/) });
  const copy = scratch();
  expect(call("history", "copy", copy).stdout).toContain("4 waivers");
  expect(pacegate(["history", "--fail-on", "regressed", "--store", copy], dir).status).toBe(0);
  expect(call("history", "unwaive", commits[12]).stdout).toMatch(/^Removed 2 waivers/);
  expect([gate().status, call("history", "unwaive", commits[12]).status]).toEqual([1, 2]);
});

test("a damaged waiver is named, and waives nothing", async () => {
  const { call, commits, gate, store } = await stepped();
  call("history", "waive", commits[13], "--reason", "accepted");
  writeFileSync(join(store, "waivers", readdirSync(join(store, "waivers"))[0]), "{");
  expect(gate()).toMatchObject({ status: 1, stderr: expect.stringContaining("waives nothing") });
});

test("limits and rules count", async () => {
  const { config, gate } = await stepped();
  const rules = ["ignore: true", "gate: false", "minChange: 300 ms"].map(
    (rule) => `rules: [{benchmark: parse, ${rule}}]`,
  );
  for (const text of ["fail: 25%", "warn: 25%", ...rules]) {
    config(text);
    expect(gate().status, text).toBe(0);
  }
  config("fail: 15%");
  expect(gate().status).toBe(1);
});

test("drift fails the gate, unless it is waived near its end", async () => {
  const { call, commits, gate } = await recorded(40, (at) => ({ parse: 1.01 ** Math.max(0, at - 9) }));
  expect(call("history", "--json").json).toMatchObject({ changes: [], drift: [{ change: expect.closeTo(0.35, 1) }] });
  call("history", "waive", commits[15], "--reason", "early");
  expect(gate().status).toBe(1);
  call("history", "waive", commits[39], "--reason", "all of it");
  expect(gate().status).toBe(0);
});

test("a gate with no runs, and a waiver with no commit or reason, are errors", () => {
  const { call, commit } = project();
  commit();
  expect(call("history", "--fail-on", "regressed")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no runs"),
  });
  expect(call("history", "waive", "abcdef", "--reason", "why").stderr).toContain("does not name one commit");
  expect(call("history", "waive", "HEAD", "--reason", " ").stderr).toContain("needs a reason");
});
