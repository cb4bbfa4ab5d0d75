import type { Command } from "commander";
import { clean } from "../../gate/running/paired.js";
import type { Terminal } from "../terminal.js";

export function define(command: Command, terminal: Terminal): void {
  command.addHelpText("after", "\nExample:\n  pacegate clean").action(async () => {
    const removed = await terminal.project({}, clean, { config: false });
    await terminal.say(...(removed.length > 0 ? removed.map((folder) => `Removed ${folder}`) : ["Nothing to remove."]));
  });
}
