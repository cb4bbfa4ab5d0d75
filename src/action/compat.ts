// Translates the inputs of github-action-benchmark into the options of `ci`.

import { homedir } from "node:os";
import { withGitToken } from "../ci/credentials.js";
import { type ActionHistoryPlace, TOOLS } from "../gate/history/import.js";
import type { Settings } from "../gate/project.js";
import { PacegateError } from "../model/error.js";
import { parseLimit } from "../model/policy.js";
import { quoted } from "../model/text/words.js";
import { repositoryAddress, type Variables } from "../model/workspace.js";
import { choiceOf, type Inputs, isTrue, type StageCall } from "./inputs.js";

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

interface Compat extends StageCall {
  /** Whether runs on the default branch are recorded. */
  saves: boolean;
  history: ActionHistoryPlace;
  /** The environment variables that git needs to reach that history. */
  env: Variables;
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

function settingsOf(given: Given): Settings {
  const better = DIRECTIONS[choiceOf(given.tool, "tool", [...TOOLS.keys()])];
  const alert = ratioOf(given, "alert-threshold");
  const fail = given["fail-threshold"] ? ratioOf(given, "fail-threshold") : alert;
  if (fail < alert)
    throw new PacegateError("the input fail-threshold is below alert-threshold. Raise it, or remove it.");
  const limit = (ratio: number) => parseLimit(`${Math.max(ratio, 1)}x`);
  const failOn: Settings["failOn"] = isOn(given, "fail-on-alert") ? ["regressed", "failed"] : [];
  // That action's thresholds are fixed ratios to the previous run.
  return { suite: given.name, method: "fixed", window: 1, warn: limit(alert), fail: limit(fail), failOn, better };
}

function optionsOf(given: Given): StageCall["options"] {
  const onAlert = isOn(given, "comment-on-alert");
  // With a threshold under 100%, even an unchanged result is an alert.
  const always = isOn(given, "comment-always") || (onAlert && ratioOf(given, "alert-threshold") < 1);
  const users = given["alert-comment-cc-users"]
    .split(",")
    .map((user) => user.trim())
    .filter(Boolean);
  if (users.some((user) => !user.startsWith("@"))) {
    throw new PacegateError("the input alert-comment-cc-users needs an @ before each name. Write @USER,@ORG/TEAM.");
  }
  return {
    files: [expanded(given["output-file-path"])],
    comment: always ? "always" : onAlert ? "moved" : "never",
    check: false,
    summary: isOn(given, "summary-always"),
    cc: users.join(","),
  };
}

function historyOf(given: Given, env: Variables): Pick<Compat, "history" | "env"> {
  const file = given["external-data-json-path"];
  if (file && isOn(given, "auto-push")) {
    throw new PacegateError("auto-push has no branch to push beside external-data-json-path. Remove one of them.");
  }
  if (file) return { history: { file: expanded(file) }, env };
  const repository = given["gh-repository"].replace(/^https:\/\//, "").replace(/(\.git)?\/?$/, "");
  if (repository && !/^[\w.:-]+\/[\w.-]+\/[\w.-]+$/.test(repository)) {
    throw new PacegateError("the input gh-repository is not a repository. Write github.com/OWNER/REPO.");
  }
  if (repository && !given["github-token"]) {
    throw new PacegateError("the input gh-repository needs github-token. Pass a token that can reach that repository.");
  }
  const url = repository
    ? `https://${repository}`
    : (repositoryAddress(env) ?? `https://github.com/${env.GITHUB_REPOSITORY}`);
  return {
    history: {
      store: `git:${given["gh-pages-branch"]}${repository && `@${url}`}`,
      folder: given["benchmark-data-dir-path"],
    },
    env: given["github-token"] ? withGitToken(env, url, given["github-token"]) : env,
  };
}

function noticesFor(given: Given): string[] {
  const changed = WITHOUT_EFFECT.filter(([name]) => given[name] !== COMPAT_DEFAULTS[name]);
  const unpushed = !given["external-data-json-path"] && !isOn(given, "auto-push") && isOn(given, "save-data-file");
  return [
    ...changed.map(([name, why]) => `The input ${name} has no effect: ${why}.`),
    ...(unpushed ? ["Nothing is recorded, and no local commit is left to push. To record, set auto-push: true."] : []),
    ...(ratioOf(given, "alert-threshold") < 1 ? ["A threshold under 100% counts as 100%."] : []),
  ];
}

export function compatOf(inputs: Inputs, variables: Variables): Compat {
  const given: Given = { ...COMPAT_DEFAULTS, ...inputs };
  if (!given["output-file-path"]) {
    throw new PacegateError("the input output-file-path is missing. Give the file that the benchmarks wrote.");
  }
  const { history, env } = historyOf(given, variables);
  return {
    stage: "judge",
    settings: settingsOf(given),
    options: optionsOf(given),
    saves: isOn(given, "save-data-file") && ("file" in history || isOn(given, "auto-push")),
    history,
    env,
    notices: noticesFor(given),
  };
}
