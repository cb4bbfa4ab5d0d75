// The table of commands, and how any of them ends.

import { format } from "node:util";
import { Command, CommanderError } from "commander";
import { PacegateError } from "../model/error.js";
import * as compare from "./commands/compare.js";
import { type Host, Terminal } from "./terminal.js";

/** Set by the build. */
declare const VERSION: string;

type Load = () => Promise<{ define(command: Command, terminal: Terminal): void }>;

/**
 * The commands by task, as `--help` lists them. One with no description is hidden.
 * Beside `compare`, only the command that is named is loaded, which keeps the start quick.
 */
const COMMANDS: Record<string, [name: string, description: string, load: Load][]> = {
  "Set up:": [
    ["init", "write pacegate.yml and a CI workflow for this project", () => import("./commands/init.js")],
    ["read", "show what pacegate reads from result files", () => import("./commands/read.js")],
    ["import", "import a history from github-action-benchmark", () => import("./commands/import.js")],
  ],
  "Measure and judge:": [
    ["run", "run benchmarks, or race two commits on this machine", () => import("./commands/run.js")],
    ["compare", "judge result files against a baseline file", async () => compare],
    ["check", "judge result files against the history", () => import("./commands/check.js")],
    ["accept", "update a golden file (a committed baseline), or create one", () => import("./commands/accept.js")],
    ["clean", "remove the checkouts and builds that races have kept", () => import("./commands/clean.js")],
  ],
  "Find the cause of a slowdown:": [
    ["explain", "compare profiles to find the function that became slower", () => import("./commands/explain.js")],
    ["bisect", "find the commit that made a benchmark slower", () => import("./commands/bisect.js")],
    ["ranks", "find the rank that holds up a distributed job", () => import("./commands/ranks.js")],
    ["experts", "show how evenly a mixture-of-experts model is loaded", () => import("./commands/experts.js")],
  ],
  "Keep a history:": [
    ["record", "add result files to the history", () => import("./commands/record.js")],
    ["history", "list, export and edit the recorded runs", () => import("./commands/history.js")],
    ["report", "write the history's dashboard, or chart files side by side", () => import("./commands/report.js")],
    ["calibrate", "replay the history to see how often the gate would fail", () => import("./commands/calibrate.js")],
  ],
  "Run in CI:": [
    ["ci", "judge, report and record results for a CI event", () => import("./commands/ci.js")],
    ["triage", "open and close issues for regressions on the default branch", () => import("./commands/triage.js")],
    ["action", "", () => import("./commands/action.js")],
    ["compat", "", () => import("./commands/action.js")],
  ],
};

const EPILOGUE = `
Exit codes:
  0  The gate passed, possibly with warnings.
  1  The gate failed.
  2  There is no verdict, because of an error or too little data.

\`pacegate COMMAND --help\` lists a command's arguments and flags.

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
    .version(VERSION, "-V, --version", "print the version")
    .helpOption("-h, --help", "show this help")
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
    for (const [task, commands] of Object.entries(COMMANDS)) {
      program.commandsGroup(task);
      for (const [name, description, load] of commands) {
        const command = program.command(name, { hidden: !description }).description(description);
        command.showHelpAfterError(`\`pacegate ${name} --help\` lists the arguments and flags.`);
        if (name === named) (await load()).define(command, terminal);
      }
    }
    program.commandsGroup("Get help:").helpCommand("help [command]", "show the arguments and flags of a command");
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
