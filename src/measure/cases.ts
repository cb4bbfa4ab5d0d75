// From the declared suites to the cases to run.

import { escapePath, globSync } from "tinyglobby";
import { slashed } from "../disk/paths.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { escapeRegExp, matches, type Params } from "../model/names.js";
import type { Shard } from "../model/shard.js";
import { type Case, type Suite, suffixOf } from "../model/suite.js";
import { closest } from "../model/text/suggest.js";
import { listed, quoted } from "../model/text/words.js";

interface Selection {
  /** Patterns. With neither these nor tags, every suite is chosen. */
  suites?: string[];
  tags?: string[];
  /** Patterns for a case's name, or a part of it. */
  cases?: string[];
}

/** `cases/{task}/{case}.yaml` gives a case for each file that fits. */
function foundInTree(pattern: string, cwd: string): Params[] {
  const parts = slashed(pattern)
    .replace(/^\.\//, "")
    .split(/\{([A-Za-z_][\w-]*)\}/);
  const names = parts.filter((_, at) => at % 2 === 1);
  const shape = new RegExp(`^${parts.map((part, at) => (at % 2 === 1 ? "([^/]+)" : escapeRegExp(part))).join("")}/?$`);
  const glob = parts.map((part, at) => (at % 2 === 1 ? "*" : escapePath(part))).join("");
  return globSync(glob, { cwd, onlyFiles: false, expandDirectories: false })
    .sort()
    .flatMap((path): Params[] => {
      const values = shape.exec(path)?.slice(1) ?? [];
      const params = Object.fromEntries(names.map((name, at) => [name, values[at] ?? ""]));
      return values.length > 0 && names.every((name, at) => params[name] === values[at]) ? [params] : [];
    });
}

function paramsOf({ matrix = {} }: Suite, root: string): Params[] {
  if (typeof matrix === "string") return foundInTree(matrix, root);
  if (Array.isArray(matrix)) return matrix;
  return Object.entries(matrix).reduce<Params[]>(
    (cases, [name, values]) => cases.flatMap((params) => values.map((value) => ({ ...params, [name]: value }))),
    [{}],
  );
}

export function casesOf(suiteName: string, suite: Suite, root: string): Case[] {
  const cases = paramsOf(suite, root).map((params) => ({
    name: suiteName + suffixOf(params),
    suiteName,
    suite,
    params,
  }));
  if (cases.length === 0) {
    const cause =
      typeof suite.matrix === "string" ? `no file matches ${quoted(suite.matrix, 200)}` : "its matrix is empty";
    throw new PacegateError(`the suite ${quoted(suiteName)} has no case: ${cause}. Check its matrix in pacegate.yml.`);
  }
  const twice = [...groupBy(cases, ({ name }) => name)].find(([, same]) => same.length > 1);
  if (twice) throw new PacegateError(`the case ${quoted(twice[0])} is in the matrix twice. Keep one of them.`);
  return cases;
}

function checkFits(kind: string, patterns: string[], names: string[]): void {
  const unknown = patterns.find((pattern) => !names.some((name) => matches(pattern, name)));
  if (unknown === undefined) return;
  const guess = closest(unknown, names);
  const known = names.length > 0 ? `There are ${listed([...new Set(names)], 20)}.` : "There are none.";
  throw new PacegateError(
    `there is no ${kind} ${quoted(unknown)}. ${guess ? `Did you mean ${quoted(guess)}?` : known}`,
  );
}

/** The names of the suites that any of the names or tags choose. */
export function selectSuites(suites: Record<string, Suite>, { suites: names = [], tags = [] }: Selection): string[] {
  const tagsOf = (name: string) => suites[name]?.tags ?? [];
  const all = Object.keys(suites);
  checkFits("suite", names, all);
  checkFits("tag", tags, all.flatMap(tagsOf));
  const fits = (patterns: string[], name: string) => patterns.some((pattern) => matches(pattern, name));
  if (names.length + tags.length === 0) return all;
  return all.filter((name) => fits(names, name) || tagsOf(name).some((tag) => fits(tags, tag)));
}

export function selectCases(suites: Record<string, Suite>, root: string, selection: Selection): Case[] {
  const cases = selectSuites(suites, selection).flatMap((name) => casesOf(name, suites[name] as Suite, root));
  const patterns = selection.cases ?? [];
  const fits = (pattern: string, { name }: Case) => matches(`* ${pattern} *`, ` ${name} `);
  const unknown = patterns.find((pattern) => !cases.some((one) => fits(pattern, one)));
  if (unknown) throw new PacegateError(`no case matches ${quoted(unknown)}. \`pacegate run --list\` lists them.`);
  return patterns.length > 0 ? cases.filter((one) => patterns.some((pattern) => fits(pattern, one))) : cases;
}

/** Deals the cases out in turn. A suite with fewer cases than there are jobs has fewer shards of its own. */
export function shardOf(cases: Case[], { index, count }: Shard): { cases: Case[]; shards: Map<string, Shard> } {
  const shards = new Map<string, Shard>();
  for (const [suite, places] of groupBy(cases.keys(), (at) => cases[at]?.suiteName)) {
    const jobs = [...new Set(places.map((at) => (at % count) + 1))].sort((a, b) => a - b);
    if (jobs.includes(index)) shards.set(suite, { index: jobs.indexOf(index) + 1, count: jobs.length });
  }
  return { cases: cases.filter((_, at) => at % count === index - 1), shards };
}
