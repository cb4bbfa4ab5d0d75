import { type Command, Option } from "commander";
import { timelineOf } from "../../history/timeline.js";
import { PacegateError } from "../../model/error.js";
import { matches } from "../../model/names.js";
import { closest } from "../../model/suggest.js";
import type { Timeline, Track } from "../../model/timeline.js";
import { grouped, quoted } from "../../model/words.js";
import { EXPORTS } from "../../reports/history/export.js";
import { trackLines } from "../../reports/history/terminal.js";
import { jsonReport } from "../../reports/json.js";
import { print, reportFor, save } from "../output.js";
import { addBaseFlag, addHistoryFlags, type HistoryFlags, moment, printLines, readHistory } from "./shared.js";

const MOST_TRACKS = 8;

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

async function show(name: string, flags: HistoryFlags & { metric?: string }): Promise<void> {
  const { lines, config } = await readHistory(flags);
  const timelines = lines.map((line) => timelineOf(line, config.policy));
  const found = tracksNamed(timelines, name, flags.metric);
  if (flags.json) {
    const series = found.map(([{ suite, machine, commits }, { values, ...track }]) => {
      const points = commits.map((point, at) => ({ ...point, value: values[at] }));
      return { suite, machine, ...track, points: points.filter(({ value }) => value !== null) };
    });
    return print(jsonReport({ series }));
  }
  const shown = flags.all ? found : found.slice(0, MOST_TRACKS);
  const blocks = await Promise.all(shown.map(([timeline, track]) => trackLines(timeline, track, flags.all)));
  if (shown.length < found.length)
    blocks.push([`${grouped(found.length - shown.length)} more fit; --all shows every one.`]);
  await printLines(blocks.flatMap((block) => ["", ...block]).slice(1));
}

async function exportRuns(flags: HistoryFlags & { out?: string; format?: string; since?: number }): Promise<void> {
  const write = reportFor(flags.format || !flags.out ? `export.${flags.format ?? "csv"}` : flags.out, EXPORTS);
  const { lines } = await readHistory(flags);
  const runs = lines.flatMap((line) => line.runs).filter(({ date }) => Date.parse(date) >= (flags.since ?? 0));
  if (flags.out) save(flags.out, write(runs));
  else await print(write(runs));
}

export function defineShow(history: Command): void {
  const one = history.command("show").description("show one benchmark over the commits");
  addBaseFlag(addHistoryFlags(one, "history show 'gemm token=32' --metric time"))
    .argument("<benchmark>", "a name, a part of one, or a pattern with *")
    .option("--metric <name>", "only this metric")
    .option("--all", "list every commit")
    .option("--json", "print JSON")
    .action(show);

  const all = history.command("export").description("write every measurement as CSV or JSON Lines");
  addBaseFlag(addHistoryFlags(all, "history export --out history.csv"))
    .option("--out <file>", "a .csv or .jsonl file (default: standard output)")
    .addOption(new Option("--format <name>", "the format, if the file's name does not say").choices(["csv", "jsonl"]))
    .option("--since <age>", "only what is newer: 14d or 2026-03-01", moment)
    .action(exportRuns);
}
