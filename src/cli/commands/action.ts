// The command behind action.yml.

import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import type { Command } from "commander";
import { argumentsOf, INPUTS, linesOf, takeInputs } from "../../ci/inputs.js";
import { setOutputs } from "../../ci/session.js";
import { runCi, stepFolder } from "../action.js";

async function run(command: Command): Promise<void> {
  const inputs = takeInputs(Object.keys(INPUTS));
  const args = argumentsOf(inputs, stepFolder());
  // upload-artifact refuses a path with `..` in it, and a name that the run has used.
  const raw = [...linesOf(inputs.results), ...linesOf(inputs.reports)].map((path) => resolve(path));
  if (raw.length > 0) setOutputs({ "raw-name": `pacegate-raw-${randomBytes(4).toString("hex")}`, "raw-paths": raw });
  await runCi(command, args);
}

export function define(command: Command): void {
  command.action(() => run(command));
}
