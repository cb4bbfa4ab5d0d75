import { type Command, InvalidArgumentError, Option } from "commander";
import { type ExpertOptions, experts } from "../../gate/experts.js";
import { PacegateError } from "../../model/error.js";
import { expertsTerminal } from "../../reports/experts/terminal.js";
import { collect, whole } from "../flags.js";
import { showAnalysis } from "../output.js";
import type { Terminal } from "../terminal.js";

interface Flags extends ExpertOptions {
  json?: boolean;
  out?: string[];
  per_expert?: boolean;
  expert_statistic_path?: string;
  projection_eplb_config_path?: string;
  iter_start?: number;
  iter_stop?: number;
}

const EXAMPLES = `
Examples:
  pacegate experts main/expert_statistic expert_statistic --out load.html
  pacegate experts expert_statistic --slots 288 --ranks 36 --out moe_load_balancer.yaml`;

function range(written: string): ExpertOptions["iterations"] {
  const [, first, last = first] = /^(\d{1,15})(?:-(\d{1,15}))?$/.exec(written) ?? [];
  if (Number(first) <= Number(last)) return { first: Number(first), last: Number(last) };
  throw new InvalidArgumentError("Write the first and the last iteration, such as 100-149.");
}

async function run(terminal: Terminal, paths: (string | undefined)[], flags: Flags): Promise<void> {
  const [one, other, extra] = [flags.expert_statistic_path, ...paths].filter((path) => path !== undefined);
  if (one === undefined || extra !== undefined) {
    throw new PacegateError(
      "give one path, or the baseline's path followed by the current one. For example: pacegate experts expert_statistic",
    );
  }
  const { iter_start, iter_stop, per_expert, by = per_expert ? "expert" : undefined, ranks } = flags;
  const iterations = flags.iterations ?? { first: iter_start, last: iter_stop && iter_stop - 1 };
  const { slots, placement = flags.projection_eplb_config_path } = flags;
  const options = { by, ranks, iterations, slots, placement, baseline: other === undefined ? undefined : one };
  await showAnalysis(terminal, "experts", flags, (project) => experts(project, other ?? one, options), expertsTerminal);
  if (slots && !flags.json && !flags.out?.some((path) => /\.ya?ml$/i.test(path))) {
    await terminal.print("\nTo save the placement, add --out moe_load_balancer.yaml\n");
  }
}

export function define(command: Command, terminal: Terminal): void {
  const theirs = (flags: string, description: string, ours: string) => new Option(flags, description).conflicts(ours);
  command
    .usage("[options] [baseline] <path>")
    .argument("[baseline]", "an earlier run, to show where the load moved")
    .argument("[path]", "TensorRT-LLM's expert statistics folder, or SGLang's logical_count as JSON")
    .addOption(
      new Option(
        "--by <what>",
        "show the load by rank or by expert; the default is rank, if there are several",
      ).choices(["rank", "expert"]),
    )
    .option(
      "--iterations <first-last>",
      "use only this range of iterations, including both ends, such as 100-149",
      range,
    )
    .option("--ranks <n>", "spread the experts over this many ranks", whole(1))
    .option(
      "--placement <file>",
      "predict the load under this placement of experts, given in TensorRT-LLM's load balancer YAML",
    )
    .option("--slots <n>", "propose a placement of the experts in this many slots", whole(1))
    .option("--json", "print the result as JSON")
    .option(
      "--out <file>",
      "write a report: .html, .svg, .png or .json, or the proposed placement: .yaml (repeatable)",
      collect,
    )
    .optionsGroup("Aliases for TensorRT-LLM's flags:")
    .option("--expert_statistic_path <path>", "the same as the path argument")
    .addOption(theirs("--per_expert", "the same as --by expert", "by"))
    .addOption(theirs("--iter_start <n>", "the first iteration to use", "iterations").argParser(whole(0)))
    .addOption(theirs("--iter_stop <n>", "the iteration to stop before", "iterations").argParser(whole(1)))
    .addOption(theirs("--projection_eplb_config_path <file>", "the same as --placement", "placement"))
    .addHelpText("after", EXAMPLES)
    .action((first, second, flags) => run(terminal, [first, second], flags));
}
