// `history`, and its subcommands that only look.

import { type Command, Option } from "commander";
import { readHistory, recentHistory, timelinesOf } from "../../gate/history/history.js";
import { commitLinks } from "../../git/commit-links.js";
import type { Timeline, Track } from "../../model/analyses/timeline.js";
import { PacegateError } from "../../model/error.js";
import { matches } from "../../model/names.js";
import { jsonDocument } from "../../model/text/output.js";
import { closest } from "../../model/text/suggest.js";
import { grouped, plural, quoted } from "../../model/text/words.js";
import { visible } from "../../reports/escape.js";
import { historyCsv, historyJsonLines } from "../../reports/history/export.js";
import { historyMarkdown } from "../../reports/history/markdown.js";
import { changeLines, runLines, stoppedLines, trackLines } from "../../reports/history/terminal.js";
import { byExtension } from "../../reports/registry.js";
import { addBranchFlag, addHistoryFlags, moment, type ProjectFlags } from "../flags.js";
import type { Terminal } from "../terminal.js";
import { defineUpkeep } from "./history-upkeep.js";

const MOST_TRACKS = 8;

type Flags = Pick<ProjectFlags, "store" | "suite" | "machine" | "base" | "config"> & {
  since?: number;
  json?: boolean;
  all?: boolean;
};

async function list(
  terminal: Terminal,
  { failOn, markdown, ...flags }: Flags & { failOn?: "regressed" | "none"; markdown?: boolean },
): Promise<void> {
  const { location, changes, drift, groups, stopped, waivers, stored, warnings, alarms, links } =
    await terminal.project(flags, async (project) => ({
      ...(await recentHistory(project, { since: flags.since, gating: failOn === "regressed" })),
      links: markdown ? await commitLinks(project.git) : undefined,
    }));
  if (alarms > 0) terminal.exitCode = 1;
  const runs = stored.filter(({ state }) => state === "kept").length;
  if (flags.json)
    return terminal.print(jsonDocument({ runs, changes, drift, groups, stopped, waivers, stored, warnings }));
  if (markdown) return terminal.print(historyMarkdown({ groups, stopped, warnings }, { links, all: flags.all }));
  const advice = "`pacegate history waive COMMIT --reason TEXT` accepts one.";
  const lines = [
    ...stoppedLines(stopped),
    ...(await changeLines(groups, flags.all)),
    visible(
      `${plural(runs, "run")} in ${location}${stored.length > runs ? `, and ${stored.length - runs} dropped or damaged` : ""}`,
    ),
    ...(stored.length > 0 ? await runLines(stored, flags.all) : []),
    ...(alarms > 0 ? ["", `Failed: ${plural(alarms, "regression")} with no waiver. ${advice}`] : []),
  ];
  await terminal.print(`${lines.join("\n")}\n`);
}

/** A whole name or pattern, or else any part of a name. */
function tracksNamed(timelines: Timeline[], name: string, metric = "*"): [Timeline, Track][] {
  const all = timelines.flatMap((timeline) => timeline.tracks.map((track): [Timeline, Track] => [timeline, track]));
  for (const pattern of [name, `*${name}*`]) {
    const found = all.filter(([, track]) => matches(pattern, track.benchmark) && matches(metric, track.metric));
    if (found.length > 0) return found;
  }
  const guess = closest(name, new Set(all.map(([, { benchmark }]) => benchmark)));
  const advice =
    guess && guess !== name ? `Did you mean ${quoted(guess)}?` : "`pacegate history export` lists the names.";
  throw new PacegateError(
    `the history has no benchmark ${quoted(name)}${metric === "*" ? "" : ` with the metric ${quoted(metric)}`}. ${advice}`,
  );
}

async function show(
  terminal: Terminal,
  name: string,
  { metric, ...flags }: Flags & { metric?: string },
): Promise<void> {
  const timelines = await terminal.project(flags, async (project) => timelinesOf(project, await readHistory(project)));
  const found = tracksNamed(timelines, name, metric);
  if (flags.json) {
    const series = found.map(([{ suite, machine, commits }, { values, ...track }]) => {
      const points = commits.map((point, at) => ({ ...point, value: values[at] }));
      return { suite, machine, ...track, points: points.filter(({ value }) => value !== null) };
    });
    return terminal.print(jsonDocument({ series }));
  }
  const shown = flags.all ? found : found.slice(0, MOST_TRACKS);
  const blocks = await Promise.all(shown.map(([timeline, track]) => trackLines(timeline, track, flags.all)));
  if (shown.length < found.length)
    blocks.push([`${grouped(found.length - shown.length)} more match; --all shows every one.`]);
  await terminal.print(`${blocks.map((block) => block.join("\n")).join("\n\n")}\n`);
}

async function exportRuns(
  terminal: Terminal,
  { out, format, ...flags }: Flags & { out?: string; format?: string },
): Promise<void> {
  const write = byExtension(format ?? out ?? "csv", { ".csv": historyCsv, ".jsonl": historyJsonLines });
  const { lines } = await terminal.project(flags, readHistory);
  const runs = lines.flatMap((line) => line.runs).filter(({ date }) => Date.parse(date) >= (flags.since ?? 0));
  if (out) await terminal.save(out, write(runs));
  else await terminal.print(write(runs));
}

export function define(history: Command, terminal: Terminal): void {
  history.addHelpText(
    "after",
    "\n`pacegate history list --help` lists the flags of the default command.\n\nExample:\n  pacegate history --store git:pacegate-data --since 14d",
  );
  const command = history.command("list", { isDefault: true }).description("list steps, drift and runs (the default)");
  addBranchFlag(addHistoryFlags(command, "history --fail-on regressed --since 14d"))
    .option("--since <age>", "include only what is newer than this: 14d or 2026-03-01", moment)
    .addOption(
      new Option("--fail-on <verdict>", "exit with 1 if there is a regression that has no waiver").choices([
        "regressed",
        "none",
      ]),
    )
    .option("--all", "list every change and run")
    .option("--json", "print the result as JSON")
    .addOption(new Option("--markdown", "print the changes as Markdown").conflicts("json"))
    .action((flags) => list(terminal, flags));

  const one = history.command("show").description("show one benchmark's values, commit by commit");
  addBranchFlag(addHistoryFlags(one, "history show 'gemm token=32' --metric time"))
    .argument("<benchmark>", "a benchmark's name, a part of the name, or a pattern with *")
    .option("--metric <name>", "show only this metric")
    .option("--all", "list every commit")
    .option("--json", "print the result as JSON")
    .action((name, flags) => show(terminal, name, flags));

  const all = history.command("export").description("write every measurement as CSV or JSON Lines");
  addBranchFlag(addHistoryFlags(all, "history export --out history.csv"))
    .option("--out <file>", "the .csv or .jsonl file to write (default: standard output)")
    .addOption(
      new Option("--format <name>", "the format to write, if the file's extension does not give it").choices([
        "csv",
        "jsonl",
      ]),
    )
    .option("--since <age>", "include only what is newer than this: 14d or 2026-03-01", moment)
    .action((flags) => exportRuns(terminal, flags));

  defineUpkeep(history, terminal);
}
