import type { Command } from "commander";
import { plural } from "../../model/words.js";
import { visible } from "../../reports/escape.js";
import { runLines } from "../../reports/history.js";
import { jsonReport } from "../../reports/json.js";
import { print } from "../output.js";
import { addBaseFlag, addHistoryFlags, type HistoryFlags, moment, printLines, readHistory } from "./shared.js";

async function run(flags: HistoryFlags & { since?: number }): Promise<void> {
  const { store, summaries, warnings } = await readHistory(flags);
  const stored = summaries.filter(({ date }) => Date.parse(date) >= (flags.since ?? 0));
  const runs = stored.filter(({ state }) => state === "kept").length;
  if (flags.json) return print(jsonReport({ runs, changes: [], stored, warnings }));
  const title = visible(
    `${plural(runs, "run")} in ${store.location}${stored.length > runs ? `, and ${stored.length - runs} dropped or damaged` : ""}`,
  );
  await printLines([title, ...(stored.length > 0 ? await runLines(stored, flags.all) : [])]);
}

export function defineList(history: Command): void {
  const command = history.command("list", { isDefault: true }).description("list the runs (the default)");
  addBaseFlag(addHistoryFlags(command, "history --since 14d"))
    .option("--since <age>", "only what is newer: 14d or 2026-03-01", moment)
    .option("--all", "list every run")
    .option("--json", "print JSON")
    .action(run);
}
