// Reads the profiler traces of a distributed run, one rank at a time.

import type { Trace } from "../../diagnose/trace.js";
import type { Activity } from "../../model/analyses/ranks.js";
import { PacegateError } from "../../model/error.js";
import type { InputOptions } from "../../model/reading.js";
import { listed, plural } from "../../model/words.js";
import { findFiles } from "../input/files.js";
import { asNumber, asObject, asObjects, asText } from "../input/json.js";
import { type Source, withSource } from "../input/source.js";
import { collectivesOf, stepNumber } from "./collectives.js";
import { isTrace } from "./detect.js";
import { Events, emptyTrace, type Range, wholeSteps } from "./events.js";
import { TraceScanner } from "./scanner.js";

interface RankTraces {
  /** One for each rank, in order of rank. */
  traces: Trace[];
  /** The GPU's name is the only metadata that is kept, since the rest may name a user or a host. */
  gpu?: string;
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

/** `place`, the file's position in the list, is used as the rank if the trace names none. */
async function readTrace(source: Source, place: number) {
  const events = new Events();
  const scanner = new TraceScanner(source.name, (event) => events.take(event));
  for await (const chunk of source.chunks()) scanner.push(chunk);
  const header = scanner.end();
  events.finish();
  const info = asObject(header.distributedInfo);
  const [rank, worldSize] = [asNumber(info.rank), asNumber(info.world_size) ?? undefined];
  const groups = asObjects(info.pg_config);
  const trace: Trace = {
    rank: rank ?? place,
    worldSize,
    subgroups: groups.some(({ pg_size }) => (asNumber(pg_size) ?? 0) > 1 && pg_size !== worldSize),
    device: events.device,
    activity: activityOf(events),
    collectives: collectivesOf(events, groups),
    steps: new Map(wholeSteps(events.steps).map((step) => [stepNumber(step), step.duration / 1e6])),
    kernels: new Map([...events.kernels].map(([name, time]) => [name, time / 1e6])),
  };
  if (trace.activity.span === 0) throw emptyTrace(source.name);
  const gpu = trace.device === "gpu" ? asText(asObjects(header.deviceProperties)[0]?.name) : undefined;
  return { trace, gpu, ranked: rank !== null };
}

export async function readTraces(paths: string[], input: InputOptions): Promise<RankTraces> {
  const read: RankTraces = { traces: [], warnings: [] };
  const files = new Map<number, string>();
  let unranked = 0;
  for (const [place, file] of paths.entries()) {
    const { trace, gpu, ranked } = await withSource(file, (source) => readTrace(source, place), input);
    const [duplicate, size] = [files.get(trace.rank), read.traces[0]?.worldSize];
    if (duplicate) {
      const advice = "Give one trace for each rank of one job; `pacegate ranks` takes an earlier job as --baseline.";
      throw new PacegateError(`this is rank ${trace.rank}, and so is ${duplicate}. ${advice}`, { file });
    }
    if (size && trace.worldSize && size !== trace.worldSize) {
      const sizes = `this job has ${plural(trace.worldSize, "rank")}, and that of ${paths[0]} has ${size}`;
      throw new PacegateError(`${sizes}. Give the traces of one job.`, { file });
    }
    files.set(trace.rank, file);
    read.traces.push(trace);
    read.gpu ??= gpu;
    if (!ranked) unranked++;
  }
  if (unranked > 0 && paths.length > 1)
    read.warnings.push(`no rank is named in ${plural(unranked, "trace")}, so the order of the files stands in.`);
  read.traces.sort((a, b) => a.rank - b.rank);
  return read;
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
