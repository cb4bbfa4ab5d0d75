import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { chooseSuites } from "../../src/bot/choose.js";
import { helpText, RUN_OPTIONS } from "../../src/bot/options.js";
import { findCommands, parseCommand } from "../../src/bot/parse.js";
import type { Suite } from "../../src/model/suite.js";

describe("a comment", () => {
  test.each([
    ["/bot run", "run"],
    ["/bot", ""],
    ["Looks fine.\r\n/bot  kill \r\nThanks", "kill"],
    ["/benchmark", "run"],
    ["/benchmark --suite a", "run --suite a"],
    ["/benchmark run", "run"],
    ["> /bot kill\n\n/bot run", "run"],
    ["```\n/bot kill\n```\n/bot run", "run"],
    ["> quote\n```\n\n/bot kill\n```\n/bot run", "run"],
    ["<!-- note -->\n/bot run", "run"],
    ["Write `<!--` there\n/bot run", "run"],
    ["```a``` is code\n/bot run", "run"],
  ])("%j holds %j", (body, command) => {
    expect(findCommands(body, "/bot")).toEqual([command]);
  });

  test.each([
    "see .github/workflows/benchmarks.yml",
    "/benchmarks.yml",
    "/benchmark/run.py is slow",
    "/bottle run",
    "/pacegate run",
    "try /bot run",
    "    /bot run",
    "`/bot run`",
    "> /bot run",
    "> they said\n/bot run",
    "```sh\n/bot run\n```",
    "- ```\n/bot run",
    "````\n```\n/bot run\n````",
    "~~~\n```\n/bot run",
    "<!--\n/bot run\n-->",
    "<pre>\n/bot run\n</pre>",
    "<blockquote>\n\n/bot run\n\n</blockquote>",
  ])("%j holds no command", (body) => {
    expect(findCommands(body, "/bot")).toEqual([]);
  });

  test("may have /benchmark as its prefix", () => {
    const body = "/benchmark\n/benchmark kill\n/benchmark abcdef1\n/benchmark --tag a";
    expect(findCommands(body, "/benchmark")).toEqual(["run", "kill", "run abcdef1", "run --tag a"]);
  });
});

describe("a command", () => {
  test.each([
    ["", { verb: "help" }],
    ["run --help", { verb: "help" }],
    ["run ABCDEF12", { verb: "run", commit: "abcdef12" }],
    ["run --suite=a,b --commit=abcdef1", { commit: "abcdef1", options: { suites: ["a", "b"] } }],
    [
      'run --stage-list "a, b*" --gpu-type “A30, H100”',
      { options: { suites: ["a", "b*"], machines: ["A30", "H100"] } },
    ],
    ["run", { options: { reuse: true, failFast: true, buildOnly: false, verbose: false } }],
    [
      "run --disable-reuse-test --disable-fail-fast --skip-test --detailed-log --high-priority",
      { options: { reuse: false, failFast: false, buildOnly: true, verbose: true } },
    ],
    ["run --reuse-test 12345678", { commit: undefined, options: { reuse: true } }],
    ['skip --comment "docs only" --commit abcdef1', { verb: "skip", reason: "docs only", commit: "abcdef1" }],
    ["skip --comment defaced docs", { commit: undefined, reason: "defaced docs" }],
    ["waive abcdef1 it's --checked, isn't it", { commit: "abcdef1", reason: "it's --checked, isn't it" }],
    ["reuse-pipeline abcdef1", { verb: "reuse-pipeline", commit: "abcdef1" }],
  ])("%j is understood", (line, command) => {
    expect(parseCommand(line)).toMatchObject(command);
  });

  test.each([
    ["rnu", "`rnu` is not a command"],
    ["run --fast", "`--fast` is not an option"],
    ["run constructor", "`constructor` is not an option"],
    ["run --debug", "`--debug` is refused"],
    ["run --suite", "takes a list"],
    ["run --suite --tag a", "takes a list"],
    ["run --commit abc123", "at least 7"],
    ["run --commit abcdef1 --commit abcdef2", "twice"],
    ["kill now", "`now` is not an option"],
    ["skip", "needs a reason"],
    ['skip --comment " "', "needs a reason"],
    ["skip --because docs", "`--because` is not an option"],
    ["waive abcdef1", "needs a reason"],
    [`waive ${"x".repeat(1000)}`, "at most 1000"],
  ])("%j is refused", (line, message) => {
    expect(() => parseCommand(line)).toThrow(message);
  });
});

describe("run's choice of suites", () => {
  const suites: Record<string, Suite> = {
    cpu: { command: "x", tags: ["cpp"] },
    decode: { command: "x", machine: "h100", tags: ["pytorch"] },
    prefill: { command: "x", machine: "a30", tags: ["pytorch"], when: "command" },
    ring: { command: "x", machine: "h100", tags: ["multi-gpu"], when: "command" },
    soak: { command: "x", tags: ["post-merge"], when: "command" },
    train: { command: "x", when: "label:train" },
  };
  function chosen(options: string, expected = ["cpu", "decode"]): string {
    const command = parseCommand(`run ${options}`);
    return command.verb === "run" ? chooseSuites(suites, expected, command.options).join(" ") : command.verb;
  }

  test.each([
    ["", "cpu decode prefill"],
    ["--suite train --tag cpp", "cpu train"],
    ['--stage-list "de*, soak"', "decode soak"],
    ["--gpu-type H100", "decode"],
    ["--test-backend pytorch --machine a30", "prefill"],
    ["--extra-stage train", "cpu decode prefill train"],
    ["--post-merge --add-multi-gpu-test", "cpu decode prefill ring soak"],
    ["--only-multi-gpu-test", "ring"],
  ])("%j gives %s", (options, names) => {
    expect(chosen(options)).toBe(names);
  });

  test("drops an expected multi-GPU suite when told", () => {
    expect(chosen("--disable-multi-gpu-test", ["cpu", "ring"])).toBe("cpu prefill");
  });

  test.each([
    ["--suite decod", 'Did you mean "decode"?'],
    ["--machine b200", "No suite has the machine `b200`"],
    ["--suite cpu --machine h100", "no suite to run"],
  ])("%j is refused", (options, message) => {
    expect(() => chosen(options)).toThrow(message);
  });
});

test("the help and the manual list every option, and the help holds no command", () => {
  const [help, manual] = [
    helpText("/bot"),
    readFileSync(new URL("../../docs/reference/ci.md", import.meta.url), "utf8"),
  ];
  const absent = [...RUN_OPTIONS.keys()].filter((name) => !help.includes(`\`${name}`) || !manual.includes(`\`${name}`));
  expect(absent).toEqual([]);
  expect(findCommands(help, "/bot")).toEqual([]);
});
