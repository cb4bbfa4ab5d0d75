import { IdentityMap } from "../model/names.js";
import { type Measurement, type Run, steadySamples } from "../model/run.js";
import { median } from "../stats/quantiles.js";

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
  return { measurements, ...Object.fromEntries(Object.entries(facts).filter(([, fact]) => fact)) };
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

function fold(repeats: [Measurement, ...Measurement[]]): Measurement {
  if (repeats.length === 1) return repeats[0];
  const measured = repeats.filter((repeat) => repeat.value !== null && !repeat.failure);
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
