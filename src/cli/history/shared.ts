import type { Command } from "commander";
import { type Config, loadConfig } from "../../config/load.js";
import { type History, loadHistory } from "../../history/lines.js";
import { parseMoment } from "../../model/age.js";
import type { Store } from "../../stores/store.js";
import { argument } from "../flags.js";
import { print, warn } from "../output.js";
import { addStoreFlags, historyOf, type StoreFlags } from "../store.js";

export interface HistoryFlags extends StoreFlags {
  base?: string;
  json?: boolean;
  all?: boolean;
}

export const moment: (written: string) => number = argument(parseMoment);

/** Without --suite and --machine, these commands cover every suite and machine. */
export function addHistoryFlags(command: Command, example: string): Command {
  command.addHelpText("after", `\nExample:\n  pacegate ${example}`);
  addStoreFlags(command, "all");
  return command.option("--config <file>", "use this in place of the nearest pacegate.yml").optionsGroup("Options:");
}

export function addBaseFlag(command: Command): Command {
  return command.option("--base <ref>", "the branch to follow (default: the default branch)");
}

export async function readHistory(flags: HistoryFlags): Promise<History & { store: Store; config: Config }> {
  const config = await loadConfig(flags.config);
  const { store, given } = await historyOf(flags, config);
  const history = await loadHistory(store, given, flags.base ?? config.base);
  warn(history.warnings);
  return { ...history, store, config };
}

export function printLines(lines: string[]): Promise<void> {
  return print(`${lines.join("\n")}\n`);
}
