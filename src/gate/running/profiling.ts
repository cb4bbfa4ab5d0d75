// Why a race ended red: both sides are profiled for the worst rows, and the profiles are compared.

import { isAbsolute, posix, relative, resolve } from "node:path";
import { explainProfiles } from "../../diagnose/profiles/explain.js";
import { scaledTo } from "../../diagnose/profiles/sides.js";
import { slashed } from "../../disk/paths.js";
import { Git } from "../../git/git.js";
import { profileRow } from "../../measure/race/profile.js";
import type { Race } from "../../measure/race/race.js";
import type { CaseRunner } from "../../measure/runner.js";
import { cwdOf } from "../../measure/template.js";
import { isSlow, type Row, worseOf } from "../../model/comparison.js";
import { messageOf } from "../../model/error.js";
import { groupBy } from "../../model/group.js";
import type { CallNode, Profile } from "../../model/profile.js";
import { MOST_EXPLAINED, type Profiled } from "../../model/profile.js";
import type { Case } from "../../model/suite.js";
import { quotedName } from "../../model/text/words.js";
import type { Project } from "../project.js";
import { boundedExplanation } from "./profiled-file.js";

/** A profiler may take this many times a plain run, since tracing is slow, and some seconds more to build and to write. */
const HANGS_AFTER = { runs: 20, seconds: 120 };
/** No further benchmark is profiled once this many seconds are spent. */
const ENOUGH_SECONDS = 120;

const isSpeed = ({ unit }: Row) => unit === "s" || unit.endsWith("/s");
/** Where the time goes says nothing of a size. */
const isMemory = ({ unit, metric }: Row) => unit === "B" || /alloc/i.test(metric);

function* nodesOf({ roots }: Profile): Generator<CallNode> {
  const left = [...roots];
  for (let node = left.pop(); node; node = left.pop()) {
    yield node;
    for (const child of node.children) left.push(child);
  }
}

/** Sampled profiles of one benchmark are scaled, so that a step costs what the race measured. */
function sidesOf({ base, head, alone }: { base: Profile[]; head: Profile[]; alone: boolean }, row: Row) {
  const [sides, ratio] = [{ before: base, after: head }, 1 + worseOf(row)];
  const sampled = [...base, ...head].every(({ period, steps }) => period !== undefined && steps === undefined);
  if (!alone || !sampled || !isSpeed(row) || !Number.isFinite(ratio)) return sides;
  return scaledTo(sides, ratio, row.unit === "s" ? (row.baseline ?? undefined) : undefined);
}

const pathsIn = (listing = "") => listing.split("\0").filter(Boolean);

/** Gives the project's own files their paths in the repository, since the two trees have different roots. */
async function relocate(project: Project, { context }: CaseRunner, one: Case, profiles: Profile[]): Promise<void> {
  const tree = context.side?.tree ?? context.root;
  const cwd = cwdOf(one, context.root);
  const tracked = new Set(pathsIn(await new Git(tree, project.git.env).ask(["ls-files", "-z"])));
  const byName = groupBy([...tracked], (path) => posix.basename(path));
  const locate = (file: string) => {
    const inTree = slashed(relative(tree, resolve(cwd, file)));
    if (tracked.has(inTree) || (isAbsolute(file) && !/^\.\.\/|^[a-z]:/i.test(inTree))) return inTree;
    // PyTorch writes a path from the entry of sys.path that it was found under.
    const [only, ...others] = (byName.get(posix.basename(file)) ?? []).filter((path) =>
      `/${path}`.endsWith(`/${file}`),
    );
    return only && others.length === 0 ? only : file;
  };
  const located = new Map<string, string>();
  for (const profile of profiles) {
    for (const node of nodesOf(profile)) {
      const { file } = node.frame;
      if (file === undefined) continue;
      if (!located.has(file)) located.set(file, locate(file));
      node.frame = { ...node.frame, file: located.get(file) };
    }
  }
}

/** The files in which the head's tree differs from the base. */
async function touchedSince({ git }: Project, { context }: CaseRunner, base: string): Promise<Set<string>> {
  const diff = ["diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", base, "--"];
  return new Set(pathsIn(await new Git(context.side?.tree ?? context.root, git.env).ask(diff)));
}

/** Profiles the worst of these rows. It never throws, since a profiler that fails must not change a verdict. */
export async function profileRace(project: Project, race: Race, rows: Row[], base: string): Promise<Profiled> {
  const { runners } = race;
  // A race may end on a benchmark's allocations, before its time is settled.
  const red = new Set(
    rows.filter(({ verdict, quality }) => verdict === "regressed" && !quality).map(({ benchmark }) => benchmark),
  );
  const slow = rows
    .filter((row) => red.has(row.benchmark) && isSlow(row) && !isMemory(row) && !row.quality)
    .sort((a, b) => Number(isSpeed(b)) - Number(isSpeed(a)) || worseOf(b) - worseOf(a));
  const profiled: Profiled = { explanations: [] };
  const { explanations } = profiled;
  const [start, wholeCases] = [performance.now(), new Set<Case>()];
  for (const row of slow) {
    const { benchmark } = row;
    const one = race.caseOf(benchmark);
    if (!one?.suite.profile || wholeCases.has(one) || explanations.some((done) => done.benchmark === benchmark))
      continue;
    const spent = performance.now() - start > ENOUGH_SECONDS * 1000;
    if (spent || explanations.length === MOST_EXPLAINED || project.signal?.aborted) break;
    project.report({ type: "profiling", benchmark });
    try {
      const hangsAfter = Math.ceil(HANGS_AFTER.runs * race.secondsOf(benchmark) + HANGS_AFTER.seconds);
      const found = await profileRow(runners, one, row, { hangsAfter, index: explanations.length });
      for (const side of ["base", "head"] as const) await relocate(project, runners[side], one, found[side]);
      if (!found.alone) wholeCases.add(one);
      const { before, after } = sidesOf(found, row);
      const explanation = explainProfiles(before, after, { raced: true });
      const touched = await touchedSince(project, runners.head, base);
      const causes = explanation.causes.map((cause) =>
        touched.has(cause.file ?? "") ? { ...cause, touched: true } : cause,
      );
      const whole = `The profiles cover every benchmark of ${one.name}, since no filter selects this one.`;
      const remarks = [...explanation.remarks, ...(found.alone ? [] : [whole])];
      explanations.push(boundedExplanation({ ...explanation, benchmark, causes, remarks }));
    } catch (error) {
      // The same command would most likely fail for the next row too.
      if (!project.signal?.aborted)
        profiled.failure = `${quotedName(benchmark)} could not be profiled: ${messageOf(error)}`;
      break;
    }
  }
  return profiled;
}
