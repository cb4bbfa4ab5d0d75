// The table of commands, and how any of them ends.

import { format } from "node:util";
import { Command, CommanderError } from "commander";
import { PacegateError } from "../model/error.js";
import * as compare from "./commands/compare.js";
import { type Host, Terminal } from "./terminal.js";

/** Set by the build. */
declare const VERSION: string;

type Load = () => Promise<{ define(command: Command, terminal: Terminal): void }>;

/** Beside `compare`, only the command that is named is loaded, which keeps the start quick. One with no description is hidden. */
const COMMANDS: [name: string, description: string, load: Load][] = [
  ["compare", "judge results against a baseline", async () => compare],
  ["record", "store results in the history", () => import("./commands/record.js")],
  ["check", "judge results against the stored history", () => import("./commands/check.js")],
  ["run", "run suites or a command; race two commits", () => import("./commands/run.js")],
  ["bisect", "find the commit that made a benchmark slower", () => import("./commands/bisect.js")],
  ["explain", "find the function that made it slower, from profiles", () => import("./commands/explain.js")],
  ["clean", "remove the trees and builds that races keep", () => import("./commands/clean.js")],
  ["ci", "do the right thing for a CI event", () => import("./commands/ci.js")],
  ["history", "list, show, export and tidy the stored runs", () => import("./commands/history.js")],
  ["triage", "open and close issues for regressions on main", () => import("./commands/triage.js")],
  ["calibrate", "replay the history: is the gate safe to block?", () => import("./commands/calibrate.js")],
  ["report", "chart files side by side, or the history", () => import("./commands/report.js")],
  ["ranks", "find the rank that the others wait for", () => import("./commands/ranks.js")],
  ["read", "show what pacegate sees in result files", () => import("./commands/read.js")],
  ["experts", "show the load on a mixture of experts", () => import("./commands/experts.js")],
  ["accept", "update a golden file, or write a new one", () => import("./commands/accept.js")],
  ["import", "bring in a github-action-benchmark history", () => import("./commands/import.js")],
  ["init", "write pacegate.yml and a workflow", () => import("./commands/init.js")],
  ["action", "", () => import("./commands/action.js")],
  ["compat", "", () => import("./commands/action.js")],
];

const EPILOGUE = `
Exit codes: 0 pass or warn, 1 the gate failed, 2 no verdict.

Example:
  pacegate compare main.csv branch.csv`;

function fail(terminal: Terminal, error: unknown): void {
  // Exit code 1 means that the gate failed, so even a bug must not end with it.
  terminal.exitCode = 2;
  if (error instanceof PacegateError) terminal.complain(error.message);
  else if (error instanceof Error && "syscall" in error)
    terminal.complain(`${error.message}. Check the path, its permissions and the disk.`);
  else if (!(error instanceof CommanderError))
    terminal.host.writeError(format("pacegate has a bug. Please report it:\n%O\n", error));
}

/** Runs one command line, and returns its exit code. */
export async function runCommand(args: string[], host: Host): Promise<number> {
  const terminal = new Terminal(host, args);
  let help = "";
  const program = new Command("pacegate")
    .description("The performance gate for CI.")
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: (text) => {
        help += text;
      },
      writeErr: host.writeError,
      outputError: (text) => terminal.complain(text.replace(/^error: /, "").trimEnd()),
    })
    .addHelpText("after", EPILOGUE);
  try {
    const named = args[0] === "help" ? args[1] : args[0];
    for (const [name, description, load] of COMMANDS) {
      const command = program.command(name, { hidden: !description }).description(description);
      command.showHelpAfterError(`\`pacegate ${name} --help\` lists the arguments and flags.`);
      if (name === named) (await load()).define(command, terminal);
    }
    await program.parseAsync(args, { from: "user" }).catch((error) => {
      // commander ends by throwing once it has given the help or the version.
      if (!(error instanceof CommanderError && error.exitCode === 0)) throw error;
      return terminal.print(help);
    });
  } catch (error) {
    fail(terminal, error);
  }
  return terminal.exitCode;
}
