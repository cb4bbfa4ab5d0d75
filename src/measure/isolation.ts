import { slashed } from "../formats/input/files.js";
import type { Git } from "../git/git.js";
import { PacegateError } from "../model/error.js";
import type { Case } from "../model/suite.js";
import type { Variables } from "../model/workspace.js";

export interface Side {
  checkout: string;
  tree: string;
  folder: string;
}

class NotSeparable extends PacegateError {}

export async function isolate(_side: Side, _one: Case, _cwd: string, env: Variables): Promise<Variables> {
  return env;
}

export async function checkIsolated(_side: Side, _one: Case, _cwd: string, _env: Variables): Promise<void> {}

/** A path into the user's checkout gives both commits the same file, and so hides any change in it. */
export async function checkSeparable(git: Git, cases: Case[]): Promise<void> {
  const top = await git.topLevel();
  const words = cases.flatMap(({ suite: { command, setup, cwd, server } }) =>
    [command, setup ?? [], cwd ?? [], server?.command ?? []].flat(),
  );
  for (const path of new Set(
    words.flatMap((word) => slashed(word).split(/[\s"'=]/)).filter((word) => word.startsWith(`${top}/`)),
  )) {
    if (!(await git.ask(["ls-files", "--", path]))) continue;
    throw new NotSeparable(
      `${path} is in your checkout, so both commits would use that one copy. Write a relative path.`,
    );
  }
}
