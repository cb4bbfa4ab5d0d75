import type { Command } from "commander";
import { type Config, loadConfig } from "../../config/load.js";
import { type Imported, type ImportedEntry, importHistory } from "../../history/import/import.js";
import { readActionHistory, type Skipped } from "../../history/import/read.js";
import { PacegateError } from "../../model/error.js";
import { DEFAULT_LINE } from "../../model/history.js";
import { listed, plural, quoted } from "../../model/words.js";
import { notACommand, visible } from "../../reports/escape.js";
import { jsonReport } from "../../reports/json.js";
import { print, warn } from "../output.js";
import { addStoreFlags, historyOf, type StoreFlags, storeSpec } from "../store.js";

interface Flags extends StoreFlags {
  entry?: string;
  json?: boolean;
}

/** As a shell takes it. */
function word(text: string): string {
  if (/^[\w./:-]+$/.test(text)) return text;
  return process.platform === "win32" ? `"${text.replaceAll('"', '""')}"` : `'${text.replaceAll("'", "'\\''")}'`;
}

function entryLine(entry: ImportedEntry): string {
  const flags = (["suite", "machine"] as const)
    .filter((part) => entry[part] !== DEFAULT_LINE[part])
    .map((part) => ` --${part} ${word(entry[part])}`);
  const advice = flags.length > 0 && entry.runs > 0 ? `. Pass${flags.join("")} to check and record.` : "";
  return `  ${quoted(entry.entry)}: ${plural(entry.runs, "run")}${advice}`;
}

function skippedLines({ pullRequests, unusable, figures }: Skipped): string[] {
  const parts = [
    pullRequests > 0 && plural(pullRequests, "pull-request run"),
    unusable > 0 && plural(unusable, "unusable run"),
    figures > 0 && `${plural(figures, "figure")} without a value`,
  ].filter(Boolean);
  return parts.length > 0 ? [`Skipped ${parts.join(", ")}.`] : [];
}

function summary({ entries, added, known, skipped }: Imported, location: string): string {
  const head = `Imported ${plural(added, "run")} into ${location}${known > 0 ? `, which held ${known} already` : ""}.`;
  return [head, ...entries.map(entryLine), ...skippedLines(skipped)]
    .map((line) => `${notACommand(visible(line))}\n`)
    .join("");
}

/** A history counts only for the suite of its name. */
function unusedSuites({ entries }: Imported, { file, suites = {} }: Config): string[] {
  const names = Object.keys(suites);
  return entries
    .filter(({ suite, runs }) => runs > 0 && names.length > 0 && !names.includes(suite))
    .map(
      ({ suite }) =>
        `${file} has no suite ${quoted(suite)}, so \`run\` and CI will not use its history. ` +
        `Give one of its suites (${listed(names)}) that name.`,
    );
}

async function run(file: string, flags: Flags): Promise<void> {
  const config = await loadConfig(flags.config);
  const history = await readActionHistory(file, { entry: flags.entry });
  if ([...history.entries.values()].every((runs) => runs.length === 0)) {
    warn(history.warnings);
    const advice = "Pass the history that the default branch's workflow writes.";
    throw new PacegateError(["there are no runs to import.", ...skippedLines(history.skipped), advice].join(" "), {
      file,
    });
  }
  if ((await storeSpec(flags.store, config)).startsWith("artifacts:")) {
    throw new PacegateError(
      "an artifacts: store takes no import. Use a branch, as in `pacegate init --store git:gh-pages`.",
    );
  }
  const { store, given } = await historyOf(flags, config, { writing: true });
  // The config's suite is a default, and so no mistake beside several entries.
  const suite = history.entries.size > 1 ? flags.suite : given.suite;
  const imported = await importHistory(store, history, { ...given, suite });
  imported.warnings.push(...unusedSuites(imported, config));
  warn(imported.warnings);
  await print(flags.json ? jsonReport(imported) : summary(imported, store.location));
}

export function define(command: Command): void {
  command
    .argument("<file>", "the action's data.js or external JSON file, or - for standard input")
    .option("--entry <name>", "import only the entry of this name")
    .option("--json", "print the counts as JSON")
    .option("--config <file>", "use this in place of the nearest pacegate.yml")
    .addHelpText(
      "after",
      "\nExample:\n  git show origin/gh-pages:dev/bench/data.js | pacegate import - --store git:gh-pages --entry Benchmark --suite criterion",
    )
    .action(run);
  addStoreFlags(command);
}
