import { describe, expect, test } from "vitest";
import { findCommands } from "../../src/bot/parse.js";
import type { Trigger } from "../support/github-events.js";
import { SUITES, speed, story } from "../support/story.js";

const TWO = `${SUITES}  other: { command: cat other.csv, results: stdout, machine: h100 }\n`;
const SLOW = { "speed.csv": speed(300) };

/** An open pull request. Main has a baseline if `recorded`. */
async function opened({ config = SUITES, changed = {}, fork = false, recorded = false } = {}) {
  const project = await story(config, { "other.csv": speed(50) });
  if (recorded) await project.play(project.on.push());
  const pull = project.openPull(changed, { fork });
  const comment = (body: string, user = "maintainer") => {
    const trigger = project.on.comment(pull, user, body);
    trigger.run.display_title = `pacegate command for #${pull.number}`;
    return trigger;
  };
  /** Only the first job of a workflow. */
  const plan = async (trigger: Trigger) => {
    const { status, stderr, outputs } = await project.ci(trigger, ["plan"]);
    expect(status, stderr).toBe(0);
    return { run: outputs.run, ...JSON.parse(outputs.plan ?? ""), jobs: JSON.parse(outputs.jobs ?? "") };
  };
  return {
    ...project,
    pull,
    comment,
    plan,
    say: (body: string, user?: string) => plan(comment(body, user)),
    push: (files = {}) => project.commit(files, pull.branch),
    measurePull: () => project.play(project.on.pullRequest(pull), { secondRun: true }),
    check: () => project.hub.checkOf(pull.head),
    said: () => project.hub.said(pull.number),
    reply: () => project.hub.said(pull.number).at(-1),
  };
}

describe("who is obeyed", { timeout: 120_000 }, () => {
  test("an outsider gets one short reply, and nothing else happens", async () => {
    const t = await opened();
    const running = t.on.pullRequest(t.pull).run;
    expect(await t.say("/pacegate run --nonsense", "guest")).toMatchObject({ run: "false" });
    expect(t.said()).toEqual([expect.stringMatching(/need write permission on this repository\.$/)]);
    expect([t.check(), running.status]).toEqual([undefined, "in_progress"]);
  });

  test("an edit, a bot, an issue and a path are no commands", async () => {
    const t = await opened();
    const [edited, onIssue] = [t.comment("/pacegate run"), t.comment("/pacegate run")];
    edited.payload.action = "edited";
    onIssue.payload.issue = { number: t.pull.number };
    for (const trigger of [
      edited,
      onIssue,
      t.comment("/benchmark", "some[bot]"),
      t.comment("workflows/benchmarks.yml"),
    ]) {
      expect(await t.plan(trigger)).toMatchObject({ run: "false" });
    }
    expect(t.hub.calls).toEqual([]);
  });

  test("on a fork, a command names the head commit", async () => {
    const t = await opened({ fork: true });
    for (const command of ["run", "skip --comment docs", "waive meant", "reuse-pipeline"]) {
      expect(await t.say(`/pacegate ${command}`)).toMatchObject({ run: "false" });
      expect(t.reply()).toContain(`--commit ${t.pull.head}`);
    }
    expect(t.check()).toBeUndefined();
    expect(await t.say(`/benchmark ${t.pull.head}`)).toMatchObject({ run: "true", jobs: [{ ref: t.pull.head }] });
  });

  test.each([true, false])("a push after the comment voids it (fork: %s)", async (fork) => {
    const t = await opened({ fork });
    const trigger = t.comment(`/pacegate run --commit ${t.pull.head}`);
    const unread = t.push(SLOW);
    expect(await t.plan(trigger)).toMatchObject({ run: "false" });
    expect(t.reply()).toContain(`The head commit is \`${unread}\``);
    expect(t.hub.checks).toEqual([]);
  });

  test("a closed pull request is not measured", async () => {
    const t = await opened();
    t.pull.state = "closed";
    expect(await t.say("/benchmark")).toMatchObject({ run: "false" });
    expect(t.reply()).toContain("is closed");
  });

  test("each command gets a reply, which is never a command itself", async () => {
    const t = await opened({ config: `ci: { prefix: /bot }\n${SUITES}` });
    const replies = {
      "/bot help": "`/bot waive REASON`",
      "/bot deploy": "`/bot waive REASON`",
      "/bot run --debug": "`--debug` is refused",
      "/bot kill\n/bot run": "one command in each comment",
      "/bot skip --comment <b>@team</b>\u2028/bot kill": "&lt;b&gt;@\u2060team",
    };
    for (const [body, text] of Object.entries(replies)) {
      expect(await t.say(body)).toMatchObject({ run: "false" });
      expect(t.reply()).toContain(text);
    }
    expect(t.said()).toHaveLength(5);
    expect(t.said().flatMap((body) => findCommands(body, "/bot"))).toEqual([]);
  });

  test("a command that GitHub will not carry out says so", async () => {
    const t = await opened();
    t.on.pullRequest(t.pull);
    t.hub.fail({ on: /cancel$/, status: 403, message: "Resource not accessible by integration" });
    expect(await t.ci(t.comment("/pacegate kill"), ["plan"])).toMatchObject({ status: 2 });
    expect(t.reply()).toContain("The command failed");
  });
});

