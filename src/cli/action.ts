// What the two actions' hidden commands share.

import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { define } from "./commands/ci.js";

/** A folder of this step's own, which the runner removes with the job. */
export function stepFolder(): string {
  return mkdtempSync(join(process.env.RUNNER_TEMP ?? tmpdir(), "pacegate-"));
}

/** Runs `pacegate ci` in this process, so that a cancelled job's signal reaches it. */
export async function runCi(caller: Command, args: string[]): Promise<void> {
  const ci = new Command("ci").copyInheritedSettings(caller);
  ci.showHelpAfterError("Each of these flags comes from the action's input of the same name.");
  define(ci);
  await ci.parseAsync(args, { from: "user" });
}
