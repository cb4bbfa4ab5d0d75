// The action stores JMH's results as `benchmark ( {"param":"value"} )`, without the mode.

import { jmh } from "../../formats/readers/microbenchmarks/jmh.js";
import type { Results } from "../../formats/results.js";
import { parseUnit } from "../../model/units.js";
import { type Bench, dropIfPartial, extraField, groupsOf, type Tool, withoutAmbiguous } from "./bench.js";

/** JMH's modes that measure time, in the order that it reports them. */
const TIMED_MODES = ["avgt", "sample", "ss"];

function isRate({ unit }: Bench): boolean {
  return parseUnit(unit).better === "higher";
}

/** Parses a stored JMH name, which has the form `benchmark ( {"param":"value"} )`. */
function identityOf(name: string): { benchmark: string; params?: unknown } {
  const at = name.indexOf(" ( {");
  try {
    if (at > 0)
      return { benchmark: name.slice(0, at), params: JSON.parse(name.slice(at + " ( ".length, -" )".length)) };
  } catch {
    // The suffix is not JSON, so it is part of the name.
  }
  return { benchmark: name };
}

function entryOf(bench: Bench, mode: string | undefined): unknown {
  const primaryMetric = { score: bench.value, scoreUnit: bench.unit };
  return { ...identityOf(bench.name), mode, threads: extraField(bench, "threads: "), primaryMetric };
}

/** The action does not store JMH's mode, so it is inferred from the unit and the order of the figures. */
function read(benches: Bench[], results: Results): void {
  const timed = groupsOf(
    benches.filter((bench) => !isRate(bench)),
    (bench) => `${bench.name} ${extraField(bench, "threads: ")}`,
  );
  const inEveryMode = timed.filter((group) => group.length === TIMED_MODES.length);
  const others = timed.filter((group) => group.length !== TIMED_MODES.length);
  const entries = [
    ...benches.filter(isRate).map((bench) => entryOf(bench, "thrpt")),
    ...inEveryMode.flatMap((group) => group.map((bench, at) => entryOf(bench, TIMED_MODES[at]))),
    ...withoutAmbiguous(others, "mode", results).map((bench) => entryOf(bench, undefined)),
  ];
  jmh.json?.read(entries, results);
  dropIfPartial("mode", results);
}

export const jmhTool: Tool = { start: () => read, keepsMean: true };