describe("run and kill", { timeout: 120_000 }, () => {
  test("run measures the head, replies at its start and end, and records nothing", async () => {
    const t = await opened({ changed: SLOW, recorded: true });
    const history = t.recorded();
    expect(history).toHaveLength(1);
    expect(await t.play(t.comment("/benchmark"), { secondRun: true })).toMatchObject({
      status: 1,
      jobs: [{ ref: t.pull.head }],
    });
    expect(t.said()[0]).toContain("Started [run");
    expect(t.reply()).toContain("| `bench` | ❌ fail |");
    expect(t.check()?.conclusion).toBe("failure");
    expect(t.recorded()).toEqual(history);
  });

  test("a command's run cannot record, though its event carries the default branch", async () => {
    const t = await opened({ changed: SLOW });
    const ended = await t.ci(t.comment("/benchmark"), ["speed.csv", "--suite", "bench"], { ref: t.pull.head });
    expect(ended.outputs["store-name"] ?? "").toBe("");
    expect(t.recorded()).toEqual([]);
  });

  test("run cancels this pull request's earlier runs, and no others", async () => {
    const t = await opened();
    const earlier = [t.on.pullRequest(t.pull).run, t.comment("/benchmark").run];
    const others = [
      t.on.push().run,
      t.on.pullRequest(t.openPull()).run,
      Object.assign(t.on.pullRequest(t.pull).run, { path: ".github/workflows/tests.yml" }),
      Object.assign(t.comment("/benchmark").run, { display_title: `pacegate command for #${t.pull.number}0` }),
    ];
    const trigger = t.comment("/pacegate run --disable-fail-fast --detailed-log");
    others.push(trigger.run, t.comment("/benchmark").run);
    expect(await t.plan(trigger)).toMatchObject({ jobs: [{ failFast: false, verbose: true }] });
    expect(t.hub.runs.filter(({ conclusion }) => conclusion === "cancelled")).toEqual(earlier);
    expect(t.hub.runs.filter(({ status }) => status === "in_progress")).toEqual(others);
    expect(t.check()?.status).toBe("in_progress");
  });

  test("run reuses the suites that passed on this commit, unless told", async () => {
    const t = await opened({ config: TWO, changed: SLOW, recorded: true });
    await t.measurePull();
    expect(await t.say("/pacegate run --suite other")).toMatchObject({ run: "false" });
    expect(await t.say("/pacegate run")).toMatchObject({ suites: ["bench"], narrowed: false });
    expect(t.reply()).toContain("Reused `other`");
    expect(await t.say("/pacegate run --disable-reuse-test")).toMatchObject({ suites: ["bench", "other"] });
  });

  test("a narrowed run reports, and leaves the check alone", async () => {
    const t = await opened({ config: TWO, recorded: true });
    expect(await t.play(t.comment("/pacegate run --gpu-type H100"))).toMatchObject({ jobs: [{ suite: "other" }] });
    expect(t.reply()).toContain("| `other` | ✅ pass |");
    expect(await t.play(t.comment("/pacegate run --skip-test"))).toMatchObject({ status: 0 });
    expect(t.reply()).toContain("Only the setup commands ran");
    expect(t.check()).toBeUndefined();
    expect(await t.say('/pacegate run --stage-list "bench, other"')).toMatchObject({ narrowed: false });
    expect(t.check()?.status).toBe("in_progress");
  });

  test("a suite that runs on command joins the check", async () => {
    const config = `${SUITES}  other: { command: cat other.csv, results: stdout, when: command }\n`;
    const t = await opened({ config, changed: { "other.csv": speed(500) }, recorded: true });
    await t.measurePull();
    expect(t.check()?.conclusion).toBe("success");
    expect(await t.play(t.comment("/benchmark"), { secondRun: true })).toMatchObject({ jobs: [{ suite: "other" }] });
    expect(t.check()?.conclusion).toBe("failure");
  });

  test("kill cancels the run and concludes its check", async () => {
    const t = await opened();
    const trigger = t.on.pullRequest(t.pull);
    await t.plan(trigger);
    await t.say("/pacegate kill");
    expect([trigger.run.conclusion, t.check()?.conclusion]).toEqual(["cancelled", "cancelled"]);
    expect(t.reply()).toContain("Cancelled 1 earlier run");
  });
});

