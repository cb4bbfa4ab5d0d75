// Finds the mistakes in the cases before any of them has used a GPU's time.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { formatsFor } from "../formats/registry.js";
import { messageOf, PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { type Case, fill, placeholdersIn } from "../model/suite.js";
import { closest } from "../model/text/suggest.js";
import { quoted } from "../model/text/words.js";
import { variableFor } from "./template.js";

const MOST_MISTAKES = 20;

function unknownPlaceholders({ suite, params }: Case): string[] {
  const { command, setup, teardown, server, cwd, results, golden, env = {}, matrix } = suite;
  const names = Array.isArray(matrix) ? matrix.flatMap(Object.keys) : Object.keys(params);
  const unknown = (templates: Parameters<typeof placeholdersIn>[0][]) =>
    templates.flatMap(placeholdersIn).filter((name) => !Object.hasOwn(params, name));
  // A command may have braces of its own, as awk's `{print}`.
  const likely = unknown([command, setup, teardown, server?.command, Object.values(env)]).filter((name) =>
    closest(name, names),
  );
  return [...unknown([cwd, results, golden, server?.ready]), ...likely].map((name) => {
    const guess = closest(name, Object.keys(params));
    return `{${name}} is not one of its parameters.${guess ? ` Did you mean {${guess}}?` : ""}`;
  });
}

async function mistakesIn(one: Case, root: string, check: (one: Case) => Promise<unknown>): Promise<string[]> {
  const { suite, params } = one;
  const mistakes = unknownPlaceholders(one);
  if (mistakes.length > 0) return mistakes;
  if ([suite.command].flat().join("").trim() === "") mistakes.push("its command is empty.");
  for (const [variable, names] of groupBy(Object.keys(params), variableFor)) {
    if (names.length > 1) mistakes.push(`${names.join(" and ")} would both be ${variable}. Rename one.`);
  }
  const cwd = fill(suite.cwd ?? ".", params);
  if (!statSync(resolve(root, cwd), { throwIfNoEntry: false })?.isDirectory()) {
    mistakes.push(`its folder ${quoted(cwd, 200)} does not exist.`);
  }
  try {
    formatsFor(suite.read ?? {});
    await check(one);
  } catch (error) {
    if (!(error instanceof PacegateError)) throw error;
    mistakes.push(messageOf(error));
  }
  return mistakes;
}

/** Reports every mistake at once. `check` makes any further test of a case, and throws if it fails. */
export async function validateCases(
  cases: Case[],
  root: string,
  check: (one: Case) => Promise<unknown>,
): Promise<void> {
  const mistakes: string[] = [];
  for (const one of cases) {
    mistakes.push(...(await mistakesIn(one, root, check)).map((mistake) => `${one.name}: ${mistake}`));
  }
  if (mistakes.length === 0) return;
  const more = mistakes.length > MOST_MISTAKES ? [`and ${mistakes.length - MOST_MISTAKES} more`] : [];
  throw new PacegateError(["nothing was run.", ...mistakes.slice(0, MOST_MISTAKES), ...more].join("\n"));
}
