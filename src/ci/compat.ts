// The inputs of github-action-benchmark, as arguments of `pacegate ci`.

import { homedir } from "node:os";
import { TOOLS } from "../history/import/tools.js";
import { PacegateError } from "../model/error.js";
import { quoted } from "../model/words.js";
import { choiceOf, type Inputs, isTrue } from "./inputs.js";

export const COMPAT_DEFAULTS = {
  name: "Benchmark",
  tool: "",
  "output-file-path": "",
  "gh-pages-branch": "gh-pages",
  "gh-repository": "",
  "benchmark-data-dir-path": "dev/bench",
  "github-token": "",
  ref: "",
  "auto-push": "false",
  "skip-fetch-gh-pages": "false",
  "comment-always": "false",
  "summary-always": "false",
  "save-data-file": "true",
  "comment-on-alert": "false",
  "alert-threshold": "200%",
  "fail-on-alert": "false",
  "fail-threshold": "",
  "alert-comment-cc-users": "",
  "external-data-json-path": "",
  "max-items-in-chart": "",
  "go-force-package-suffix": "false",
};

type Name = keyof typeof COMPAT_DEFAULTS;
type Given = Record<Name, string>;

export interface Compat {
  suite: string;
  file: string;
  /** For the judge, without the store. */
  flags: string[];
  /** A run of the default branch is to be kept. */
  saves: boolean;
  history: { file: string } | { branch: string; folder: string; repository?: string };
  token?: string;
  notices: string[];
}

const DIRECTIONS: Partial<Record<string, string>> = { customBiggerIsBetter: "higher", customSmallerIsBetter: "lower" };

const WITHOUT_EFFECT: [Name, why: string][] = [
  ["ref", "the commit comes from the event"],
  ["skip-fetch-gh-pages", "the branch is always read from the remote, and the checkout is left alone"],
  ["max-items-in-chart", "every run is kept, until `pacegate history prune` removes it"],
  ["go-force-package-suffix", "a Go benchmark's name always holds its package"],
];

const isOn = (given: Given, name: Name) => isTrue(given[name], name);
const expanded = (path: string) => path.replace(/^~(?=$|[\\/])/, () => homedir());

function ratioOf(given: Given, name: Name): number {
  const [, digits] = /^(\d+(?:\.\d+)?)\s*%$/.exec(given[name]) ?? [];
  if (digits !== undefined) return Number(digits) / 100;
  throw new PacegateError(`the input ${name} is ${quoted(given[name])}. Write a ratio in percent: 115% is 15% worse.`);
}

function judgingFlags(given: Given): string[] {
  const better = DIRECTIONS[choiceOf(given.tool, "tool", [...TOOLS.keys()])];
  const alert = ratioOf(given, "alert-threshold");
  const fail = given["fail-threshold"] ? ratioOf(given, "fail-threshold") : alert;
  if (fail < alert)
    throw new PacegateError("the input fail-threshold is below alert-threshold. Raise it, or remove it.");
  return [
    // The thresholds are fixed ratios to the run before.
    "--method=fixed",
    "--window=1",
    `--warn=${Math.max(alert, 1)}x`,
    `--fail=${Math.max(fail, 1)}x`,
    `--fail-on=${isOn(given, "fail-on-alert") ? "regressed,failed" : "none"}`,
    ...(better ? [`--better=${better}`] : []),
  ];
}

function reportingFlags(given: Given): string[] {
  const onAlert = isOn(given, "comment-on-alert");
  // Under 100%, even a result that did not move is an alert.
  const always = isOn(given, "comment-always") || (onAlert && ratioOf(given, "alert-threshold") < 1);
  const users = given["alert-comment-cc-users"]
    .split(",")
    .map((user) => user.trim())
    .filter(Boolean);
  if (users.some((user) => !user.startsWith("@"))) {
    throw new PacegateError("the input alert-comment-cc-users needs an @ before each name. Write @ada,@grace.");
  }
  return [
    `--comment=${always ? "always" : onAlert ? "moved" : "never"}`,
    "--no-check",
    ...(isOn(given, "summary-always") ? [] : ["--no-summary"]),
    ...(users.length > 0 ? [`--cc=${users.join(",")}`] : []),
  ];
}

function historyOf(given: Given): Compat["history"] {
  const file = given["external-data-json-path"];
  if (file && isOn(given, "auto-push")) {
    throw new PacegateError("auto-push has no branch to push beside external-data-json-path. Remove one of them.");
  }
  if (file) return { file: expanded(file) };
  const repository = given["gh-repository"].replace(/^https:\/\//, "").replace(/(\.git)?\/?$/, "");
  if (repository && !/^[\w.:-]+\/[\w.-]+\/[\w.-]+$/.test(repository)) {
    throw new PacegateError("the input gh-repository is no repository. Write github.com/OWNER/REPO.");
  }
  if (repository && !given["github-token"]) {
    throw new PacegateError("the input gh-repository needs github-token. Pass a token that can reach that repository.");
  }
  return {
    branch: given["gh-pages-branch"],
    folder: given["benchmark-data-dir-path"],
    repository: repository ? `https://${repository}` : undefined,
  };
}

function noticesOf(given: Given): string[] {
  const changed = WITHOUT_EFFECT.filter(([name]) => given[name] !== COMPAT_DEFAULTS[name]);
  const unpushed = !given["external-data-json-path"] && !isOn(given, "auto-push") && isOn(given, "save-data-file");
  return [
    ...changed.map(([name, why]) => `The input ${name} has no effect: ${why}.`),
    ...(unpushed ? ["Nothing is recorded, and no local commit is left to push. To record, set auto-push: true."] : []),
    ...(ratioOf(given, "alert-threshold") < 1 ? ["A threshold under 100% counts as 100%."] : []),
  ];
}

export function compatOf(inputs: Inputs): Compat {
  const given: Given = { ...COMPAT_DEFAULTS, ...inputs };
  if (!given["output-file-path"]) {
    throw new PacegateError("the input output-file-path is missing. Give the file that the benchmarks wrote.");
  }
  const history = historyOf(given);
  return {
    suite: given.name,
    file: expanded(given["output-file-path"]),
    flags: [`--suite=${given.name}`, ...judgingFlags(given), ...reportingFlags(given)],
    saves: isOn(given, "save-data-file") && ("file" in history || isOn(given, "auto-push")),
    history,
    token: inputs["github-token"],
    notices: noticesOf(given),
  };
}
