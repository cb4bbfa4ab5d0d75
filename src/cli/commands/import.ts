import type { Command } from "commander";
import { describeSkipped, type Imported, importFile } from "../../gate/history/import.js";
import { DEFAULT_NAMES } from "../../model/history.js";
import { jsonDocument } from "../../model/text/output.js";
import { plural, quoted } from "../../model/text/words.js";
import { addStoreFlags, configOption, type ProjectFlags } from "../flags.js";
import type { Terminal } from "../terminal.js";

/** Quotes a word for the user's shell. */
function word(text: string): string {
  if (/^[\w./:-]+$/.test(text)) return text;
  return process.platform === "win32" ? `"${text.replaceAll('"', '""')}"` : `'${text.replaceAll("'", "'\\''")}'`;
}

function entryLine(entry: Imported["entries"][number]): string {
  const flags = (["suite", "machine"] as const)
    .filter((part) => entry[part] !== DEFAULT_NAMES[part])
    .map((part) => ` --${part} ${word(entry[part])}`);
  const advice = flags.length > 0 && entry.runs > 0 ? `. Pass${flags.join("")} to check and record.` : "";
  return `  ${quoted(entry.entry)}: ${plural(entry.runs, "run")}${advice}`;
}

export function define(command: Command, terminal: Terminal): void {
  command
    .argument("<file>", "the data.js or external JSON file of github-action-benchmark, or - for standard input")
    .option("--entry <name>", "import only the entry of this name")
    .option("--json", "print the counts as JSON")
    .addOption(configOption())
    .addHelpText(
      "after",
      "\nExample:\n  git show origin/gh-pages:dev/bench/data.js | pacegate import - --store git:gh-pages --entry Benchmark --suite criterion",
    )
    .action(async (file: string, flags: ProjectFlags & { entry?: string; json?: boolean }) => {
      const { location, ...imported } = await terminal.project(flags, (project) =>
        importFile(project, file, flags.entry),
      );
      if (flags.json) return terminal.print(jsonDocument(imported));
      const { entries, added, known, skipped } = imported;
      const head = `Imported ${plural(added, "run")} into ${location}${known > 0 ? `, which held ${known} already` : ""}.`;
      await terminal.say(head, ...entries.map(entryLine), ...describeSkipped(skipped));
    });
  addStoreFlags(command);
}
