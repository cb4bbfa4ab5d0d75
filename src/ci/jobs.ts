// The jobs of a workflow that measures: which suites are due, and what each job hands to the next.

import { fileNameFor } from "../disk/paths.js";
import type { Project } from "../gate/project.js";
import { casesOf } from "../gate/running/cases.js";
import { PacegateError } from "../model/error.js";
import type { Suite } from "../model/suite.js";
import { DEFAULT_RUNNER } from "./names.js";

/** What `ci plan` decided, which a workflow hands to the job that judges. */
export interface Plan {
  suites: string[];
  /** Those of them that pass with no measuring, since the change touches none of their `paths`. */
  untouched?: string[];
  /** These two are for a run that a comment started, whose event does not name them. */
  pull?: number;
  head?: string;
  /** It covers less than the gate does, so it leaves the required check alone. */
  narrowed?: boolean;
  failFast?: boolean;
  /** Only the set-ups run. */
  buildOnly?: boolean;
  /** The cases' logs are printed. */
  verbose?: boolean;
}

/** One entry of a workflow's matrix. */
export interface Job extends Pick<Plan, "failFast" | "buildOnly" | "verbose"> {
  /** Unique within a role, and fit for an artifact's name. */
  id: string;
  /** The first run, the second on a fresh runner, or a run of the branch's base. */
  role: "first" | "again" | "base";
  suite: string;
  shard?: string;
  runner: string[];
  /** The commit to check out. */
  ref: string;
  /** The commit to race against, or true for the merge base. */
  race?: string | true;
}

/** How the jobs that measured ended: `toJSON(needs)`. */
export type Needs = Record<string, { result?: string } | undefined>;

function jsonParser<T>(fits: (value: Partial<T>) => boolean): (written: string) => T {
  return (written) => {
    try {
      const value = JSON.parse(written);
      if (fits(value)) return value;
    } catch {
      // Text that is no JSON gets the same advice.
    }
    throw new PacegateError("pass the JSON that the earlier job gave, as it is.");
  };
}

export const parsePlan = jsonParser<Plan>(({ suites }) => Array.isArray(suites));
export const parseJob = jsonParser<Job>(({ suite, role }) => typeof suite === "string" && typeof role === "string");
export const parseNeeds = jsonParser<Needs>((needs) => typeof needs === "object" && needs !== null);

/** The suites that the required check waits for on a pull request with these labels, unless `expect` names them. */
export function expectedSuites({ config }: Project, labels: string[], expect?: string[]): string[] {
  const due = ({ when = "always" }: Suite) => when === "always" || labels.some((label) => when === `label:${label}`);
  return expect ?? Object.entries(config.suites ?? {}).flatMap(([name, suite]) => (due(suite) ? name : []));
}

/** In the first run, only the suites that always race do so. `race` true stands for the merge base. */
export function jobsOf(
  project: Project,
  { suites, untouched = [], failFast, buildOnly, verbose }: Plan,
  role: Job["role"],
  ref: string,
  race?: Job["race"],
): Job[] {
  return suites.flatMap((suite) => {
    const { definition, machine, paired } = project.suite(suite);
    if (!definition || untouched.includes(suite)) return [];
    const count = definition.shards ? Math.min(definition.shards, casesOf(suite, definition, project.root).length) : 1;
    const runner = project.config.ci?.runners?.[machine] ?? [DEFAULT_RUNNER];
    return Array.from({ length: count }, (_, at): Job => {
      const [id, shard] = [`${fileNameFor(suite)}-${at + 1}`, count > 1 ? `${at + 1}/${count}` : undefined];
      return {
        id,
        role,
        suite,
        shard,
        runner,
        ref,
        race: role === "first" && paired !== "always" ? undefined : race,
        failFast,
        buildOnly,
        verbose,
      };
    });
  });
}

/** Reads a list of suites, such as `kernels, serving`. A trailing comma names none. */
export function parseSuites(written: string): string[] {
  const names = written.split(",").flatMap((name) => name.trim() || []);
  // With no suite to wait for, the check would pass unmeasured.
  if (names.length === 0) throw new PacegateError("name at least one suite to expect.");
  return names;
}
