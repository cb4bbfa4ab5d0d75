import type { Command } from "commander";
import { defineList } from "../history/list.js";
import { defineShow } from "../history/show.js";
import { defineUpkeep } from "../history/upkeep.js";
import { defineWaive } from "../history/waive.js";

export function define(command: Command): void {
  command.addHelpText(
    "after",
    "\n`pacegate history list --help` gives the flags.\n\nExample:\n  pacegate history --store git:pacegate-data --since 14d",
  );
  defineList(command);
  defineShow(command);
  defineWaive(command);
  defineUpkeep(command);
}
