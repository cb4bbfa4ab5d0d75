import { describe, expect, test } from "vitest";
import { BOT, TOKENS } from "../support/fake-github.js";
import { SUITES, speed, story } from "../support/story.js";

const SLOW = { "speed.csv": speed(300) };
const FAST = { "speed.csv": speed(100) };

/** A project whose main has been recorded at 100 ms. */
async function recorded(...given: Parameters<typeof story>) {
  const s = await story(...given);
  const base = s.on.push();
  const first = await s.play(base);
  expect(first.status, first.stderr).toBe(0);
  return { ...s, base: base.sha };
}

describe("the default branch", () => {
  test("its first run warns and is recorded, and so is a run that fails", async () => {
    const s = await story();
    const first = await s.play(s.on.push());
    expect(first).toMatchObject({ status: 0, outputs: { outcome: "warn" } });
    expect(first.summary).toMatch(/no baseline/i);
    expect(s.recorded()).toHaveLength(1);

    s.commit(SLOW);
    expect(await s.play(s.on.push())).toMatchObject({ status: 1, outputs: { outcome: "fail", regressed: "1" } });
    expect(s.recorded()).toHaveLength(2);
    expect(s.hub.comments).toEqual([]);
  });

  test("a failed job or a mistyped suite is no pass, even with no baseline", async () => {
    const s = await story();
    const trigger = s.on.pullRequest(s.openPull(SLOW));
    expect((await s.ci(trigger, ["speed.csv", "--jobs", '{"measure":{"result":"failure"}}'])).status).toBe(1);
    expect(await s.ci(trigger, ["speed.csv", "--suite", "typo"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--suite"),
    });
  });

  test("nothing else records", async () => {
    const s = await story();
    const pull = s.openPull(SLOW);
    for (const trigger of [s.on.pullRequest(pull), s.on.mergeGroup(pull), s.on.push(pull.branch)]) {
      expect(await s.ci(trigger, ["speed.csv"])).toMatchObject({ status: 0, outputs: { outcome: "warn" } });
    }
    const target = await s.ci(s.on.pullRequestTarget(pull), ["speed.csv"], { ref: pull.head });
    expect(target).toMatchObject({ status: 2, stderr: expect.stringContaining("Use pull_request") });
    const other = await s.ci(s.on.push(), ["speed.csv"], { ref: pull.head });
    expect(other).toMatchObject({ status: 2, stderr: expect.stringContaining("own commit") });
    expect((await s.ci(s.on.push(), ["speed.csv", "--no-record"])).status).toBe(0);
    expect(s.recorded()).toEqual([]);
  });

  test("a folder store inside the checkout is refused", async () => {
    const s = await story(`store: history\n${SUITES}`, { "history/.keep": "" });
    const pull = s.openPull();
    for (const trigger of [s.on.push(), s.on.pullRequest(pull)]) {
      const judged = await s.ci(trigger, ["speed.csv"]);
      expect(judged).toMatchObject({ status: 2, stderr: expect.stringContaining("inside the checkout") });
    }
    expect(s.hub.checkOf(pull.head)?.conclusion).toBe("failure");
  });

  test("a git branch holds the history between shallow checkouts", async () => {
    const s = await recorded(`store: git:pacegate-data\n${SUITES}`);
    const judged = await s.play(s.on.pullRequest(s.openPull(SLOW)));
    expect(judged).toMatchObject({ status: 1, outputs: { baseline: s.base } });
  });
});

describe("the comment", () => {
  test("shows a regression, and is edited after the fix", async () => {
    const s = await recorded();
    const pull = s.openPull(SLOW);
    const slow = await s.play(s.on.pullRequest(pull), { flags: ["--cc", "@perf"] });
    expect(slow).toMatchObject({ status: 1, outputs: { outcome: "fail", regressed: "1", baseline: s.base } });
    expect(slow.stdout).toMatch(/^::error title=pacegate bench::render/m);
    for (const text of [s.hub.said(1)[0], slow.summary, s.hub.checkOf(pull.head)?.output.summary]) {
      for (const part of ["❌", "render", "+200", s.base.slice(0, 7)]) expect(text).toContain(part);
    }
    expect(s.hub.said(1)[0]).toMatch(/^### ❌.*@perf/s);
    expect(s.hub.checks).toMatchObject([{ head_sha: pull.head, status: "completed", conclusion: "failure" }]);

    s.commit(FAST, pull.branch);
    expect(await s.play(s.on.pullRequest(pull))).toMatchObject({ status: 0, outputs: { outcome: "pass" } });
    expect(s.hub.said(1)).toEqual([expect.stringMatching(/^### ✅/)]);
    expect(s.hub.checkOf(pull.head)?.conclusion).toBe("success");
    expect(s.recorded()).toHaveLength(1);
  });

  test("in `moved` mode, appears only when something moved, and is withdrawn", async () => {
    const s = await recorded(`${SUITES}ci: { comment: moved }\n`);
    const pull = s.openPull();
    const pushing = async (files: Record<string, string>) => {
      s.commit(files, pull.branch);
      await s.ci(s.on.pullRequest(pull), ["speed.csv"]);
      return s.hub.said(1);
    };
    expect(await pushing(FAST)).toEqual([]);
    expect(await pushing(SLOW)).toEqual([expect.stringContaining("❌")]);
    expect(await pushing(FAST)).toEqual([expect.stringContaining("no longer holds")]);
  });

  test("is not replaced by a late run of an older commit", async () => {
    const s = await recorded();
    const pull = s.openPull(SLOW);
    const [older, late] = [pull.head, s.on.pullRequest(pull)];
    s.commit(FAST, pull.branch);
    await s.play(s.on.pullRequest(pull));
    expect((await s.play(late)).status).toBe(1);
    expect(s.hub.said(1)).toEqual([expect.stringMatching(/^### ✅/)]);
    expect([older, pull.head].map((head) => s.hub.checkOf(head)?.conclusion)).toEqual(["failure", "success"]);
  });

  test("is found behind 150 others, and someone's copy of it is left alone", async () => {
    const s = await recorded();
    const pull = s.openPull(SLOW);
    for (let index = 0; index < 150; index++) s.hub.addComment(1, "guest", `remark ${index}`);
    await s.ci(s.on.pullRequest(pull), ["speed.csv"]);
    const [original = ""] = s.hub.said(1);
    const copy = s.hub.addComment(1, "guest", original);
    s.commit(FAST, pull.branch);
    await s.ci(s.on.pullRequest(pull), ["speed.csv"]);
    expect(s.hub.said(1)).toEqual([expect.stringMatching(/^### ✅/)]);
    expect(copy.body).toBe(original);
  });

  test("loses whole rows when the report is huge", async () => {
    const all = (ms: number) =>
      speed(Object.fromEntries(Array.from({ length: 3000 }, (_, at) => [`${"描画".repeat(30)}-${at}`, ms + at / 100])));
    const s = await recorded(SUITES, { "speed.csv": all(100) });
    const pull = s.openPull({ "speed.csv": all(300) });
    const judged = await s.play(s.on.pullRequest(pull));
    expect(judged).toMatchObject({ status: 1, outputs: { regressed: "3000" } });
    const [comment = ""] = s.hub.said(1);
    expect(comment).toMatch(/^### ❌.*3,000.*more/s);
    expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(65_536);
    expect(comment.match(/^\|.*/gm)?.filter((row) => !row.endsWith("|"))).toEqual([]);
    expect(Buffer.byteLength(judged.summary)).toBeLessThanOrEqual(2 ** 20);
    expect(s.hub.checkOf(pull.head)?.conclusion).toBe("failure");
  });

  test("is posted once through a 502 and a rate limit", async () => {
    const s = await recorded();
    s.hub.fail({ on: /POST/, status: 429 });
    s.hub.fail({ on: /POST .*comments/, status: 502, late: true });
    s.hub.fail({ on: /POST .*check-runs/, status: 502, late: true });
    expect((await s.play(s.on.pullRequest(s.openPull()))).status).toBe(0);
    expect(s.hub.comments).toMatchObject([{ user: BOT }]);
    expect(s.hub.checks).toMatchObject([{ conclusion: "success" }]);
  });

  test("gives way to the summary with a read-only token, and the verdict stands", async () => {
    const s = await recorded();
    const judged = await s.play(s.on.pullRequest(s.openPull(SLOW)), { token: TOKENS.readOnly });
    expect(judged).toMatchObject({ status: 1, stderr: expect.stringContaining("the token may not") });
    expect(judged.summary).toContain("render");
    expect([...s.hub.comments, ...s.hub.checks]).toEqual([]);
  });
});

describe("the verdict", () => {
  test("what a lost shard did not measure has failed", async () => {
    const suite = "{ command: cat speed.csv, results: stdout, matrix: { size: [1, 2] }, shards: 2 }";
    const s = await recorded(`suites:\n  bench: ${suite}\n`);
    const pull = s.openPull();
    const judged = await s.play(s.on.pullRequest(pull), { runner: ({ shard }) => (shard === "2/2" ? "lost" : {}) });
    expect(judged.jobs.map(({ shard }) => shard)).toEqual(["1/2", "2/2"]);
    expect(judged).toMatchObject({ status: 1, again: [] });
    expect(s.hub.said(1)[0]).toMatch(/Failed \(1\).*a job failed.*`2`/s);
    expect(s.hub.checkOf(pull.head)?.conclusion).toBe("failure");
  });

  test("a benchmark that crashes fails, with the end of its log", async () => {
    const s = await recorded("suites:\n  bench: { command: sh bench.sh, results: stdout }\n", {
      "bench.sh": "cat speed.csv",
    });
    const pull = s.openPull({ "bench.sh": "echo out of memory >&2; exit 3" });
    expect((await s.play(s.on.pullRequest(pull), { secondRun: true })).status).toBe(1);
    expect(s.hub.said(1)[0]).toContain("out of memory");
  });

  /** Twelve quiet runs of main, against which one run at 112 ms is only suspect. */
  async function steady() {
    const s = await story();
    for (let index = 0; index < 12; index++) {
      s.commit({ "speed.csv": speed(100 + ((index * 7) % 5)) });
      await s.ci(s.on.push(), ["speed.csv"]);
    }
    return s;
  }

  test("a second run clears noise and confirms a slowdown", async () => {
    const s = await steady();
    const [noisy, slow] = [s.openPull(), s.openPull({ "speed.csv": speed(112) })];
    const cleared = await s.play(s.on.pullRequest(noisy), {
      secondRun: true,
      runner({ role }) {
        if (role === "first") return { "speed.csv": speed(112) };
        expect(s.hub.checkOf(noisy.head)?.status).toBe("in_progress");
        expect(s.hub.said(1)[0]).toContain("Measuring again");
        return {};
      },
    });
    expect(cleared).toMatchObject({ status: 0, again: [{ role: "again" }] });
    expect(s.hub.checkOf(noisy.head)?.conclusion).toMatch(/success|neutral/);
    expect(s.hub.said(1)).toEqual([expect.not.stringContaining("Measuring again")]);

    const confirmed = await s.play(s.on.pullRequest(slow), { secondRun: true });
    expect(confirmed).toMatchObject({ status: 1, again: [{ role: "again" }] });
    expect(s.hub.checkOf(slow.head)?.conclusion).toBe("failure");
  });

  test("retrying until green does not work, but a new commit starts afresh", async () => {
    const s = await recorded();
    const pull = s.openPull(SLOW);
    const trigger = s.on.pullRequest(pull);
    const attempt = (ms: number) => {
      s.hub.artifacts.length = 0;
      trigger.run.run_attempt++;
      return s.play(trigger, { runner: () => ({ "speed.csv": speed(ms) }) });
    };
    for (const ms of [300, 301]) expect((await attempt(ms)).status).toBe(1);
    expect((await attempt(100)).status).toBe(1);
    expect(s.hub.said(1)[0]).toContain("2 earlier runs");
    expect(s.hub.checkOf(pull.head)?.conclusion).toBe("failure");
    s.commit(FAST, pull.branch);
    expect((await s.play(s.on.pullRequest(pull))).status).toBe(0);
  });

  test("red and then green on a retry has no verdict, until a third run decides", async () => {
    const s = await recorded();
    const pull = s.openPull();
    const trigger = s.on.pullRequest(pull);
    const statuses = [];
    for (const ms of [300, 100, 101]) {
      s.hub.artifacts.length = 0;
      trigger.run.run_attempt++;
      statuses.push((await s.play(trigger, { runner: () => ({ "speed.csv": speed(ms) }) })).status);
    }
    expect(statuses).toEqual([1, 2, 0]);
  });

  test("what main slowed since the nightly run is not held against a pull request", async () => {
    const s = await story(
      "suites:\n  bench: { command: cat speed.csv, results: stdout, nightly: true, paired: never }\n",
    );
    await s.play(s.on.schedule());
    const base = s.commit(SLOW);
    expect((await s.play(s.on.push())).jobs).toEqual([]);
    const [innocent, guilty] = [s.openPull(), s.openPull({ "speed.csv": speed(900) })];
    const spared = await s.play(s.on.pullRequest(innocent), { secondRun: true });
    expect(spared.again).toContainEqual(expect.objectContaining({ role: "base", ref: base }));
    expect(spared.status, spared.stdout).toBe(0);
    expect(s.hub.said(1)[0]).toContain("main's slowdown");
    expect((await s.play(s.on.pullRequest(guilty), { secondRun: true })).status).toBe(1);
    expect(s.recorded()).toHaveLength(1);
  });
});

describe("the required check", () => {
  test("a label adds its suite, and only that one runs", async () => {
    const gpu = "  gpu: { command: cat gpu.csv, results: stdout, when: 'label:gpu', machine: h100 }\n";
    const s = await recorded(`${SUITES}${gpu}ci: { runners: { h100: [self-hosted, h100] } }\n`, {
      "gpu.csv": speed(9),
    });
    const pull = s.openPull({ "gpu.csv": speed(30) });
    const labelled = (name: string) => {
      pull.labels.push(name);
      return s.play(s.on.pullRequest(pull, { action: "labeled", label: { name } }));
    };
    expect(await s.play(s.on.pullRequest(pull))).toMatchObject({ status: 0, jobs: [{ suite: "bench" }] });
    expect((await labelled("docs")).jobs).toEqual([]);
    expect(s.hub.checkOf(pull.head)?.conclusion).toBe("success");
    expect(await labelled("gpu")).toMatchObject({
      status: 1,
      jobs: [{ suite: "gpu", runner: ["self-hosted", "h100"] }],
    });
    expect(s.hub.checkOf(pull.head)?.conclusion).toBe("failure");
    expect(s.hub.checkOf(pull.head)?.output.summary).toMatch(/bench.*pass.*\n.*gpu.*fail/);
    expect(s.hub.said(1)).toEqual([expect.stringMatching(/^### ❌ Fail: 1 of 2 suites.*bench.*pass/s)]);
  });

  test("waits for every expected suite", async () => {
    const s = await recorded(`${SUITES}  other: { command: cat speed.csv, results: stdout }\n`);
    const pull = s.openPull();
    const trigger = s.on.pullRequest(pull);
    await s.ci(trigger, ["speed.csv", "--suite", "bench"]);
    expect(s.hub.checks).toMatchObject([{ status: "in_progress", output: { title: "Waiting for other" } }]);
    await s.ci(trigger, ["speed.csv", "--suite", "other"]);
    expect(s.hub.checks).toMatchObject([{ status: "completed", conclusion: "success" }]);
  });

  test("keeps its own name when the config has a mistake", async () => {
    const s = await recorded();
    const changed = { "pacegate.yml": `${SUITES}ci: { check: Speed }\nfial: 10%\n` };
    expect((await s.ci(s.on.pullRequest(s.openPull()), ["speed.csv"], { changed })).status).toBe(2);
    expect(s.hub.checks).toMatchObject([{ name: "Speed", conclusion: "failure" }]);
  });

  test("--skip concludes it for one commit, and says why", async () => {
    const s = await recorded();
    const pull = s.openPull();
    const skipped = await s.ci(s.on.pullRequest(pull), ["--skip", "only docs changed"]);
    expect(skipped).toMatchObject({ status: 0, outputs: { outcome: "skipped" } });
    expect(s.hub.checkOf(pull.head)).toMatchObject({
      conclusion: "skipped",
      output: { summary: expect.stringMatching(/maintainer.*only docs changed/) },
    });
    s.commit(SLOW, pull.branch);
    expect((await s.play(s.on.pullRequest(pull))).status).toBe(1);
  });

  test("the merge queue is checked on its own commit, and a skip follows into it", async () => {
    const s = await recorded();
    const pull = s.openPull(SLOW);
    const queued = s.on.mergeGroup(pull);
    expect(await s.play(queued)).toMatchObject({ status: 1, outputs: { baseline: s.base } });
    expect(s.hub.checkOf(queued.sha)?.conclusion).toBe("failure");
    expect(s.hub.comments).toEqual([]);

    s.commit({}, pull.branch);
    await s.ci(s.on.pullRequest(pull), ["--skip", "known"]);
    const again = s.on.mergeGroup(pull);
    expect(await s.play(again)).toMatchObject({ status: 0, jobs: [] });
    expect(s.hub.checkOf(again.sha)?.conclusion).toBe("skipped");
    expect(s.recorded()).toHaveLength(1);
  });
});

describe("what ML teams gate on", () => {
  async function commentOn(config: string, before: string, after: string) {
    const s = await recorded(`${config}${SUITES}`, { "speed.csv": before });
    const { status } = await s.play(s.on.pullRequest(s.openPull({ "speed.csv": after })));
    return { status, comments: JSON.stringify(s.hub.comments) };
  }

  test("a sweep that no longer meets its objective fails, though no point's throughput moved", async () => {
    const sweep = (ms: number) => `concurrency,throughput (tokens/s),p99_ttft_ms\n1,100,100\n8,800,${ms}\n`;
    const judged = await commentOn("slo: { ttft.p99: 500ms }\n", sweep(490), sweep(510));
    expect(judged).toMatchObject({ status: 1, comments: expect.stringContaining("throughput.slo") });
  });
});
