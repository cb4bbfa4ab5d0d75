import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { onGitHub, watched } from "../support/nights.js";
import { times } from "../support/random.js";

const PROFILE = `    profile: printf 'main;draw %s\\nmain;parse 5000\\n' $(cat ms)00 > {profile_dir}/cpu.folded\n`;

/** Between two nights lie `count` commits, of which the one at `planted` is slower. */
async function withStep(count: number, planted: number, config = "") {
  const story = await watched(onGitHub, config);
  await story.nights(10, 100);
  const commits = times(count, (at) => story.commit(`step ${at}`, at === planted ? { ms: "130" } : {}));
  await story.nights(4, 130);
  return { ...story, slow: commits[planted], measured: () => readFileSync(story.runs, "utf8").length };
}

test("a bisect names the commit, its causes and its pull request, once, and gives the benchmarks no secret", async () => {
  const { forge, chat, hook, slow, triage, measured } = await withStep(9, 3, PROFILE);
  const pull = forge.merge(slow);
  await triage(["--budget", "2m"], { ...hook, CI: "true" });
  expect(forge.issues[0].body).toMatch(
    new RegExp(`first slow commit:.*${slow.slice(0, 8)}.*step 3.*Why.*\`draw\`.*came with ${pull}`, "s"),
  );
  const before = measured();
  await triage(["--budget", "5m"], hook);
  expect([measured(), chat.texts]).toEqual([
    before,
    [expect.any(String), expect.stringMatching(new RegExp(`${slow.slice(0, 8)}.*${pull}`))],
  ]);
});

test("a bisect that runs out of budget goes on in the next run", async () => {
  const { forge, slow, triage } = await withStep(127, 40);
  const budget = ["--budget", "8s", "--json"];
  const first = JSON.parse((await triage(budget, { NAP: "0.15" })).stdout);
  expect(forge.issues[0].body).toContain("A bisect is under way");
  const second = await triage(["--budget", "2m"]);
  expect(second.stderr).toContain(
    `Racing ${first.bisects[0].bad.slice(0, 8)} against ${first.bisects[0].good.slice(0, 8)}`,
  );
  expect(second.stdout).toContain(`${slow.slice(0, 8)} is the first slow commit`);
});

test.each([
  ["the commits are not to blame", 9, ["--budget", "1m"], {}, "not measurably slower"],
  ["the budget is too small for a step", 1, ["--budget", "1s"], { NAP: "5" }, "too small for one step"],
])("if %s, the issue says so, and only a larger budget tries again", async (_name, planted, flags, env, said) => {
  const { forge, triage, measured } = await withStep(3, planted);
  await triage(flags, env);
  expect(forge.issues[0].body).toContain(said);
  const before = measured();
  await triage(flags, env);
  expect(measured()).toBe(before);
  await triage(["--budget", "2m"]);
  expect(measured()).toBeGreaterThan(before);
});

test("another machine's regression is not bisected here", async () => {
  const { nights, triage, runs } = await watched(onGitHub);
  await nights(10, 100, "--machine", "h100");
  await nights(4, 130, "--machine", "h100");
  expect((await triage(["--budget", "1m"])).stderr).toContain("this is another machine");
  expect(readFileSync(runs, "utf8")).toBe("");
});
