import { IdentityMap } from "../model/names.js";
import { endingOf, type FileValue, isMeasured, type Measurement, type Run, steadySamples } from "../model/run.js";
import { median } from "../stats/quantiles.js";

/** A run as it was read, before it is merged with those of other files. */
export interface FileRun extends Run {
  /** Its file, and when that was written, in milliseconds. */
  origin?: { file: string; written: number; traced?: true };
}

/** Repeats of one run are written closer together than this, in milliseconds. */
const OLD_FILE = 30 * 60_000;
/** Files that agree this well could not hide a slowdown from each other, and their values are not kept. */
const AGREEMENT = 1.02;

/** If shards ran on different machines, every distinct value is listed, sorted so that their order is irrelevant. */
function sharedEnvironment(runs: Run[]): Record<string, string> | undefined {
  const values = new Map<string, Set<string>>();
  for (const [key, value] of runs.flatMap((run) => Object.entries(run.environment ?? {}))) {
    values.set(key, (values.get(key) ?? new Set<string>()).add(value));
  }
  if (values.size === 0) return undefined;
  return Object.fromEntries([...values].map(([key, found]) => [key, [...found].sort().join(" + ")]));
}

function runOf(measurements: Measurement[], parts: Run[]): Run {
  const first = <Key extends keyof Run>(key: Key) => parts.find((part) => part[key])?.[key];
  const facts = {
    commit: first("commit"),
    date: first("date"),
    machine: first("machine"),
    golden: first("golden"),
    seconds: Math.max(0, ...new Set(parts.map(({ seconds = 0 }) => seconds))),
    shard: parts.length === 1 ? first("shard") : undefined,
    environment: sharedEnvironment(parts),
  };
  return { measurements, ...Object.fromEntries(Object.entries(facts).filter(([, fact]) => fact)), ...endingOf(parts) };
}

/** Merges shards into one run. The second occurrence of each benchmark goes into a second run, and so on. */
export function mergeShards(shards: Run[]): Run[] {
  if (shards.length <= 1) return shards.map((shard) => runOf(shard.measurements, shards));
  const layers: { measurements: Measurement[]; parts: Set<Run> }[] = [];
  const seen = new IdentityMap<number>();
  for (const shard of shards) {
    for (const measurement of shard.measurements) {
      const depth = seen.get(measurement) ?? 0;
      seen.set(measurement, depth + 1);
      const layer = layers[depth] ?? { measurements: [], parts: new Set<Run>() };
      layers[depth] = layer;
      layer.measurements.push(measurement);
      layer.parts.add(shard);
    }
  }
  return layers.map(({ measurements, parts }) => runOf(measurements, [...parts]));
}

/** Marks the figures of files that are much older than a crash, since they may stand in for what it left unmeasured. */
export function markLeftovers(shards: FileRun[], crashed: number): void {
  for (const { origin, measurements } of shards) {
    if (!origin || crashed - origin.written <= OLD_FILE) continue;
    for (const one of measurements)
      if (one.value !== null) one.files = [{ file: origin.file, value: one.value, old: true }];
  }
}

/** Merges files that were given together. A figure on which they disagree keeps what each of them says. */
export function mergeFiles(shards: FileRun[]): Run[] {
  const runs = mergeShards(shards);
  if (!runs[1]) return runs;
  const found = new IdentityMap<(NonNullable<FileRun["origin"]> & { value: number; unit: string })[]>();
  for (const measurement of runs[1].measurements) found.set(measurement, []);
  for (const { origin, measurements } of shards) {
    for (const one of measurements)
      if (origin && isMeasured(one)) found.get(one)?.push({ ...origin, value: one.value ?? 0, unit: one.unit });
  }
  const noted = new IdentityMap<FileValue[]>();
  for (const measurement of runs[1].measurements) {
    const all = found.get(measurement)?.filter(({ unit }) => unit === measurement.unit) ?? [];
    const values = all.map(({ value }) => value);
    if (all.length < 2 || Math.max(...values) <= AGREEMENT * Math.min(...values)) continue;
    const newest = Math.max(...all.map(({ written }) => written));
    noted.set(
      measurement,
      all.map(({ written, unit: _, ...own }) => ({ ...own, ...(newest - written > OLD_FILE && { old: true }) })),
    );
  }
  const withFiles = (one: Measurement) => (noted.get(one) ? { ...one, files: noted.get(one) } : one);
  return runs.map((run) => ({ ...run, measurements: run.measurements.map(withFiles) }));
}

function fold(repeats: [Measurement, ...Measurement[]]): Measurement {
  if (repeats.length === 1) return repeats[0];
  let measured = repeats.filter(isMeasured);
  // A repeat on a healthy GPU replaces those on a throttled or shared one.
  if (measured.some(({ gpu }) => !gpu?.fault)) measured = measured.filter(({ gpu }) => !gpu?.fault);
  const { steps: _steps, warmup: _warmup, sampleCount: _count, ...first } = measured[0] ?? repeats[0];
  const alike = measured.filter((repeat) => repeat.unit === first.unit);
  const failure = repeats.find((repeat) => repeat.failure)?.failure;
  const unfinished = repeats.find((repeat) => repeat.unfinished)?.unfinished;
  const doubt = repeats.find((repeat) => repeat.doubt)?.doubt;
  const trouble = { ...(failure && { failure }), ...(unfinished && { unfinished }), ...(doubt && { doubt }) };
  if (alike.length === 0) return { ...first, ...trouble };
  return {
    ...first,
    value: median(alike.flatMap((repeat) => repeat.value ?? [])),
    samples: alike.flatMap((repeat) => steadySamples(repeat) ?? repeat.value ?? []),
    ...trouble,
  };
}

/** Combines repeated runs into one, in which each value is the median of its repeats. */
export function foldRepeats(runs: Run[]): Run {
  const [only] = runs;
  if (only && runs.length === 1) return only;
  const index = new IdentityMap<Measurement[]>();
  const groups: [Measurement, ...Measurement[]][] = [];
  for (const measurement of runs.flatMap((run) => run.measurements)) {
    if (index.get(measurement)?.push(measurement)) continue;
    const group: [Measurement] = [measurement];
    index.set(measurement, group);
    groups.push(group);
  }
  return runOf(groups.map(fold), runs);
}
