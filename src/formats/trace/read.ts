// Reads the profiler traces of a distributed run, one rank at a time.

import { isDeepStrictEqual } from "node:util";
import type { Trace } from "../../diagnose/trace.js";
import type { Activity } from "../../model/analyses/ranks.js";
import { PacegateError } from "../../model/error.js";
import { groupBy } from "../../model/group.js";
import type { InputOptions } from "../../model/reading.js";
import { listed, plural } from "../../model/text/words.js";
import { findFiles } from "../input/files.js";
import { asNumber, asObject, asObjects } from "../input/json.js";
import { type Source, withSource } from "../input/source.js";
import { collectivesOf, stepNumber } from "./collectives.js";
import { isTrace } from "./detect.js";
import { Events, emptyTrace, gpuOf, type Range, rankOf, wholeSteps } from "./events.js";
import { scanTrace } from "./scanner.js";

/** One run of a job. */
export interface TracedJob {
  /** One for each rank, in order of rank. */
  traces: Trace[];
  /** One of its files, and when that was written, in milliseconds. */
  origin: { file: string; written: number };
  gpu?: string;
}

interface RankTraces {
  /** Several are repeats. */
  jobs: [TracedJob, ...TracedJob[]];
  warnings: string[];
}

function activityOf({ work, communications, steps }: Events): Activity {
  const coveredWith = (ranges: Range[]) => {
    for (const { start, duration } of ranges) work.add(start, start + duration);
    return work.covered();
  };
  const compute = work.covered();
  const busy = coveredWith(communications);
  coveredWith(steps);
  const span = work.span();
  return {
    span: span / 1e6,
    compute: compute / 1e6,
    exposed: Math.max(0, busy - compute) / 1e6,
    idle: Math.max(0, span - busy) / 1e6,
  };
}

/** `place`, the file's position in the list, is used as the rank of a distributed job's trace that names none. */
async function readTrace(source: Source, place: number) {
  const events = new Events();
  const header = await scanTrace(source, (event) => events.take(event));
  events.finish();
  const info = asObject(header.distributedInfo);
  const [rank, worldSize] = [rankOf(header, source.name), asNumber(info.world_size) ?? undefined];
  const groups = asObjects(info.pg_config);
  const byOrder = rank === undefined && events.communications.length > 0;
  const trace: Trace = {
    rank: rank ?? (byOrder ? place : 0),
    worldSize,
    subgroups: groups.some(({ pg_size }) => (asNumber(pg_size) ?? 0) > 1 && pg_size !== worldSize),
    device: events.device,
    activity: activityOf(events),
    collectives: collectivesOf(events, groups),
    steps: new Map(wholeSteps(events.steps).map((step) => [stepNumber(step), step.duration / 1e6])),
    kernels: new Map([...events.kernels].map(([name, time]) => [name, time / 1e6])),
  };
  if (trace.activity.span === 0) throw emptyTrace(source.name);
  const gpu = trace.device === "gpu" ? gpuOf(header) : undefined;
  return { trace, gpu, byOrder, origin: { file: source.name, written: source.written } };
}

/** Traces of one rank are repeats: each rank's first belongs to the first run of the job, and so on. */
export async function readTraces(paths: string[], input: InputOptions): Promise<RankTraces> {
  const read: Awaited<ReturnType<typeof readTrace>>[] = [];
  for (const [place, file] of paths.entries()) {
    const found = await withSource(file, (source) => readTrace(source, place), input);
    const [size, own] = [read[0]?.trace.worldSize, found.trace.worldSize];
    if (size && own && size !== own) {
      const sizes = `this job has ${plural(own, "rank")}, and that of ${paths[0]} has ${size}`;
      throw new PacegateError(`${sizes}. Give the traces of one job.`, { file });
    }
    read.push(found);
  }
  const ranks = [...groupBy(read, ({ trace }) => trace.rank)].sort(([a], [b]) => a - b).map(([, own]) => own);
  const runs = Math.min(...ranks.map(({ length }) => length));
  for (const [first, second, ...more] of ranks) {
    const isCopy = (first.trace.worldSize ?? 1) > 1 && isDeepStrictEqual(first.trace, second?.trace);
    if (!second || (more.length + 2 === runs && !isCopy)) continue;
    const advice = "Give one trace for each rank of each run; `pacegate ranks` takes an earlier job as --baseline.";
    throw new PacegateError(`this is rank ${first.trace.rank}, and so is ${first.origin.file}. ${advice}`, {
      file: second.origin.file,
    });
  }
  const jobs = Array.from({ length: runs }, (_, run) => {
    const own = ranks.flatMap((repeats) => repeats[run] ?? []);
    return { traces: own.map(({ trace }) => trace), origin: own[0]?.origin, gpu: own.find(({ gpu }) => gpu)?.gpu };
  });
  const byOrder = paths.length > 1 ? read.filter(({ byOrder }) => byOrder).length : 0;
  const warning = `no rank is named in ${plural(byOrder, "trace")}, so the order of the files is used instead.`;
  return { jobs: jobs as RankTraces["jobs"], warnings: byOrder > 0 ? [warning] : [] };
}

/** Reads files, folders and globs. Within a folder or a glob, files that are not traces are skipped. */
export async function findTraces(paths: string[], input: InputOptions = {}): Promise<RankTraces> {
  const found: string[] = [];
  for (const { path } of await findFiles(paths, input))
    if (paths.includes(path) || (await isTrace(path, input))) found.push(path);
  if (found.length > 0) return readTraces(found, input);
  throw new PacegateError(
    `there is no PyTorch profiler trace in ${listed(paths)}. Write one for each rank with export_chrome_trace.`,
  );
}
