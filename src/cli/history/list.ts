import { type Command, Option } from "commander";
import { changesWithWaivers } from "../../history/changes.js";
import { timelineOf } from "../../history/timeline.js";
import { listWaivers } from "../../history/waivers.js";
import { PacegateError } from "../../model/error.js";
import type { Change } from "../../model/timeline.js";
import { isAlarm } from "../../model/timeline.js";
import { plural } from "../../model/words.js";
import { visible } from "../../reports/escape.js";
import { changeLines, runLines } from "../../reports/history/terminal.js";
import { jsonReport } from "../../reports/json.js";
import { MIN_SERIES_LENGTH } from "../../stats/change-points.js";
import { print, warn } from "../output.js";
import { addBaseFlag, addHistoryFlags, type HistoryFlags, moment, printLines, readHistory } from "./shared.js";

interface Flags extends HistoryFlags {
  since?: number;
  failOn?: "regressed" | "none";
}

/** Over the whole history, oldest first: a recent step shows only against the runs before it. */
async function findChanges({ store, lines, config }: Awaited<ReturnType<typeof readHistory>>, gating: boolean) {
  const notes: string[] = [];
  const waivers = await listWaivers(store, notes);
  const found: Change[][] = [];
  for (const line of lines)
    found.push(await changesWithWaivers(timelineOf(line, config.policy), waivers, config.policy));
  if (gating && lines.every(({ runs }) => runs.length < MIN_SERIES_LENGTH)) {
    notes.push(`a step cannot show until ${MIN_SERIES_LENGTH} commits have runs.`);
  }
  return { found: found.flat().sort((a, b) => Date.parse(a.date) - Date.parse(b.date)), waivers, notes };
}

async function run(flags: Flags): Promise<void> {
  const history = await readHistory(flags);
  const { store, summaries, lines, warnings } = history;
  const isRecent = ({ date }: { date: string }) => Date.parse(date) >= (flags.since ?? 0);
  const gating = flags.failOn === "regressed";
  if (gating && !lines.some(({ runs }) => runs.some(isRecent))) {
    const when = lines.length > 0 ? " in the time that --since gives" : "";
    throw new PacegateError(
      `${store.location} has no runs of the base branch${when}, so nothing is checked. Check --store, and the job that records.`,
    );
  }
  const { found, waivers, notes } = await findChanges(history, gating);
  warn(notes);
  const recent = found.filter(isRecent);
  const [changes, drift] = [
    recent.filter(({ kind }) => kind === "step"),
    recent.filter(({ kind }) => kind === "drift"),
  ];
  const alarms = gating ? recent.filter(isAlarm).length : 0;
  if (alarms > 0) process.exitCode = 1;
  const stored = summaries.filter(isRecent);
  const runs = stored.filter(({ state }) => state === "kept").length;
  if (flags.json)
    return print(jsonReport({ runs, changes, drift, waivers, stored, warnings: [...warnings, ...notes] }));
  const title = visible(
    `${plural(runs, "run")} in ${store.location}${stored.length > runs ? `, and ${stored.length - runs} dropped or damaged` : ""}`,
  );
  const advice = "`pacegate history waive COMMIT --reason TEXT` accepts one.";
  await printLines([
    ...(await changeLines("step", changes, flags.all)),
    ...(await changeLines("drift", drift, flags.all)),
    title,
    ...(stored.length > 0 ? await runLines(stored, flags.all) : []),
    ...(alarms > 0 ? ["", `Failed: ${plural(alarms, "regression")} with no waiver. ${advice}`] : []),
  ]);
}

export function defineList(history: Command): void {
  const command = history.command("list", { isDefault: true }).description("list steps, drift and runs (the default)");
  addBaseFlag(addHistoryFlags(command, "history --fail-on regressed --since 14d"))
    .option("--since <age>", "only what is newer: 14d or 2026-03-01", moment)
    .addOption(
      new Option("--fail-on <verdict>", "exit with 1 for a regression with no waiver").choices(["regressed", "none"]),
    )
    .option("--all", "list every change and run")
    .option("--json", "print JSON")
    .action(run);
}
