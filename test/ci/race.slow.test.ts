import { expect, test } from "vitest";
import { speed, story } from "../support/story.js";

const suites = (more = "") => `suites:\n  bench: { command: cat speed.csv, results: stdout${more} }\n`;
const SLOWER = { "speed.csv": speed(130) };

test("with no history, a second job races the merge base, and a retry does not undo its verdict", async () => {
  const s = await story(suites());
  const base = s.on.push().sha;
  expect(await s.play(s.on.pullRequest(s.openPull()), { secondRun: true })).toMatchObject({
    status: 0,
    outputs: { outcome: "pass" },
  });
  const pull = s.openPull(SLOWER);
  const trigger = s.on.pullRequest(pull);
  expect(await s.play(trigger, { secondRun: true })).toMatchObject({ status: 1, again: [{ race: base }] });
  expect(s.hub.said(2)[0]).toContain("raced");

  s.hub.artifacts.length = 0;
  trigger.run.run_attempt++;
  await s.play(trigger, { secondRun: true, runner: () => ({ "speed.csv": speed(100) }) });
  expect(s.hub.checkOf(pull.head)?.conclusion).toBe("failure");
});

test.each([
  ["always", { jobs: [{ race: true }], again: [] }],
  ["doubt", { again: [{ role: "again" }] }],
])("with `paired: %s`, a fork's pull request is raced too", async (paired, jobs) => {
  const s = await story(suites(`, paired: ${paired}`));
  const pull = s.openPull(SLOWER, { fork: true });
  const trigger = s.on.pullRequest(pull);
  expect(await s.play(trigger, { secondRun: true })).toMatchObject({ status: 1, ...jobs });
  await s.ci(s.on.workflowRun(trigger));
  expect(s.hub.checkOf(pull.head)?.conclusion).toBe("failure");
});

test("what main slowed since its last record is not held against a pull request", async () => {
  const s = await story(suites(", nightly: true"));
  await s.play(s.on.schedule());
  s.commit({ "speed.csv": speed(300) });
  const [innocent, guilty] = [s.openPull(), s.openPull({ "speed.csv": speed(400) })];
  expect((await s.play(s.on.pullRequest(innocent), { secondRun: true })).status).toBe(0);
  expect((await s.play(s.on.pullRequest(guilty), { secondRun: true })).status).toBe(1);
});

test("a race that does not report is no pass", async () => {
  const s = await story(suites());
  const runner = ({ race }) => (race ? "lost" : undefined);
  const judged = await s.play(s.on.pullRequest(s.openPull(SLOWER)), { secondRun: true, runner });
  expect([judged.status, judged.summary]).toEqual([1, expect.stringContaining("a job failed")]);
});

test("on the default branch, a step is raced against the last recorded commit", async () => {
  const s = await story(suites());
  const first = s.on.push();
  await s.play(first);
  s.commit({ "speed.csv": speed(300) });
  expect(await s.play(s.on.push(), { secondRun: true })).toMatchObject({ status: 1, again: [{ race: first.sha }] });
});
