import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { scratch } from "../support/scratch.js";
import { load, OTHER_MISTAKES, problemsOf, rule, WRONG_SHAPES } from "./support.js";

const SAMPLE = `# limits
warn: 5%
fail: 1.10x
failOn: regressed, removed
partial: True
key: [token, 2024]
unit: { latency: µs }
better:
  score: higher
  1.50: lower
env: { cuda: 12.10 }
rules:
  - benchmark: "*gemm"
    minChange: 5 µs

  - params: { token: 032, scale: 1.0, fused: True }
    fail: 1.25
    ceiling: 2e3
`;

const EXPECTED = {
  file: expect.stringMatching(/pacegate\.yml$/),
  policy: {
    warn: 0.05,
    fail: 0.1,
    failOn: ["regressed", "removed"],
    partial: true,
    rules: [
      { benchmark: "*gemm", minChange: "5 µs" },
      { params: { token: "032", scale: "1.0", fused: "True" }, fail: 0.25, ceiling: 2000 },
    ],
  },
  read: {
    key: ["token", "2024"],
    unit: ["latency=µs"],
    better: ["score=higher", "1.50=lower"],
    env: { cuda: "12.10" },
  },
  ruleLines: [13, 16],
};

describe("settings", () => {
  test("every key that takes text keeps a number as it was written", async () => {
    const config = await load(
      "suites: { a: { command: x, profile: [perf, 1.10], paths: 2.0 } }\nci: { check: 3.10, runners: { h: [24.10] } }",
    );
    expect(config.suites?.a).toMatchObject({ profile: ["perf", "1.10"], paths: ["2.0"] });
    expect(config.ci).toEqual({ check: "3.10", runners: { h: ["24.10"] } });
  });

  test("text keeps its spelling in a matrix of either form, and through a merge key", async () => {
    const config = await load(
      "suites:\n  a: { command: x, matrix: { v: [3.10] } }\n  b: { command: x, matrix: [{ v: 3.10 }], <<: { tags: 1.0 } }",
    );
    expect(config.suites).toMatchObject({
      a: { matrix: { v: ["3.10"] } },
      b: { matrix: [{ v: "3.10" }], tags: ["1.0"] },
    });
  });

  test.each(["matrix", "env", "params"])("a suite called %s takes numbers and booleans", async (name) => {
    const { suites } = await load(`suites: { ${name}: { command: x, repeat: 3, timeout: 1.50, nightly: True } }`);
    expect(suites?.[name]).toMatchObject({ repeat: 3, timeout: 1.5, nightly: true });
  });

  test.each<[string, string | Uint8Array]>([
    ["clean", SAMPLE],
    ["byte-order mark", `\uFEFF${SAMPLE}`],
    ["no-break spaces", SAMPLE.replaceAll(" ", "\u00a0")],
    ["Windows-1252", Buffer.from(SAMPLE, "latin1")],
    ["CRLF", SAMPLE.replaceAll("\n", "\r\n")],
    ["CR", SAMPLE.replaceAll("\n", "\r")],
    ["UTF-16 LE", Buffer.from(`\uFEFF${SAMPLE}`, "utf16le")],
    ["UTF-16 BE", Buffer.from(`\uFEFF${SAMPLE}`, "utf16le").swap16()],
  ])("gives the settings and no other keys: %s", async (_name, content) => {
    expect(await load(content)).toStrictEqual(EXPECTED);
  });

  test.each(["", "\n", "# later\n", "---\n"])("%j is an empty config", async (content) => {
    expect(await load(content)).toStrictEqual({ file: EXPECTED.file, policy: {}, read: {}, ruleLines: [] });
  });

  test.each([
    ["failOn: none", { failOn: [] }],
    ["failOn: [suspect, failed]", { failOn: ["suspect", "failed"] }],
    ["rules:\n  # - fail: 5%", { rules: [] }],
    [rule("floor: 2 GB", "ceiling: 1 s"), { rules: [{ floor: "2 GB", ceiling: "1 s" }] }],
    [
      "rules:\n  - &loose { fail: 2x }\n  - <<: *loose\n    metric: memory",
      { rules: [{ fail: 1 }, { fail: 1, metric: "memory" }] },
    ],
  ])("reads %j", async (content, policy) => {
    expect((await load(content)).policy).toStrictEqual(policy);
  });
});

describe("mistakes", () => {
  test.each([...WRONG_SHAPES, ...OTHER_MISTAKES])("%j", async (content, line, says) => {
    const problems = await problemsOf(content);
    expect(problems).toEqual([expect.stringContaining(says)]);
    expect(problems[0]).toMatch(new RegExp(`^pacegate\\.yml:${line}: `));
  });

  test("several are listed together, in the file's order", async () => {
    expect(await problemsOf(`fail-on: none\n${rule("better: hihger")}  - metric: time\nfail: 10\n`)).toEqual([
      'pacegate.yml:1: unknown key "fail-on". Did you mean "failOn"?',
      'pacegate.yml:3: "hihger" is not a choice for better. Did you mean "higher"?',
      expect.stringContaining("pacegate.yml:4: this rule sets nothing"),
      expect.stringContaining("pacegate.yml:5: the limit 10 is ambiguous"),
    ]);
  });

  test("a long list is cut, and says so", async () => {
    const problems = await problemsOf(`rules:\n${"  - metric: time\n".repeat(25)}`);
    expect(problems.slice(19)).toEqual([expect.stringContaining("pacegate.yml:21:"), "and 5 more problems"]);
  });
});

describe("finding the file", () => {
  function loadFrom(folder: string, files: Record<string, string>) {
    return loadConfig(join(scratch({ [`${folder}/results.csv`]: "", ...files }), folder));
  }

  test("takes the nearest, under either extension", async () => {
    const config = await loadFrom("a/b", { "pacegate.yml": "fail: 1%", "a/pacegate.yaml": "fail: 2%" });
    expect(config).toMatchObject({ file: join("..", "pacegate.yaml"), policy: { fail: 0.02 } });
  });

  test("looks in the repository's root", async () => {
    const config = await loadFrom("a", { ".git/HEAD": "", "pacegate.yml": "fail: 1%" });
    expect(config.policy).toEqual({ fail: 0.01 });
  });

  test.each(["repo/.git/HEAD", "repo/.git"])("does not look above %s", async (git) => {
    const config = await loadFrom("repo/a", { [git]: "", "pacegate.yml": "fail: 1%" });
    expect(config).toStrictEqual({ policy: {}, read: {}, ruleLines: [] });
  });

  test("refuses two in one folder", async () => {
    await expect(loadFrom(".", { "pacegate.yml": "", "pacegate.yaml": "" })).rejects.toThrow("a second config");
  });

  test("a given path must be a file", async () => {
    await expect(loadConfig(".", join(scratch(), "gone.yml"))).rejects.toThrow("gone.yml: no such config file");
    await expect(loadConfig(".", scratch())).rejects.toThrow("this is a folder");
  });
});
