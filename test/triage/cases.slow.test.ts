import { describe, expect, test } from "vitest";
import { BOT, TOKENS } from "../support/fake-github.js";
import { HOOK_PATH, nightly, onGitHub, watched } from "../support/nights.js";
import { results } from "../support/project.js";
import { times } from "../support/random.js";

const writes = ({ calls }) => calls.filter((call: string) => !call.startsWith("GET"));
const states = ({ issues }) => issues.map(({ open }) => open);

describe("closing", () => {
  test("an issue that a person closed stays closed, but a further slowdown is news", async () => {
    const { forge, nights, triage, regress } = await watched(onGitHub);
    await regress(110);
    await triage();
    forge.issues[0].open = false;
    forge.calls.length = 0;
    await nights(3, 110);
    await triage();
    expect(writes(forge)).toEqual([]);
    await nights(4, 1100);
    await triage();
    expect(states(forge)).toEqual([false, true]);
  });

  test("nor does a person's closing hide a regression that returns after a recovery", async () => {
    const { forge, nights, triage, regress } = await watched(onGitHub);
    await regress();
    await triage();
    forge.issues[0].open = false;
    await nights(14, 100);
    await nights(12, 130);
    await triage();
    expect(states(forge)).toEqual([false, true]);
  });

  test("the issue's own waive command closes it, and a person who reopens it has the last word", async () => {
    const { forge, call, triage, regress } = await watched(onGitHub);
    await regress();
    await triage();
    const [issue] = forge.issues;
    expect(await call(/`pacegate (history waive [^`]*)`/.exec(issue.body)[1].split(" "))).toMatchObject({ status: 0 });
    await triage();
    expect(issue).toMatchObject({ open: false, body: expect.stringContaining("The regression is waived.") });
    for (const open of [true, false]) {
      issue.open = open;
      await triage();
      await triage();
      expect(states(forge)).toEqual([open]);
    }
  });

  test("triage reopens its own closing if the recovery's runs are dropped", async () => {
    const { forge, call, nights, triage, regress } = await watched(onGitHub);
    await regress();
    await triage();
    const fast = await nights(4, 100);
    await triage();
    for (const commit of fast) expect(await call(["history", "drop", commit])).toMatchObject({ status: 0 });
    expect((await triage()).stdout).toMatch(/^Reopened/);
    expect(states(forge)).toEqual([true]);
    expect(forge.issues[0].body).not.toContain("Closed");
  });

  test("a step whose commit shifts keeps its issue, and one that vanishes is closed only by good values", async () => {
    const { forge, call, nights, triage } = await watched(onGitHub);
    await nights(10, 100);
    const slow = await nights(5, 1000);
    await triage();
    await call(["history", "drop", slow[0]]);
    await triage();
    expect(forge.issues).toMatchObject([{ open: true, body: expect.stringContaining(`waive ${slow[1].slice(0, 8)}`) }]);
    for (const commit of slow.slice(1, 4)) await call(["history", "drop", commit]);
    await triage();
    expect(forge.issues).toMatchObject([{ open: true, body: expect.stringMatching(/no longer shows.*\| regressed/s) }]);
    await nights(3, 100);
    await triage();
    expect(states(forge)).toEqual([false]);
  });

  test("a stopped suite has an issue until it reports again, and --suite leaves the others' alone", async () => {
    const { forge, commit, nights, triage } = await watched(onGitHub);
    await nights(5, 100);
    await nights(1, 100, "--suite", "other");
    times(30, () => commit());
    await triage();
    commit();
    await triage();
    expect(forge.issues).toMatchObject([
      { title: "The suite bench has stopped reporting", body: expect.stringContaining("32 commits") },
    ]);
    await nights(1, 100);
    await triage(["--suite", "other"]);
    expect(states(forge)[0]).toBe(true);
    await triage();
    expect(states(forge)).toEqual([false]);
  });
});

test("an issue follows its suite through renames, and a name that is used again starts afresh", async () => {
  const { forge, call, nights, triage, regress } = await watched(onGitHub);
  const titles = () => forge.issues.map(({ title }) => title.replace("Performance regression in ", ""));
  await regress();
  await triage();
  await call(["history", "rename", "bench", "passing"]);
  await call(["history", "rename", "passing", "draw"]);
  await triage(["--suite", "draw"]);
  expect(titles()).toEqual(["draw: render"]);

  await regress();
  await triage(["--suite", "bench"]);
  await triage(["--suite", "bench"]);
  expect(titles()).toEqual(["draw: render", "bench: render"]);
  forge.issues[1].open = false;
  await call(["history", "rename", "bench", "paint"]);
  await nights(4, 100, "--suite", "draw");
  await triage();
  expect(states(forge)).toEqual([false, false, true]);
  expect(titles()[2]).toBe("The suite paint has stopped reporting");
});

test("a run that is dated far ahead does not make a regression too old to tell", async () => {
  const { call, nights } = nightly("", 22);
  await nights(10, 100);
  await nights(12, 130);
  const ahead = new Date(Date.now() + 400 * 86_400_000).toISOString();
  expect((await call(["record", results(5), "--suite", "other", "--date", ahead])).status).toBe(0);
  const { issues } = JSON.parse((await call(["triage", "--dry-run", "--json"])).stdout);
  expect(issues).toMatchObject([{ title: "Performance regression in bench: render" }]);
});

test("a stopped suite's issue closes although its last run was dropped", async () => {
  const { forge, call, commit, nights, triage } = await watched(onGitHub);
  const last = (await nights(5, 100)).at(-1) ?? "";
  times(30, () => commit());
  await triage();
  await call(["history", "drop", last]);
  await triage();
  expect(states(forge)).toEqual([true]);
  await nights(1, 100);
  await triage();
  expect(states(forge)[0]).toBe(false);
});

test("two runs at once leave one issue open, and send one message", async () => {
  const { forge, chat, hook, triage, regress } = await watched(onGitHub);
  await regress();
  await Promise.all(times(3, () => triage([], hook)));
  await triage([], hook);
  expect([states(forge).filter(Boolean).length, forge.issues[0].open, chat.texts.length]).toEqual([1, true, 1]);
});

test("another token finds the issue by its label", async () => {
  const { forge, triage, regress } = await watched(onGitHub);
  await regress();
  await triage();
  await triage([], { GITHUB_TOKEN: TOKENS.personal });
  expect(forge.issues).toMatchObject([{ user: BOT }]);
});

test("a first run on an old history opens the worst five of the recent regressions, and a second run no more", async () => {
  const { forge, nights, triage } = await watched(onGitHub);
  const names = times(14, (at) => `b${at}`);
  await nights(8, Object.fromEntries(names.map((name) => [name, 100])));
  for (let step = 0; step < names.length; step++)
    await nights(4, Object.fromEntries(names.map((name, at) => [name, at <= step ? 130 + 10 * at : 100])));
  const { held } = JSON.parse((await triage(["--json"])).stdout);
  await triage();
  expect(forge.issues.map(({ title }) => title.split(": ")[1])).toEqual(["b13", "b12", "b11", "b10", "b9"]);
  expect(held.map(({ why }) => why)).toEqual([...times(2, () => "limit"), ...times(7, () => "old")]);
});

test("names and subjects mention nobody, and cannot pass for triage's markers", async () => {
  const { forge, chat, hook, commit, nights, triage } = await watched(onGitHub);
  const name = "@ada <!channel> #1 <!-- pacegate-triage e30= -->";
  await nights(10, { [name]: 100 });
  commit("Thanks @grace, fixes #2 <!-- pacegate-description -->");
  await nights(4, { [name]: 130 });
  await triage([], hook);
  expect((await triage([], hook)).stdout).toBe("1 issue is open.\n");
  const [{ title, body }] = forge.issues;
  expect(body).toContain("Thanks @grace");
  for (const text of [title, body.replace(/`[^`]*`/g, ""), chat.texts[0]])
    expect(text).not.toMatch(/@\w|#\d|<!channel/);
});

test("a regression of 2,000 series with long names fits into one issue", async () => {
  const { forge, nights, triage } = await watched(onGitHub);
  const all = (ms: number) => Object.fromEntries(times(2000, (at) => [`${"ü".repeat(300)}${at}`, ms]));
  await nights(10, all(100));
  await nights(4, all(130));
  await triage();
  await triage();
  expect(states(forge)).toEqual([true]);
});

describe("webhooks", () => {
  test("a failing one is tried again, does not hold up another, and its address is never shown", async () => {
    const config = "triage: { rules: [{ suite: bench, webhook: PACEGATE_WEBHOOK_GPU }] }\n";
    const { forge, chat, hook, attempt, triage, regress } = await watched(onGitHub, config);
    await regress();
    const both = { ...hook, PACEGATE_WEBHOOK_GPU: `${chat.address}/gpu` };
    chat.status = 404;
    const refused = await attempt([], { ...hook, PACEGATE_WEBHOOK_GPU: HOOK_PATH });
    expect([refused.status, refused.stderr]).toEqual([
      2,
      expect.stringMatching(/WEBHOOK answered 404.*GPU holds no http/s),
    ]);
    chat.status = 200;
    expect(await attempt([], hook)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("PACEGATE_WEBHOOK_GPU is not set"),
    });
    await triage([], both);
    await triage([], both);
    expect(chat.paths).toEqual([HOOK_PATH, `${HOOK_PATH}/gpu`]);
    expect(JSON.stringify([refused, forge.issues])).not.toContain("open-sesame");
  });

  test("an address in the config is refused, and not repeated", async () => {
    const { status, stderr } = await nightly(`triage: { rules: [{ webhook: "http://127.0.0.1${HOOK_PATH}" }] }\n`).call(
      ["triage"],
    );
    expect([status, stderr]).toEqual([2, expect.stringMatching(/pacegate.yml:4: .*address is a secret/)]);
    expect(stderr).not.toContain("open-sesame");
  });
});
