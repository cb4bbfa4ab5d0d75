import { plural } from "../../../model/text/words.js";
import type { Figure } from "../../figure.js";
import type { Format } from "../../format.js";
import { namedEntries, occurrences, withParams } from "../../identity.js";
import { asArray, asNumber, asNumbers, asObject, asObjects, asText, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";

type Quantity = Pick<Figure, "metric" | "unit" | "value" | "samples">;

interface Command {
  time: Quantity;
  others: Quantity[];
  exitCodes: unknown[];
}

const WALL_CLOCK = "time_wall_clock";
/** Version 2's names for the quantities that version 1 has too. */
const METRICS = new Map([
  [WALL_CLOCK, "time"],
  ["time_user", "user_time"],
  ["time_system", "system_time"],
  ["time_cpu", "cpu_time"],
  ["memory_peak_resident", "memory"],
]);

function version1(entry: JsonObject): Command {
  return {
    time: { metric: "time", unit: "s", value: asNumber(entry.median ?? entry.mean), samples: asNumbers(entry.times) },
    others: [
      { metric: "user_time", unit: "s", value: asNumber(entry.user) },
      { metric: "system_time", unit: "s", value: asNumber(entry.system) },
      { metric: "memory", unit: "B", samples: asNumbers(entry.memory_usage_byte) },
    ],
    exitCodes: asArray(entry.exit_codes),
  };
}

function version2(entry: JsonObject): Command {
  const runs = asObjects(entry.measurements);
  const summary = asObject(entry.summary);
  const quantity = (key: string): Quantity => {
    const { median, mean, unit } = asObject(summary[key]);
    const written = asText(unit ?? asObject(runs[0]?.[key]).unit);
    return {
      metric: METRICS.get(key) ?? key,
      unit: written ?? (key === WALL_CLOCK ? "s" : ""),
      value: asNumber(median ?? mean),
      samples: asNumbers(runs.map((run) => asObject(run[key]).value)),
    };
  };
  const keys = [...METRICS.keys(), "instructions", "cpu_cycles"].filter((key) => key !== WALL_CLOCK);
  return {
    time: quantity(WALL_CLOCK),
    others: keys.map(quantity),
    exitCodes: runs.filter((run) => has(run, "exit_code")).map((run) => run.exit_code),
  };
}

function hasFigure({ value, samples }: Quantity): boolean {
  return typeof value === "number" || Boolean(samples?.some(Number.isFinite));
}

/** With `--ignore-failure`, a command that failed is timed too. One that a signal ended has no exit code. */
function failureOf({ time, exitCodes }: Command): string | undefined {
  const bad = exitCodes.filter((code) => asNumber(code) !== 0);
  if (bad.length === 0) return hasFigure(time) ? undefined : "it has no times";
  const code = asNumber(bad[0]);
  const how = code === null ? "was killed" : `exited with ${code}`;
  return `the command ${how} in ${bad.length} of ${plural(exitCodes.length, "run")}`;
}

function paramsOf({ parameters }: JsonObject): JsonObject {
  const entries = Object.entries(asObject(parameters));
  return withParams(
    Object.fromEntries(entries.map(([key, value]) => [key, has(value, "value") ? value.value : value])),
  );
}

function read(document: unknown, results: Results): void {
  const { results: entries, metadata } = asObject(document);
  const { os, architecture } = asObject(asObject(metadata).platform);
  results.describe({ os, arch: architecture });
  const number = occurrences();

  for (const { name, entry } of namedEntries(entries, (e) => e.name ?? e.command, results, "result # has no command")) {
    const params = paramsOf(entry);
    const origin = { occurrence: number(JSON.stringify([name, params])) };
    const command = has(entry, "measurements") || has(entry, "summary") ? version2(entry) : version1(entry);
    const failure = failureOf(command);
    results.add({ name, params, origin, ...command.time, failure });
    if (failure) continue;
    // A short command may use no CPU time that the clock can see.
    for (const quantity of command.others.filter(hasFigure)) {
      results.add({ name, params, origin, ...quantity, better: "lower", side: true, minChange: 0 });
    }
  }
}

function isCommand(entry: unknown): boolean {
  if (!has(entry, "command")) return false;
  const version2 = has(entry.summary, WALL_CLOCK) || has(asArray(entry.measurements)[0], WALL_CLOCK);
  return version2 || has(entry, "times") || has(entry, "mean", "stddev");
}

export const hyperfine: Format = {
  name: "hyperfine",
  title: "hyperfine 1 and 2: `--export-json`",
  gated: "time",
  json: { recognises: (document) => asArray(asObject(document).results).some(isCommand), read },
};
