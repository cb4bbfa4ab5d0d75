// The commands and their help. The options of `run` are pacegate's own, and those of TensorRT-LLM's /bot as they map onto them.

import { RUN_ALIAS } from "../ci/names.js";
import { markdownCode } from "../reports/escape.js";

export const MULTI_GPU = "multi-gpu";
export const POST_MERGE = "post-merge";

/** How a `run` chooses suites. Each field is a list of patterns. */
export interface Choice {
  /** These two replace the default choice of suites. */
  suites: string[];
  tags: string[];
  /** These three filter that choice. */
  machines: string[];
  onlyTags: string[];
  withoutTags: string[];
  /** These two add suites after the filtering. */
  extraSuites: string[];
  extraTags: string[];
}

interface Switches {
  reuse: boolean;
  failFast: boolean;
  buildOnly: boolean;
  verbose: boolean;
}

export type RunOptions = Choice & Switches;

export interface Option {
  /** What it does, or why it is refused. */
  help: string;
  /** The list that the option adds to. It adds `item` if that is set, or else its argument, split at commas. */
  list?: keyof Choice;
  item?: string;
  set?: Partial<Switches>;
  /** The option may be followed by a pipeline number, which is ignored: only this commit's results are ever reused. */
  numbered?: boolean;
  refused?: boolean;
}

export const RUN_OPTIONS = new Map<string, Option>([
  ["--suite", { list: "suites", help: "runs these suites" }],
  ["--tag", { list: "tags", help: "runs the suites with these tags" }],
  ["--machine", { list: "machines", help: "keeps the suites on these machines" }],
  ["--stage-list", { list: "suites", help: "is `--suite`" }],
  ["--gpu-type", { list: "machines", help: "is `--machine`" }],
  ["--test-backend", { list: "onlyTags", help: "keeps the suites with these tags" }],
  ["--extra-stage", { list: "extraSuites", help: "adds these suites" }],
  ["--post-merge", { list: "extraTags", item: POST_MERGE, help: "adds the suites tagged `post-merge`" }],
  ["--add-multi-gpu-test", { list: "extraTags", item: MULTI_GPU, help: "adds the suites tagged `multi-gpu`" }],
  ["--only-multi-gpu-test", { list: "tags", item: MULTI_GPU, help: "is `--tag multi-gpu`" }],
  ["--disable-multi-gpu-test", { list: "withoutTags", item: MULTI_GPU, help: "drops the suites tagged `multi-gpu`" }],
  [
    "--reuse-test",
    { set: { reuse: true }, numbered: true, help: "reuses suites that passed on this commit (the default)" },
  ],
  ["--disable-reuse-test", { set: { reuse: false }, help: "measures them again" }],
  ["--disable-fail-fast", { set: { failFast: false }, help: "goes on after a benchmark crashes" }],
  ["--skip-test", { set: { buildOnly: true }, help: "runs only the setup commands" }],
  ["--detailed-log", { set: { verbose: true }, help: "prints each case's log" }],
  ["--high-priority", { help: "has no effect, since GitHub's queue has no priorities" }],
  ["--debug", { refused: true, help: "is refused, since pacegate opens no shell on a runner" }],
]);

export function defaultOptions(): RunOptions {
  return {
    suites: [],
    tags: [],
    machines: [],
    onlyTags: [],
    withoutTags: [],
    extraSuites: [],
    extraTags: [],
    reuse: true,
    failFast: true,
    buildOnly: false,
    verbose: false,
  };
}

const COMMANDS = [
  ["run [OPTIONS]", `cancels earlier runs and measures the head commit; so does \`${RUN_ALIAS}\``],
  ["kill", "cancels this pull request's runs"],
  ["skip --comment REASON", "completes the check for this commit without measuring"],
  ["reuse-pipeline", "carries the last full verdict over to this commit"],
  ["waive REASON", "accepts a deliberate slowdown in this commit"],
  ["help", "shows this"],
];

/** The commands are shown in table cells, so that the bot does not take its own help for commands. */
export function helpText(prefix: string): string {
  const commands = COMMANDS.map(([usage, help]) => `| ${markdownCode(`${prefix} ${usage}`, true)} | ${help} |`);
  const options = [...RUN_OPTIONS].map(
    ([name, { list, item, help }]) => `| \`${name}${list && !item ? ' "a, b"' : ""}\` | ${help} |`,
  );
  return [
    ["| command | |", "| --- | --- |", ...commands].join("\n"),
    "On a fork's pull request, add `--commit HASH` to name the commit that you have read.",
    "<details><summary>The options of run</summary>",
    ["| option | |", "| --- | --- |", ...options].join("\n"),
    "</details>",
  ].join("\n\n");
}
