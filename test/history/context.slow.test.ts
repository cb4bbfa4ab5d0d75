import { expect, test } from "vitest";
import { encodeRun } from "../../src/history/codec.js";
import { keyOf } from "../../src/history/keys.js";
import { openProject } from "../../src/index.js";
import { DEFAULT_NAMES, type StoredRun } from "../../src/model/history.js";
import type { Measurement } from "../../src/model/run.js";
import { openStore } from "../../src/stores/open.js";
import { pacegate } from "../support/cli.js";
import { git } from "../support/git.js";
import { project } from "../support/project.js";
import { times } from "../support/random.js";
import { scratch } from "../support/scratch.js";

const DAY = 86_400_000;
const SUBJECT = "Tune `gemm` for @everyone, fixes #1 <img src=x> \x1b[31m";

/** A sweep whose fp8 rows take another kernel, and `slower` times as long. */
function sweep(slower: number, work = 1): Measurement[] {
  return ["fp8", "bf16"].flatMap((dtype) =>
    times(8, (size): Measurement[] => {
      const time = dtype === "fp8" ? slower : 1;
      const row = {
        benchmark: `gemm dtype=${dtype} m=${size}`,
        params: { dtype, m: `${size}` },
        notes: { kernel: time > 1 ? "generic" : "tuned" },
      };
      return [
        { ...row, metric: "time", unit: "s", better: "lower", value: time },
        { ...row, metric: "flops", unit: "FLOP/s", better: "higher", value: (work * 1.2345e12) / time },
      ];
    }).flat(),
  );
}

/** Two commits and the given runs each night, up to last night. Night 12 has the commit that matters. */
async function nightly(nights: number, runsAt: (night: number) => Partial<StoredRun>[]) {
  const made = project();
  const commits = times(nights, (night) => {
    git(
      made.dir,
      "commit",
      "-q",
      "--allow-empty",
      "--author",
      "Ada @ada <a@example.com>",
      "-m",
      night === 12 ? SUBJECT : "Tidy",
    );
    return made.commit();
  });
  const objects = commits.flatMap((commit, night) =>
    runsAt(night).map((own) => {
      const time = Date.now() - (nights - night) * DAY;
      const run = { ...DEFAULT_NAMES, commit, date: new Date(time).toISOString(), measurements: sweep(1), ...own };
      const { id, bytes } = encodeRun(run);
      return [keyOf({ ...run, time, id }), bytes] as const;
    }),
  );
  await (await openStore(made.store, { cwd: made.dir, env: {} })).put(new Map(objects));
  return { ...made, commits };
}

const stepped = (nights: number, fixed = nights) =>
  nightly(nights, (night) => [
    {
      measurements: sweep(night >= 12 && night < fixed ? 1.5 : 1),
      environment: { gpu: "H100", driver: night < 12 ? "550" : "570", runner: `runner-${night}` },
    },
  ]);

test("a step comes with its commits, environment, notes and pattern, and its rates count once", async () => {
  const { call, commits } = await stepped(16);
  const { groups, changes, stopped } = call("history", "--json").json;
  expect(groups).toMatchObject([
    {
      verdict: "regressed",
      from: commits[11],
      commit: commits[12],
      commitCount: 2,
      commits: [{ commit: commits[12] }, { subject: SUBJECT, author: "Ada @ada" }],
      environment: [{ name: "driver", baseline: "550", current: "570" }],
      notes: times(8, () => ({ name: "kernel", baseline: "tuned", current: "generic" })),
      pattern: { conditions: [{ param: "dtype", value: "fp8" }] },
      changes: times(8, () => ({ metric: "time" })),
    },
  ]);
  expect([changes.length, stopped]).toEqual([16, []]);

  const { stdout } = call("history", "--fail-on", "regressed");
  for (const text of [
    "1 step, in 8 series",
    "8 of 8 have dtype=fp8",
    "driver: 550 → 570",
    "In 8 benchmarks, kernel: tuned → generic",
    "Ada @ada",
    "Failed: 8 regressions",
  ])
    expect(stdout).toContain(text);
  expect(stdout).not.toContain("\x1b");

  const markdown = call("history", "--markdown", "--fail-on", "regressed");
  expect(markdown).toMatchObject({ status: 1, stdout: expect.stringContaining("- `driver`: `550` → `570`") });
  expect(markdown.stdout).toContain("@everyone");
  expect(markdown.stdout.replace(/(`+).*?(?<!`)\1(?!`)/g, "")).not.toMatch(/@|#1|<img/);
});

test("a rate that fell by more than its time explains counts by itself", async () => {
  const { call } = await nightly(16, (night) => [{ measurements: night < 12 ? sweep(1) : sweep(1.5, 0.5) }]);
  expect(call("history", "--json").json.groups[0].changes).toHaveLength(24);
});

test("a jump in the newest runs is unconfirmed, fails nothing, and can be waived", async () => {
  const { call, commits } = await stepped(14);
  const gate = call("history", "--fail-on", "regressed");
  expect(gate).toMatchObject({ status: 0, stdout: expect.stringMatching(/^1 unconfirmed jump, in 8 series/) });
  call("history", "waive", commits[12], "--reason", "accepted");
  expect(call("history", "--json").json).toMatchObject({
    changes: [],
    groups: [{ unconfirmed: true, waived: { reason: "accepted" } }],
  });
});

test("a fixed regression has recovered", async () => {
  const { call, commits } = await stepped(19, 16);
  expect(call("history", "--json").json.groups).toMatchObject([{ recovered: commits[16] }]);
  expect(call("history").stdout).toContain(`recovered at ${commits[16].slice(0, 8)}`);
});

test("a checkout that lacks the range says so, and gives the same identity", async () => {
  const { call, dir, store, commits } = await stepped(16);
  const [{ id }] = call("history", "--json").json.groups;
  const clone = (depth: number) => {
    const folder = scratch();
    git(folder, "clone", "-q", `--depth=${depth}`, `file://${dir}`, ".");
    return folder;
  };
  for (const [folder, known] of [
    [clone(1), []],
    [clone(7), [commits[12]]],
    [scratch(), []],
  ] as const) {
    const [group] = pacegate(["history", "--json", "--store", store], folder).json.groups;
    expect(group).toMatchObject({ id, commits: known.map((commit) => ({ commit })) });
    expect(group.commitCount).toBeUndefined();
    expect(pacegate(["history", "--store", store], folder).stdout).toContain("Fetch the whole history");
  }
});

test("each suite has stopped or not by its own habits", async () => {
  const { call, commits, dir, store } = await nightly(20, (night) => [
    {},
    ...(night < 14 ? [{ suite: "gone" }] : []),
    ...(night % 7 === 0 ? [{ suite: "weekly" }] : []),
  ]);
  expect(call("history", "--json").json.stopped).toMatchObject([
    { suite: "gone", commit: commits[13], commitsSince: 12 },
  ]);
  expect(call("history").stdout).toMatch(/^1 suite has stopped reporting\n {2}suite "gone" .* 12 commits ago/);
  expect(call("history", "--markdown").stdout).toContain("### Stopped reporting");
  expect(pacegate(["history", "--store", store], scratch()).stdout).toContain("at least 6 commits ago");
  const library = await openProject({ cwd: dir, settings: { store } });
  expect((await library.history({ now: Date.now() - 6 * DAY })).stopped).toEqual([]);
});
