// The flags that several commands share. Most are the gate's settings, under the same names.

import { type Command, InvalidArgumentError, Option } from "commander";
import type { Settings } from "../gate/project.js";
import type { Verdict } from "../model/comparison.js";
import { messageOf } from "../model/error.js";
import { limitWarnings, METHODS, parseLimit, parseVerdicts, SENSITIVITIES, type Slo } from "../model/policy.js";
import { parseShard } from "../model/shard.js";
import { type Budget, parseBudget } from "../model/suite.js";
import { parseMoment, parseSeconds } from "../model/text/duration.js";
import { capitalised } from "../model/text/words.js";
import { parseAmount } from "../model/units.js";
import type { Terminal } from "./terminal.js";

export interface ProjectFlags extends Settings {
  config?: string;
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A parser whose refusal names the flag. */
export function argument<T>(parse: (written: string) => T): (written: string) => T {
  return (written) => {
    try {
      return parse(written);
    } catch (error) {
      throw new InvalidArgumentError(capitalised(messageOf(error)));
    }
  };
}

export const shard = argument(parseShard);
export const moment = argument(parseMoment);

export function seconds(written: string): number {
  const duration = parseSeconds(written);
  if (!duration) throw new InvalidArgumentError("Write a time such as 90s, 5m or 2h.");
  return duration;
}

export function whole(least: number): (written: string) => number {
  return (written) => {
    if (/^\d{1,15}$/.test(written.trim()) && Number(written) >= least) return Number(written);
    throw new InvalidArgumentError(`Write a whole number, ${least} or more.`);
  };
}

function keyValue(entry: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = entry.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Write KEY=VALUE, such as gpu=H100.");
  return { ...earlier, [entry.slice(0, at)]: entry.slice(at + 1) };
}

function bound(entry: string, earlier: Slo = {}): Slo {
  const [, metric, amount = ""] = /^([^=]+)=(.+)$/.exec(entry) ?? [];
  if (!metric || !parseAmount(amount)) throw new InvalidArgumentError("Write METRIC=BOUND, such as ttft.p99=500ms.");
  return { ...earlier, [metric.trim()]: amount };
}

export function configOption(): Option {
  return new Option("--config <file>", "the config file (default: the nearest pacegate.yml)").helpGroup("Options:");
}

export function addReadFlags(command: Command): void {
  command
    .optionsGroup("Reading results:")
    .option("--format <name>", "the format of the result files (default: detected from their content)")
    .option("--key <columns>", "the columns of a table that identify a benchmark, such as op,size", collect)
    .option("--metric <columns>", "the columns, or in other formats the metrics, to read and judge", collect)
    .option("--note <columns>", "columns that are not judged, but are shown when they change", collect)
    .option("--unit <unit>", "the unit of the values: ms, or COLUMN=ms for one column", collect)
    .option(
      "--better <direction>",
      "which direction is better: higher, lower, or METRIC=higher for one metric",
      collect,
    )
    .addOption(
      new Option("--decimal <mark>", "the decimal mark of a table, for numbers such as 1,200").choices([
        "point",
        "comma",
      ]),
    )
    .option(
      "--warmup <n>",
      "how many samples to skip at the start of each metric (default: up to 5 steps of a training log)",
      whole(0),
    )
    .option("--ranks <n>", "how many ranks a model's experts are spread over", whole(1))
    .option("--name <name>", "the benchmark's name, for results that do not give one")
    .option("--env <key=value>", "a fact about the machine that ran the benchmarks, such as gpu=H100", keyValue)
    .addOption(configOption());
}

export function addJudgeFlags(command: Command, terminal: Terminal, { rerun = true } = {}): void {
  const limit = argument((written) => {
    terminal.warn(limitWarnings(written));
    return parseLimit(written);
  });
  const verdictList = (written: string, earlier: Verdict[] = []) => {
    const verdicts = argument(parseVerdicts)(written);
    return verdicts.length > 0 ? [...earlier, ...verdicts] : [];
  };
  command
    .optionsGroup("Judging:")
    .option(
      "--warn <limit>",
      "mark a row as suspect if it is worse by more than this: 10% or 1.10x (default: 10%)",
      limit,
    )
    .option(
      "--fail <limit>",
      "mark a row as regressed if it is worse by more than this; with learned noise or in a race, the change must also exceed the noise (default: 15%, or 2x in a history of under 10 runs, or the noise alone where it is known)",
      limit,
    )
    .option("--fail-on <verdicts>", "the verdicts that fail the gate, or none (default: regressed,failed)", verdictList)
    .option("--fail-on-regress", "add regressed to the verdicts of --fail-on")
    .addOption(
      new Option(
        "--method <method>",
        "how to judge: auto chooses from the data and is the default, fixed uses only --warn and --fail, and paired treats the two sides' runs as pairs",
      ).choices(METHODS),
    )
    .addOption(
      new Option(
        "--sensitivity <level>",
        "how readily a change counts as exceeding the learned noise; the default is normal",
      ).choices(SENSITIVITIES),
    )
    .option(
      "--slo <metric=bound>",
      "judge a load sweep by the best throughput that meets this objective, such as ttft.p99=500ms",
      bound,
    )
    .option("--partial", "treat benchmarks that are missing from the results as not run, rather than removed");
  if (rerun)
    command.option(
      "--rerun <file>",
      "the results of a repeat of the same commit, to confirm or clear suspect rows",
      collect,
    );
}

export function addGoldenFlags(command: Command): void {
  command
    .optionsGroup("Golden files:")
    .option("--machine <name>", "the platform or device to use, if the golden file holds several")
    .option(
      "--only <which>",
      "update only the rows that have these verdicts, or whose names match this pattern (repeatable)",
      collect,
    );
}

export function addStoreFlags(command: Command, fallback = '"default"'): void {
  command
    .optionsGroup("History:")
    .option(
      "--store <store>",
      "where the history is kept: a folder, git:BRANCH, s3://…, hf://…, postgres://… or artifacts:NAME (default: .pacegate)",
    )
    .option("--suite <name>", `the suite's name in the history (default: ${fallback})`)
    .option("--machine <name>", `the machine's name in the history, such as h100 (default: ${fallback})`);
}

export function addBaseFlags(command: Command): void {
  command
    .option("--base <ref>", "the branch that this change will be merged into (default: the default branch)")
    .option("--window <n>", "how many recent commits to learn the noise from (default: 100)", whole(1))
    .option("--require-baseline", "exit with 2 if there is no baseline");
}

/** Without --suite and --machine, these commands cover every suite and machine. */
export function addHistoryFlags(command: Command, example: string): Command {
  command.addHelpText("after", `\nExample:\n  pacegate ${example}`);
  addStoreFlags(command, "all");
  return command.addOption(configOption()).optionsGroup("Options:");
}

export function addBranchFlag(command: Command): Command {
  return command.option("--base <ref>", "the branch whose history to use (default: the default branch)");
}

function budget(written: string): Budget {
  const parsed = parseBudget(written);
  if (parsed) return parsed;
  throw new InvalidArgumentError("Write a multiple of one plain run, such as 3x, or a time such as 90s or 5m.");
}

export function addRunFlags(command: Command, budgetHelp: string): void {
  command
    .optionsGroup("Running:")
    .option("--tag <tag>", "run only the suites that have this tag (repeatable)", collect)
    .option("--case <pattern>", "run only the cases that match this pattern, such as tp=2 (repeatable)", collect)
    .option("--setup <command>", "a shell command that builds the benchmark")
    .option(
      "--results <glob>",
      "where the command writes its results: a glob, stdout, or none to time the command itself",
      collect,
    )
    .option("--timeout <time>", "how long each command may take, such as 90s or 30m", seconds)
    .option("--repeat <n>", "how many times to measure each case; the median is judged (default: 1)", whole(1))
    .option("--warmup-runs <n>", "how many runs to discard before measuring (default: 0)", whole(0))
    .option("--budget <time>", budgetHelp, budget)
    .option("--logs <folder>", "where to keep each case's log and result files (default: .pacegate/logs)");
}

/** Splits a command's arguments at `--`, which commander drops. */
export function suitesAndCommand(operands: string[], { args }: Terminal): { suites: string[]; command: string[] } {
  const command = args.includes("--") ? args.slice(args.indexOf("--") + 1) : [];
  return { suites: operands.slice(0, operands.length - command.length), command };
}
