import { describe, expect, test } from "vitest";
import { TOKENS } from "../support/fake-github.js";
import { onGitHub, onGitLab, watched } from "../support/nights.js";
import { times } from "../support/random.js";

const RULES = `triage:
  rules:
    - { benchmark: "rend*", labels: [graphics], assign: maintainer, cc: ["@acme/gpu"] }
    - { suite: other, labels: [elsewhere], webhook: PACEGATE_WEBHOOK_OTHER }
    - { machine: default, labels: slow }
`;
const writes = ({ calls }) => calls.filter((call: string) => !call.startsWith("GET"));
const states = ({ issues }) => issues.map(({ open }) => open);

describe.each([
  ["GitHub", onGitHub],
  ["GitLab", onGitLab],
])("on %s", (_name, on) => {
  test("a regression gets one issue, which names its pull request, and closes on recovery", async () => {
    const { forge, chat, hook, nights, triage } = await watched(on, RULES);
    await nights(10, 100);
    const [slow] = await nights(2, 130);
    const pull = forge.merge(slow);
    expect((await triage()).stdout).toMatch(/Waiting for more runs.*render.*0 issues are open/s);

    await nights(2, 130);
    forge.loseReply();
    await triage([], hook);
    expect((await triage([], hook)).stdout).toBe("1 issue is open.\n");
    expect(forge.issues).toMatchObject([
      {
        title: "Performance regression in bench: render",
        labels: ["pacegate", "graphics", "slow"],
        assignees: ["maintainer"],
      },
    ]);
    expect(forge.issues[0].body).toContain(`\`${slow.slice(0, 8)}\` came with ${pull}.`);
    expect(forge.issues[0].body).toContain("cc @acme/gpu");

    const [fixed] = await nights(4, 100);
    await triage([], hook);
    await triage([], hook);
    expect(forge.issues).toMatchObject([
      { open: false, body: expect.stringContaining(`old level at \`${fixed.slice(0, 8)}`) },
    ]);
    expect(chat.texts).toEqual([
      expect.stringMatching(/render \(time\): .* → .*\+29\.7%/),
      expect.stringContaining("Closed."),
    ]);

    await nights(4, 130);
    await triage();
    expect(states(forge).filter(Boolean)).toHaveLength(1);
    await nights(8, 100);
    await triage();
    expect(states(forge)).not.toContain(true);
  });

  test("it finds its issue behind many pages, and leaves people's copies, titles, text and labels alone", async () => {
    const { forge, nights, triage, regress } = await watched(on);
    await regress();
    await triage();
    const [own] = forge.issues;
    const copies = ["maintainer", own.user].map((user) =>
      forge.addIssue({ user, title: "copy", body: own.body, labels: ["pacegate"] }),
    );
    const copied = structuredClone(copies);
    times(230, (at) => forge.addIssue({ user: own.user, title: `other ${at}`, body: "" }));
    Object.assign(own, { title: "Mine now", labels: [], body: `Above\n${own.body}\nBelow`.replaceAll("\n", "\r\n") });
    await nights(4, 100);
    await triage();
    expect(own).toMatchObject({
      open: false,
      title: "Mine now",
      labels: [],
      body: expect.stringMatching(/^Above\n.*Closed.*\nBelow$/s),
    });
    expect([forge.issues.length, copies]).toEqual([233, copied]);
  });

  test("someone who cannot be assigned does not keep the issue from being opened", async () => {
    const { forge, triage, regress } = await watched(on, "triage: { rules: [{ assign: gone }] }\n");
    await regress();
    expect((await triage()).stderr).toContain("could not be assigned to gone");
    expect(forge.issues).toHaveLength(1);
  });
});

test("--dry-run prints all that it would send, and sends and runs nothing", async () => {
  const { forge, chat, hook, call, triage, regress } = await watched(onGitHub, RULES);
  await regress();
  const { stdout } = await triage(["--dry-run", "--budget", "1m"], hook);
  expect(stdout).toMatch(
    /^Would open an issue: Perf.*labels: pacegate, graphics, slow.*\| regressed \|.*Would send to PACEGATE_WEBHOOK:.*Would bisect/s,
  );
  expect([writes(forge), chat.texts, stdout.includes("open-sesame")]).toEqual([[], [], false]);
  expect(await call(["triage", "--dry-run"])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("no forge is set"),
  });
  await triage();
  expect((await triage(["--dry-run"])).stdout).toBe("1 issue would be open.\n");
});

test("no forge, no runs, or a token that may not write is an error", async () => {
  const { call, attempt, regress } = await watched(onGitHub);
  const refusal = (text: string) => ({ status: 2, stderr: expect.stringContaining(text) });
  expect(await call(["triage"])).toMatchObject(refusal("set GITHUB_API_URL"));
  expect(await attempt()).toMatchObject(refusal("has no runs"));
  await regress();
  expect(await attempt([], { GITHUB_TOKEN: TOKENS.readOnly })).toMatchObject(refusal("must be able to write issues"));
});
