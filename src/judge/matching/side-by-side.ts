// Lines up several files' measurements, without judging them.

import type { Gap, SideBySideRow } from "../../model/analyses/side-by-side.js";
import { groupBy } from "../../model/group.js";
import type { Policy } from "../../model/policy.js";
import type { Measurement, Run } from "../../model/run.js";
import { Rules } from "../rules.js";
import { figureOf } from "../series.js";
import { matchSeries } from "./match.js";

/**
 * Returns the name that TensorRT-LLM's report joins on: `test_name`, which omits the CI stage. That name is written as
 * `test_perf_metric_METRIC[CONFIGURATION]`, and only the configuration is kept.
 */
function testName({ notes, metric }: Measurement): string | undefined {
  const [name, wrapper] = [notes?.metric_type && notes.test_name, `test_perf_metric_${metric}[`];
  return name?.startsWith(wrapper) && name.endsWith("]") ? name.slice(wrapper.length, -1) : name || undefined;
}

/** Renames measurements to their test names. If a file holds one test from two stages, both keep their full names. */
function underTestNames(run: Run): Run {
  const keyOf = (measurement: Measurement) => `${measurement.metric}\n${testName(measurement)}`;
  const alike = groupBy(run.measurements, keyOf);
  const measurements = run.measurements.map((measurement) => {
    const name = alike.get(keyOf(measurement))?.length === 1 && testName(measurement);
    return name ? { ...measurement, benchmark: name, params: { name } } : measurement;
  });
  return { ...run, measurements };
}

function figureIn(unit: string, measurement: Measurement | undefined): number | Gap {
  if (measurement?.failure) return "failed";
  const figure = figureOf(measurement);
  if (figure === undefined) return "missing";
  return measurement?.unit === unit ? figure : "in another unit";
}

/** Matches rows as `compare` would, with the last run as current. A row in several units appears once for each. */
export function lineUp(given: Run[], policy: Policy = {}): { rows: SideBySideRow[]; warnings: string[] } {
  const [runs, rules, warnings] = [given.map(underTestNames), new Rules(policy), [] as string[]];
  const series = matchSeries(runs.slice(0, -1), runs.slice(-1), rules, warnings, { keepRetired: true });
  const rows = series.flatMap(({ subject, past, current }) => {
    const { ignore, better } = rules.settingsFor(subject);
    if (ignore) return [];
    const { benchmark, metric, params } = subject;
    const all = [...past, current[0]];
    const measured = all.filter((one): one is Measurement => figureOf(one) !== undefined);
    return [...groupBy(measured.length > 0 ? measured : [subject], ({ unit }) => unit)].map(([unit, alike]) => ({
      benchmark,
      metric,
      unit,
      better: better ?? alike.findLast((one) => one.better !== "unknown")?.better ?? "unknown",
      params,
      figures: all.map((one) => figureIn(unit, one)),
    }));
  });
  return { rows, warnings };
}
