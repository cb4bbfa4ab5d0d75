// Keeps the two sides of a race apart. If both ran the same code, any slowdown would pass.

import type { Git } from "../../git/git.js";
import { type Case, fill } from "../../model/suite.js";
import type { Variables } from "../../model/workspace.js";
import { reachableStatements, statementsOf, textOf } from "./commands.js";
import { checkPython, ownPython } from "./python.js";
import { checkCase, checkStaysInTree, outputsOf } from "./refusals.js";
import type { Side } from "./side.js";
import { checkVariables, ownVariables } from "./variables.js";

export { NotSeparable, type Side } from "./side.js";

/** Before anything is built: refuses cases whose two sides would share code. `git.env` is the user's environment. */
export async function checkSeparable(git: Git, cases: Case[]): Promise<void> {
  const checkout = await git.topLevel();
  for (const one of cases) {
    const added = Object.entries(one.suite.env ?? {}).map(([name, value]) => [name, fill(value, one.params)]);
    await checkCase(git, checkout, one, { ...git.env, ...Object.fromEntries(added) });
  }
}

/**
 * Returns the environment for a side's set-up, commands, server and tear-down. Call it once for each set-up, before
 * that runs. `env` is the user's with the suite's on top, and `cwd` is the case's folder on this side.
 */
export async function isolate(side: Side, one: Case, cwd: string, env: Variables): Promise<Variables> {
  checkStaysInTree(side, one, cwd);
  const statements = reachableStatements(one, cwd);
  const outputs = statementsOf(one, one.suite.setup).flatMap(outputsOf);
  return ownPython(side, one, { cwd, env: ownVariables(side, cwd, env, textOf(statements), outputs) }, statements);
}

/** After the set-up, with the environment that `isolate` gave: refuses a side that would still run another's code. */
export async function checkIsolated(side: Side, one: Case, cwd: string, env: Variables): Promise<void> {
  checkVariables(side, one, cwd, env);
  await checkPython(side, one, { cwd, env }, reachableStatements(one, cwd));
}
