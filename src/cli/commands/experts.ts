import { type Command, InvalidArgumentError, Option } from "commander";
import { expertLoad, type LoadOptions } from "../../diagnose/expert-load.js";
import { expertMoves } from "../../diagnose/expert-moves.js";
import type { IterationRange } from "../../formats/experts/counts.js";
import { readExpertCounts } from "../../formats/experts/counts.js";
import { PacegateError } from "../../model/error.js";
import type { ExpertLoad } from "../../model/experts.js";
import { plural } from "../../model/words.js";
import { expertsSvg } from "../../reports/experts/chart.js";
import { expertsHtml } from "../../reports/experts/html.js";
import { expertsTerminal } from "../../reports/experts/terminal.js";
import type { ExpertReport } from "../../reports/experts/view.js";
import { jsonReport } from "../../reports/json.js";
import type { Content } from "../../reports/registry.js";
import { collect, whole } from "../flags.js";
import { print, reportFor, save, wantsColour, warn } from "../output.js";

interface Flags extends LoadOptions {
  iterations?: IterationRange;
  json?: boolean;
  out?: string[];
  per_expert?: boolean;
  expert_statistic_path?: string;
  iter_start?: number;
  iter_stop?: number;
}

const REPORTS: Record<string, (report: ExpertReport) => Content> = {
  ".html": expertsHtml,
  ".svg": expertsSvg,
  ".json": jsonReport,
};

function range(written: string): IterationRange {
  const [, first, last = first] = /^(\d{1,15})(?:-(\d{1,15}))?$/.exec(written) ?? [];
  if (Number(first) <= Number(last)) return { first: Number(first), last: Number(last) };
  throw new InvalidArgumentError("Write the first and the last iteration, such as 100-149.");
}

async function load(path: string, flags: Flags): Promise<ExpertLoad> {
  const { iter_start, iter_stop, per_expert, by = per_expert ? "expert" : undefined, ranks } = flags;
  const wanted = flags.iterations ?? { first: iter_start, last: iter_stop && iter_stop - 1 };
  const counts = await readExpertCounts(path, wanted);
  const [first = 0, last = 0] = [counts.iterations[0], counts.iterations.at(-1)];
  if ((wanted.first ?? first) < first || (wanted.last ?? last) > last) {
    warn([`${path}: of the range that was given, only iterations ${first}-${last} were recorded.`]);
  }
  const found = expertLoad(counts, { by, ranks });
  if (counts.ranks && !found.ranks) {
    warn([`${path}: the experts do not divide among ${plural(counts.ranks, "rank")}. Check that no file is missing.`]);
  }
  return found;
}

async function run(first: string | undefined, second: string | undefined, flags: Flags): Promise<void> {
  const [one, other, extra] = [flags.expert_statistic_path, first, second].filter((path) => path !== undefined);
  if (one === undefined || extra !== undefined) {
    throw new PacegateError(
      "give one path, or a baseline's and then the current one: pacegate experts expert_statistic",
    );
  }
  const files = (flags.out ?? []).map((path) => ({ path, write: reportFor(path, REPORTS) }));
  const baseline = other === undefined ? undefined : await load(one, flags);
  const current = await load(other ?? one, flags);
  const report = { ...current, baseline, moves: baseline && expertMoves(baseline, current) };
  for (const { path, write } of files) save(path, write(report));
  await print(flags.json ? jsonReport(report) : await expertsTerminal(report, wantsColour()));
}

export function define(command: Command): void {
  const theirs = (flags: string, description: string, ours: string) => new Option(flags, description).conflicts(ours);
  command
    .usage("[options] [baseline] <path>")
    .argument("[baseline]", "an earlier run, to show where the load moved")
    .argument("[path]", "TensorRT-LLM's expert statistics folder, or SGLang's logical_count as JSON")
    .addOption(
      new Option("--by <what>", "whose load (default: rank, if there are several)").choices(["rank", "expert"]),
    )
    .option("--iterations <first-last>", "only these iterations, both ends included", range)
    .option("--ranks <n>", "spread the experts over this many ranks", whole(1))
    .option("--json", "print the figures as JSON")
    .option("--out <file>", "write a report: .html, .svg or .json (repeatable)", collect)
    .optionsGroup("As in TensorRT-LLM's report:")
    .option("--expert_statistic_path <path>", "the path")
    .addOption(theirs("--per_expert", "--by expert", "by"))
    .addOption(theirs("--iter_start <n>", "the first iteration", "iterations").argParser(whole(0)))
    .addOption(theirs("--iter_stop <n>", "the iteration after the last", "iterations").argParser(whole(1)))
    .addHelpText("after", "\nExample:\n  pacegate experts main/expert_statistic expert_statistic --out load.html")
    .action(run);
}
