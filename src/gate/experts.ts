// The load on a mixture of experts: as it was recorded, against an earlier run, and under a load balancer's placement.

import { divisorsOf, expertLoad, expertMoves, type LoadOptions, projectedLoad } from "../diagnose/experts.js";
import { checkPlacement, proposePlacement } from "../diagnose/placement.js";
import { type IterationRange, readExpertCounts } from "../formats/experts/counts.js";
import type { ExpertCounts, ExpertLoad, ExpertReport } from "../model/analyses/experts.js";
import { PacegateError } from "../model/error.js";
import { plural } from "../model/text/words.js";
import type { Project } from "./project.js";

export interface ExpertOptions extends LoadOptions {
  iterations?: IterationRange;
  /** An earlier run, to show where the load moved. */
  baseline?: string;
  /** A load balancer's placement file, to project the load through. */
  placement?: string;
  /** The number of slots to propose a placement for. */
  slots?: number;
}

async function countsOf(project: Project, path: string, { iterations = {} }: ExpertOptions): Promise<ExpertCounts> {
  const counts = await readExpertCounts(path, iterations, project.readOptions());
  const [first = 0, last = 0] = [counts.iterations[0], counts.iterations.at(-1)];
  if ((iterations.first ?? first) < first || (iterations.last ?? last) > last) {
    project.warn([`${path}: of the range that was given, only iterations ${first}-${last} were recorded.`]);
  }
  return counts;
}

function loadOf(project: Project, counts: ExpertCounts, options: LoadOptions): ExpertLoad {
  const load = expertLoad(counts, options);
  if (counts.ranks && !load.ranks) {
    const fault = `the experts do not divide among ${plural(counts.ranks, "rank")}`;
    project.warn([`${counts.path}: ${fault}. Check that no file is missing.`]);
  }
  return load;
}

/** The ranks on which to show the load without a placement. Spare slots let 256 experts use 36 ranks; alone they cannot. */
function ranksWithout({ experts, ranks: recorded }: ExpertCounts, ranks: number): number | undefined {
  const divisors = divisorsOf(experts);
  if (divisors.includes(ranks)) return ranks;
  return recorded && divisors.includes(recorded) ? recorded : divisors.findLast((count) => count < ranks);
}

/** The YAML parser is slow to load, so it is loaded only for a placement file. */
async function placementAt(project: Project, path: string) {
  const { readPlacement } = await import("../formats/experts/placement.js");
  return readPlacement(path, project.readOptions());
}

async function withPlacement(project: Project, counts: ExpertCounts, options: ExpertOptions): Promise<ExpertReport> {
  const { placement: path, slots = 0, by } = options;
  const file = path === undefined ? undefined : await placementAt(project, path);
  const ranks = options.ranks ?? file?.ranks ?? counts.ranks;
  if (!ranks)
    throw new PacegateError("it does not say how many ranks there were. Give --ranks.", { file: counts.path });
  if (file?.ranks && file.ranks !== ranks) {
    project.warn([`${path}: it was made for ${plural(file.ranks, "rank")}, but --ranks is ${ranks}.`]);
  }
  const before = expertLoad(counts, { by, ranks: ranksWithout(counts, ranks) });
  const placement = file ? { ...file, ranks } : proposePlacement(before, slots, ranks);
  checkPlacement(placement, before);
  return { ...before, placement: { ...placement, load: projectedLoad(counts, placement, before.by) } };
}

function checkOptions({ baseline, placement, slots, ranks }: ExpertOptions): void {
  for (const [name, count] of Object.entries({ slots, ranks })) {
    if (count === undefined || (Number.isSafeInteger(count) && count > 0)) continue;
    throw new PacegateError(`${name} must be a whole number above 0.`);
  }
  if ([baseline, placement, slots].filter((option) => option !== undefined).length > 1) {
    throw new PacegateError(
      "a baseline, --placement and --slots each ask for a different comparison. Give one of them.",
    );
  }
}

export async function experts(
  project: Project,
  path: string,
  options: ExpertOptions = {},
): Promise<ExpertReport & { kind: "experts" }> {
  checkOptions(options);
  if (options.placement !== undefined || options.slots !== undefined) {
    return { kind: "experts", ...(await withPlacement(project, await countsOf(project, path, options), options)) };
  }
  const read = async (run: string) => loadOf(project, await countsOf(project, run, options), options);
  const baseline = options.baseline === undefined ? undefined : await read(options.baseline);
  const current = await read(path);
  return { kind: "experts", ...current, baseline, moves: baseline && expertMoves(baseline, current) };
}
