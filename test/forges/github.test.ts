import { expect, test } from "vitest";
import { Forbidden, TooLong } from "../../src/forges/forge.js";
import type { CheckContent } from "../../src/forges/github.js";
import { openGitHub } from "../../src/forges/github.js";
import { BOT, fakeGitHub, TOKENS } from "../support/fake-github.js";
import { git, repository } from "../support/git.js";

const PENDING: CheckContent = { status: "in_progress", title: "Waiting", summary: "table", text: "state" };

async function opened(token = TOKENS.actions) {
  const origin = repository({ "gold/a b#.json": "{}" });
  git(origin, "add", ".");
  git(origin, "commit", "-qm", "base");
  git(origin, "checkout", "-qb", "fix/a&b");
  git(origin, "commit", "-qm", "head", "--allow-empty");
  const [base, head] = [git(origin, "rev-parse", "main"), git(origin, "rev-parse", "HEAD")];
  const hub = await fakeGitHub(origin);
  hub.addPull({ head, branch: "fix/a&b", labels: ["gpu"] });
  const waits: number[] = [];
  const sleep = async (wait: number) => void waits.push(wait);
  return { hub, base, head, waits, github: openGitHub({ api: hub.api, repository: hub.repository, token, sleep }) };
}

test.each([
  [TOKENS.actions, BOT],
  [TOKENS.personal, "maintainer"],
])("with %s, only the comments of %s are its own, on any page", async (token, author) => {
  const { hub, github } = await opened(token);
  for (let index = 0; index < 150; index++) hub.addComment(1, "other[bot]", "hello");
  for (const user of [BOT, "maintainer"]) hub.addComment(1, user, user);
  const notes = await github.comments(1);
  expect(notes).toHaveLength(152);
  expect(notes.filter(({ mine }) => mine).map(({ body }) => body)).toEqual([author]);
});

test.each([true, false])("posts once after a 502 (the post took effect: %s)", async (late) => {
  const { hub, github, head } = await opened();
  await github.addComment(1, "same words");
  hub.fail({ on: /POST .*comments/, status: 502, late });
  hub.fail({ on: /POST .*check-runs/, status: 502, late });
  await github.addComment(1, "same words");
  await github.saveCheck(head, "pacegate", PENDING);
  expect(hub.said(1)).toEqual(["same words", "same words"]);
  expect(hub.checks).toHaveLength(1);
});

test("gives up on a post that keeps failing", async () => {
  const { hub, github } = await opened();
  hub.fail({ on: /POST/, status: 500, times: 99 });
  await expect(github.addComment(1, "hello")).rejects.toThrow("answered 500");
});

test.each([403, 429])("waits out a rate limit given as %i", async (status) => {
  const { hub, github, waits } = await opened();
  hub.fail({ on: /POST/, status, headers: { "retry-after": "7" } });
  await github.addComment(1, "hello");
  expect(hub.said(1)).toEqual(["hello"]);
  expect(waits[0]).toBeGreaterThanOrEqual(7000);
});

test("does not retry what the token may not do", async () => {
  const { hub, github } = await opened(TOKENS.readOnly);
  await expect(github.addComment(1, "hello")).rejects.toThrow(Forbidden);
  expect(hub.calls.filter((call) => call.startsWith("POST"))).toHaveLength(1);
});

test("tells a comment that is too long from other refusals", async () => {
  const { hub, github } = await opened();
  await expect(github.addComment(1, "x".repeat(70_000))).rejects.toThrow(TooLong);
  hub.fail({ on: /POST/, status: 422 });
  await expect(github.addComment(1, "x")).rejects.not.toBeInstanceOf(TooLong);
});

test("updates its own check run, and takes no other app's for it", async () => {
  const { hub, github, head } = await opened();
  await github.saveCheck(head, "pacegate", PENDING);
  hub.checks.push(...hub.checks.map((check) => ({ ...check, id: hub.nextId(), app: { slug: "other" } })));
  const id = (await github.findCheck(head, "pacegate"))?.id;
  const done = { status: "completed", conclusion: "failure", text: "done" } as const;
  await github.saveCheck(head, "pacegate", { ...PENDING, ...done }, id);
  expect(await github.findCheck(head, "pacegate")).toEqual({ id: hub.checks[0]?.id, completed: true, text: "done" });
});

test("reads pulls, commits, files and permissions", async () => {
  const { github, base, head } = await opened();
  const pull = await github.pull(1);
  expect(pull).toMatchObject({ open: true, merged: false, labels: ["gpu"], head: { commit: head, repositoryId: 1 } });
  expect(await github.pullsFrom("acme", "fix/a&b")).toEqual([pull]);
  expect(await github.pullsFrom("guest", "fix/a&b")).toEqual([]);
  expect(await github.pullsOf(head)).toEqual([pull]);
  expect(await github.commitsOf(1)).toMatchObject([{ commit: head, message: "head" }]);
  expect([await github.parentsOf(head), await github.parentsOf("f".repeat(40))]).toEqual([[base], undefined]);
  expect(await github.mergeBase("main", head)).toBe(base);
  expect(`${await github.file("gold/a b#.json", head, 100)}`).toBe("{}");
  expect(await github.file("absent.json", head, 100)).toBeUndefined();
  await expect(github.file("gold/a b#.json", head, 1)).rejects.toThrow("limit of 1 bytes");
  expect(await Promise.all(["owner", "maintainer", "guest"].map(github.canWrite))).toEqual([true, true, false]);
});

test("cancels runs and downloads artifacts", async () => {
  const { hub, github } = await opened();
  const [done, busy] = [hub.addRun(), hub.addRun({ status: "in_progress", conclusion: null })];
  expect((await github.unfinishedRuns()).map(({ id }) => id)).toEqual([busy.id]);
  for (const { id } of [done, busy]) await github.cancel(id);
  expect([done.conclusion, busy.conclusion]).toEqual(["success", "cancelled"]);
  const artifact = hub.addArtifact(done.id, "results", Buffer.from("bytes"));
  expect(await github.artifactsOf(done.id)).toEqual([{ id: artifact.id, name: "results", bytes: 5, expired: false }]);
  expect(`${await github.download(artifact.id, 100)}`).toBe("bytes");
  artifact.expired = true;
  expect(await github.download(artifact.id, 100)).toBeUndefined();
});
