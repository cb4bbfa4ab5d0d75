// Runs a suite's `profile` command on both sides of a race, once the timed runs are over.

import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readProfiles } from "../../formats/profiles/read.js";
import type { Row } from "../../model/comparison.js";
import { PacegateError } from "../../model/error.js";
import { groupBy } from "../../model/group.js";
import type { Profile } from "../../model/profile.js";
import { failureOf, type Pairs } from "../../model/run.js";
import { type Case, type CommandLine, PROFILE_DIR, withCaseParams } from "../../model/suite.js";
import { sum } from "../../stats/quantiles.js";
import { namesIn } from "../files.js";
import type { CaseRunner } from "../runner.js";
import { filteredCase } from "./filter.js";

/** Repeats let a difference be told from noise. They are made only while all of them fit into these seconds. */
const REPEATS = { most: 3, seconds: 30 };

type SideName = keyof Pairs;
const SIDES = { base: "the base", head: "the change" };

interface ProfileOptions {
  /** Ends a profiler as hung after this many seconds, unless the suite has a timeout of its own. */
  hangsAfter: number;
  /** Which of a race's profiled benchmarks this is. */
  index: number;
}

/** The command that profiles one row's benchmark. `alone` is false if other benchmarks run with it. */
function commandFor(runner: CaseRunner, one: Case, command: CommandLine, benchmark: string) {
  const catalog = runner.catalogs.get(one.name);
  const all = catalog?.measurements ?? [];
  const wanted = all.filter((measurement) => withCaseParams(one, measurement).benchmark === benchmark);
  const filtered = catalog && filteredCase({ ...one, suite: { ...one.suite, command } }, catalog, wanted);
  return { command, params: one.params, ...filtered, alone: Boolean(filtered) || wanted.length === all.length };
}

/** The files that one rank wrote in one run are its parts, such as its processes, and not repeats. */
function joined(parts: Profile[]): Profile[] {
  return [...groupBy(parts, ({ rank }) => rank ?? 0).values()].map((own) => ({
    ...own[0],
    steps: own.every(({ steps }) => steps) ? sum(own.map(({ steps = 0 }) => steps)) : undefined,
    elapsed: sum(own.map(({ elapsed = 0 }) => elapsed)) || undefined,
    communication: sum(own.map(({ communication = 0 }) => communication)),
    roots: own.flatMap(({ roots }) => roots),
  }));
}

/** Profiles one row's benchmark on each side in turn. Throws if a profiler fails, hangs or writes nothing. */
export async function profileRow(
  runners: Record<SideName, CaseRunner>,
  one: Case,
  row: Row,
  { hangsAfter, index }: ProfileOptions,
): Promise<Record<SideName, Profile[]> & { alone: boolean }> {
  const found = { base: [] as Profile[], head: [] as Profile[], alone: true };
  const start = performance.now();
  for (let repeat = 1; repeat <= REPEATS.most; repeat++) {
    for (const side of ["base", "head"] as const) {
      const runner = runners[side];
      // Profiles can be huge, so they stay out of the logs, which CI uploads.
      const all = join(runner.context.side?.folder ?? runner.context.output, "profiles");
      if (index === 0 && repeat === 1) rmSync(all, { recursive: true, force: true, maxRetries: 3 });
      const folder = join(all, `${index + 1}-${repeat}`);
      mkdirSync(folder, { recursive: true });
      const { benchmark } = side === "base" ? (row.formerly ?? row) : row;
      const { command, params, alone } = commandFor(runner, one, one.suite.profile ?? "", benchmark);
      const filtered = { command, params: { ...params, [PROFILE_DIR]: folder } };
      const failure = failureOf(
        await runner.measure(one, { filtered, hangsAfter, warmup: 1, repeat: 0, profiling: true }),
      );
      if (failure) throw new PacegateError(`on ${SIDES[side]}, the command ${failure}`);
      if (namesIn(folder).length === 0)
        throw new PacegateError(`on ${SIDES[side]}, the command wrote nothing into {${PROFILE_DIR}}.`);
      found[side].push(...joined(await readProfiles([folder])));
      found.alone &&= alone;
    }
    const seconds = (performance.now() - start) / 1000;
    if ((seconds / repeat) * (repeat + 1) > REPEATS.seconds) break;
  }
  return found;
}
