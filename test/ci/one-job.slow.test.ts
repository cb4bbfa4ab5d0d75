import { describe, expect, test } from "vitest";
import { hosted } from "../support/actions/hosted.js";
import { credentials, fakeS3 } from "../support/fake-s3.js";
import { gateFiles as filesAdded } from "../support/workflows.js";

const SUITE = "suites:\n  bench: { command: sh bench.sh, results: stdout, paired: always }\n";
const STORE = "store: artifacts:pacegate-history\n";
const BENCH = {
  "bench.sh": 'echo name,ms; echo "render,$(cat ms)"; echo "parse,$(cat parse)"',
  ms: "100",
  parse: "50",
};
const SLOW = { ms: "130" };

const gateFiles = (config: string, ...flags: string[]) => filesAdded({ "pacegate.yml": config }, ...flags);
const gated = (config = STORE + SUITE, ...flags: string[]) =>
  hosted({ files: { ...BENCH, ...gateFiles(config, ...flags) } });

function expectRuns(runs, conclusions: Record<string, string>): void {
  const found = Object.fromEntries(runs.map(({ name, conclusion }) => [name, conclusion]));
  expect(found, runs.map(({ log }) => log).join("")).toEqual(conclusions);
}

const histories = (hub) => hub.artifacts.filter(({ name }) => name.startsWith("pacegate-history"));
const trailerIn = (comment: string) => /Pacegate-Waive: .* up to [^:]+:/.exec(comment)?.[0];