describe("without measuring", { timeout: 120_000 }, () => {
  test("a skip says who and why, follows the merge queue, and lapses with a new head", async () => {
    const t = await opened();
    await t.say('/pacegate skip --comment "docs only"');
    const skipped = { conclusion: "skipped", output: { summary: expect.stringContaining("`maintainer`: docs only") } };
    expect(t.check()).toMatchObject(skipped);
    const queued = t.on.mergeGroup(t.pull);
    expect(await t.plan(queued)).toMatchObject({ run: "false" });
    expect(t.hub.checkOf(queued.sha)).toMatchObject(skipped);
    t.push();
    expect(await t.plan(t.on.pullRequest(t.pull))).toMatchObject({ run: "true" });
    expect(t.check()?.status).not.toBe("completed");
  });

  test("run ends a skip", async () => {
    const t = await opened();
    await t.say("/pacegate skip --comment docs");
    await t.say("/pacegate run");
    expect(t.check()?.status).toBe("in_progress");
  });

  test("a waiver follows its commit through the merge queue, and no other", async () => {
    const t = await opened({ changed: SLOW, recorded: true });
    await t.measurePull();
    expect(t.check()?.conclusion).toBe("failure");
    await t.say("/pacegate waive it's checked now", "owner");
    const waived = { conclusion: "neutral", output: { summary: expect.stringContaining("`owner`: it's checked now") } };
    expect(t.check()).toMatchObject(waived);
    const queued = t.on.mergeGroup(t.pull);
    expect(await t.play(queued, { secondRun: true })).toMatchObject({ status: 0 });
    expect(t.hub.checkOf(queued.sha)).toMatchObject(waived);
    t.push();
    await t.measurePull();
    expect(t.check()?.conclusion).toBe("failure");
  });

  test("a waiver does not excuse a crash", async () => {
    const t = await opened({ recorded: true });
    await t.play(t.on.pullRequest(t.pull), { runner: () => "lost" });
    await t.say("/pacegate waive meant");
    expect(t.check()?.conclusion).toBe("failure");
    expect(t.reply()).toContain("still fails for `bench`");
  });

  test("reuse-pipeline carries the last measured verdict, and says that it was not measured", async () => {
    const t = await opened({ recorded: true });
    await t.say("/pacegate reuse-pipeline");
    expect(t.reply()).toContain("No earlier commit");
    await t.measurePull();
    const measured = t.pull.head.slice(0, 12);
    t.push();
    await t.say("/pacegate skip --comment docs");
    for (const _ of ["from the measured commit", "and not from its copy"]) {
      t.push();
      await t.say("/pacegate reuse-pipeline");
      expect(t.reply()).toContain(`Carried the verdict of \`${measured}\``);
    }
    expect(t.check()).toMatchObject({
      conclusion: "neutral",
      output: { title: expect.stringContaining("Not measured") },
    });
    expect(await t.say("/pacegate run")).toMatchObject({ suites: ["bench"] });
  });

  test("reuse-pipeline carries a failure too, and never replaces a commit's own verdict", async () => {
    const t = await opened({ recorded: true });
    await t.measurePull();
    t.push(SLOW);
    await t.measurePull();
    await t.say("/pacegate reuse-pipeline");
    expect(t.reply()).toContain("its own verdict applies");
    t.push();
    await t.say("/pacegate reuse-pipeline");
    expect(t.check()).toMatchObject({
      conclusion: "failure",
      output: { title: expect.stringContaining("Not measured") },
    });
  });
});