describe("one job", () => {
  test("the pull request that adds the gate is itself raced, and +30% is red", async () => {
    const hub = await hosted({ files: BENCH });
    const pull = await hub.openPull({ files: { ...gateFiles(STORE + SUITE), ...SLOW } });
    expectRuns(pull.runs, { pacegate: "failure" });
    expect([pull.runs[0].jobs.length, pull.status("pacegate"), pull.check()]).toEqual([1, "failure", undefined]);
    const [comment, ...others] = pull.comments();
    expect([comment, others]).toEqual([
      expect.stringMatching(/^### ❌.*render.*\+30.*pacegate.mjs run bench --against/s),
      [],
    ]);
    expect(comment).not.toMatch(/merge it|--rerun|--fail/);
    expect(pull.runs[0].job("pacegate").summary).toContain("render");
    expect(histories(hub)).toEqual([]);

    expectRuns(await pull.push({ ms: "100" }), { pacegate: "success" });
    expect(pull.comments()).toEqual([expect.stringMatching(/^### ✅/)]);
  });

  test("main records, and harmless changes pass, from Dependabot too", async () => {
    const hub = await gated();
    expectRuns(await hub.pushToMain(), { pacegate: "success" });
    for (const actor of ["maintainer", "dependabot[bot]"]) {
      const pull = await hub.openPull({ files: { "README.md": actor }, actor });
      expectRuns(pull.runs, { pacegate: "success" });
      expect(pull.comments()).toEqual([expect.stringMatching(/^### ✅/)]);
    }
    expect(histories(hub)).toHaveLength(1);
  });

  test("the benchmarks find no token, in their environment or in the checkout", async () => {
    const hub = await gated();
    const spy = `env >>"$RUNNER_TEMP/seen"; git config --list >>"$RUNNER_TEMP/seen"
      grep -iE 'token|authorization' "$RUNNER_TEMP/seen" >&2 && exit 1\n${BENCH["bench.sh"]}`;
    expectRuns((await hub.openPull({ files: { "bench.sh": spy } })).runs, { pacegate: "success" });
  });

  test("a fork is gated with no secret, and --forks adds its comment", async () => {
    const files = { ...BENCH, ...gateFiles(`store: s3://benchmarks/runs\n${SUITE}`) };
    const env = { AWS_ENDPOINT_URL: (await fakeS3()).origin };
    const plain = await (await hosted({ files, env })).openPull({ files: SLOW, fork: true });
    expectRuns(plain.runs, { pacegate: "failure" });
    expect([plain.comments(), plain.runs[0].job("pacegate").summary]).toEqual([
      [],
      expect.stringMatching(/render.*\+30/),
    ]);

    const pull = await (await gated(undefined, "--forks")).openPull({ files: SLOW, fork: true });
    expect([pull.status("pacegate"), pull.check()]).toEqual(["failure", undefined]);
    expect(pull.comments()).toEqual([expect.stringMatching(/^### ❌.*render.*\+30/s)]);
  });

  test("a pasted trailer waives its slowdown and no other, through the queue and onto main", async () => {
    const hub = await gated();
    await hub.pushToMain();
    const [pull, next] = [
      await hub.openPull({ files: SLOW }),
      await hub.openPull({ files: { "README.md": "Words." } }),
    ];
    expectRuns(await pull.push({}, `Draw more\n\n${trailerIn(pull.comments()[0])} it draws shadows`), {
      pacegate: "success",
    });
    expect(pull.comments()).toEqual([expect.stringMatching(/^### ⚠️.*it draws shadows/s)]);
    expect(pull.comments()[0]).not.toContain("Fail");
    expectRuns(await pull.push({ ms: "300" }), { pacegate: "failure" });
    expectRuns(await pull.push({ ...SLOW, parse: "65" }), { pacegate: "failure" });
    expectRuns(await pull.push({ parse: "50" }), { pacegate: "success" });

    expectRuns(await pull.enqueue("squash"), { pacegate: "success" });
    expectRuns(await next.enqueue("squash"), { pacegate: "success" });
    expectRuns(await next.merge(), { pacegate: "success" });
    expectRuns((await hub.openPull({ files: { ms: "169" } })).runs, { pacegate: "failure" });
  });

  test("a trailer that a squash loses still tells main that the step was meant", async () => {
    const hub = await gated();
    await hub.pushToMain();
    const message = 'Draw more\n\nPacegate-Waive: "render" up to 40%: it draws shadows';
    const pull = await hub.openPull({ files: SLOW, message });
    const runs = await pull.merge("squash", "Draw more");
    expectRuns(runs, { pacegate: "success" });
    expect(runs[0].job("pacegate").summary).toContain("it draws shadows");
    expectRuns(await hub.pushToMain({ ms: "200" }), { pacegate: "failure" });
  });

  test("a trailer that main has gained by a squash does not waive a second slowdown", async () => {
    const hub = await gated();
    const message = 'Draw more\n\nPacegate-Waive: "render" up to 35%: it draws shadows';
    const pull = await hub.openPull({ files: { "README.md": "Words." }, message });
    await hub.pushToMain({ "README.md": "Words." }, message);
    expectRuns(await pull.push(SLOW), { pacegate: "failure" });
  });

  test("in a container, git's distrust of the checkout stops nothing", async () => {
    const files = gateFiles(STORE + SUITE);
    const path = ".github/workflows/pacegate.yml";
    files[path] = files[path].replace("    steps:", "    container: debian\n    steps:");
    const hub = await hosted({ files: { ...BENCH, ...files } });
    expectRuns(await hub.pushToMain(), { pacegate: "success" });
    expect((await hub.openPull({ files: SLOW })).comments()).toEqual([expect.stringMatching(/^### ❌.*render.*\+30/s)]);
  });

  test("on Enterprise Server nothing is uploaded, and a git store is written by a job of its own", async () => {
    const files = { ...BENCH, ...gateFiles(`store: git:pacegate-data\n${SUITE}`) };
    const hub = await hosted({ files, enterprise: true });
    const runs = await hub.pushToMain();
    expectRuns(runs, { pacegate: "success" });
    expect(hub.git("ls-tree", "-r", "pacegate-data")).toContain(".json.gz");
    expectRuns((await hub.openPull({ files: { "README.md": "Words." } })).runs, { pacegate: "success" });
    expect(hub.artifacts).toEqual([]);
  });

  test("an S3 store's keys reach the store, and not the benchmarks", async () => {
    const s3 = await fakeS3();
    const keys = (access) => ({
      [`PACEGATE_${access}_AWS_ACCESS_KEY_ID`]: credentials.accessKeyId,
      [`PACEGATE_${access}_AWS_SECRET_ACCESS_KEY`]: credentials.secretAccessKey,
    });
    const bench = `test -z "$AWS_SECRET_ACCESS_KEY" || exit 1\n${BENCH["bench.sh"]}`;
    const hub = await hosted({
      files: { ...BENCH, "bench.sh": bench, ...gateFiles(`store: s3://benchmarks/runs\n${SUITE}`) },
      secrets: keys("READ"),
      environments: { "pacegate-record": { secrets: keys("WRITE"), branches: ["main"] } },
      env: { AWS_ENDPOINT_URL: s3.origin },
    });
    expectRuns(await hub.pushToMain(), { pacegate: "success" });
    expectRuns((await hub.openPull({ files: { "README.md": "Words." } })).runs, { pacegate: "success" });
    expect(s3.objects.size).toBe(1);
  });

  test("a typo in the config, and a build that fails, are red", async () => {
    const hub = await gated(STORE + SUITE.replace("command:", "setup: sh build.sh, command:"));
    await hub.pushToMain({ "build.sh": "" });
    expectRuns((await hub.openPull({ files: { "pacegate.yml": "suits: {}" } })).runs, { pacegate: "failure" });
    const pull = await hub.openPull({
      files: { "build.sh": "echo 'a.c:3: error: no such thing' >&2; echo ' ^~~' >&2; exit 1" },
    });
    expectRuns(pull.runs, { pacegate: "failure" });
    expect(pull.comments()[0].match(/no such thing/g)).toHaveLength(1);
    expect(pull.comments()[0]).not.toMatch(/\\n|removed/);
    await pull.push({ "pacegate.yml": "suits: {}" });
    expect(pull.comments()).toEqual([expect.stringMatching(/^### ❌ No verdict.*suits/s)]);
  });

  test("a pull request that takes its suite out of the gate is shown to do so", async () => {
    const config = STORE + SUITE.replace("paired: always", "when: command");
    const pull = await (await gated()).openPull({ files: { ...SLOW, "pacegate.yml": config } });
    expect(pull.comments()).toEqual([expect.stringMatching(/^### ⚠️ Nothing was measured.*\n\+.*when: command/s)]);
  });

  test("a command's waiver or skip runs the job again, and lapses with the next push", async () => {
    const hub = await gated(undefined, "--commands");
    const pull = await hub.openPull({ files: SLOW });
    const runs = await pull.comment('/pacegate waive --comment "It draws more."');
    expectRuns(runs, { "pacegate command": "success", pacegate: "success" });
    expect([pull.status("pacegate"), pull.comments()[0]]).toEqual([
      "success",
      expect.stringMatching(/^### ⚠️.*It draws more/s),
    ]);
    expectRuns(await pull.push(), { pacegate: "failure" });
    expectRuns(await pull.comment("/pacegate run"), { "pacegate command": "success", pacegate: "failure" });
    expectRuns(await pull.comment('/pacegate skip --comment "Later."'), {
      "pacegate command": "success",
      pacegate: "success",
    });
  });
});

describe.each([["--forks"], ["--fleet"]])("a monorepo with %s", (flag) => {
  const config = `${STORE}suites:
  draw: { command: sh bench.sh, results: stdout, paired: always, paths: [ms, bench.sh, "libs/*"] }
  docs: { command: "echo name,ms; echo build,5", results: stdout, paired: always, paths: ["docs/**", "!**/*.png"] }
`;

  test.each([false, true])("measures only the suites that a change touches (fork: %s)", async (fork) => {
    const hub = await hosted({ files: { ...BENCH, "docs/a.md": "", "libs/a/b.c": "", ...gateFiles(config, flag) } });
    const idle = await hub.openPull({ files: { "README.md": "Words.", "docs/a.png": "" }, fork });
    expect([idle.status("pacegate"), idle.comments()], idle.runs.map(({ log }) => log).join("")).toEqual([
      "success",
      [],
    ]);
    expect(idle.runs[0].log).not.toContain("Racing");
    expect((await idle.push({ "libs/a/b.c": "changed" }))[0].log).toContain("Racing");
    await idle.push(SLOW);
    expect(idle.status("pacegate")).toBe("failure");
    expect(idle.comments()).toEqual([
      expect.stringMatching(/^### ❌ Fail: 1 of 2 suites.*docs.*none of its paths.*render/s),
    ]);
  });
});

describe("a fleet", () => {
  const config = STORE + SUITE.replace(", paired: always", "");

  test("races a job in doubt, and mirrors its check as a commit status", async () => {
    const hub = await gated(config, "--fleet");
    expectRuns(await hub.pushToMain(), { "pacegate record": "success" });
    const pull = await hub.openPull({ files: SLOW });
    expect([pull.runs[0].results.again, pull.check()?.conclusion, pull.status("pacegate")]).toEqual([
      "success",
      "failure",
      "failure",
    ]);
  });

  test("a typo in the config, or a cancelled run, concludes the check", async () => {
    const hub = await gated(config, "--fleet");
    const typo = await hub.openPull({ files: { "pacegate.yml": "suits: {}" } });
    expect(typo.check()).toMatchObject({
      conclusion: "failure",
      output: { summary: expect.stringContaining("suits") },
    });
    hub.cancelAt("measure");
    expect((await hub.openPull({ files: SLOW })).check()?.conclusion).toBe("cancelled");
  });

  test("a fork's cancelled run is concluded too", async () => {
    const hub = await gated(config, "--fleet");
    hub.cancelAt("measure");
    expect((await hub.openPull({ files: SLOW, fork: true })).check()?.conclusion).toBe("failure");
  });

  test("a command's run measures in a container", async () => {
    const files = gateFiles(STORE + SUITE, "--fleet", "--commands");
    const path = ".github/workflows/pacegate-command.yml";
    files[path] = files[path].replaceAll("    strategy:", "    container: debian\n    strategy:");
    const pull = await (await hosted({ files: { ...BENCH, ...files } })).openPull({ files: { "README.md": "Words." } });
    expectRuns(await pull.comment("/pacegate run --disable-reuse-test"), { "pacegate command": "success" });
    expect(pull.check()?.conclusion).toBe("success");
  });

  test("a label on a fork's pull request leaves its verdict alone", async () => {
    const pull = await (await gated(config, "--fleet")).openPull({ files: { "README.md": "Words." }, fork: true });
    const before = [pull.check()?.conclusion, pull.comments()];
    expectRuns(await pull.label("docs"), { pacegate: "success", "pacegate report": "success" });
    expect([pull.check()?.conclusion, pull.comments()]).toEqual(before);
    expect(before[0]).toBe("success");
  });
});
