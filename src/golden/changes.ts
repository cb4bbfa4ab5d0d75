import { byIdentity, type Identity } from "../model/names.js";
import type { Measurement, Run } from "../model/run.js";
import { formatValue, percent } from "../model/text/words.js";

export interface GoldenChange extends Identity {
  /** "1.2 ms → 1.5 ms", "limit 5% → 50%", "removed" */
  what: string;
}

function figureOf({ value, unit }: Measurement): string {
  return value === null ? "none" : formatValue(value, unit);
}

function ruleOf({ limit, minChange, side, better, unit, quality, standardError }: Measurement): string {
  const { worse, ...rest } = limit ?? {};
  const parts = Object.entries({
    ...rest,
    minChange: minChange && formatValue(minChange, unit),
    side,
    quality,
    standardError,
  });
  const said = parts.flatMap(([key, value]) => (value ? `${key} ${value}` : []));
  return [worse === undefined ? "the usual" : percent(worse), `${better} is better`, ...said].join(", ");
}

/** Lists the figures and limits that differ between two versions of a golden file. */
export function goldenChanges(before: Run | undefined, after: Run): GoldenChange[] {
  const [old, kept] = [byIdentity(before?.measurements ?? []), byIdentity(after.measurements)];
  const changes: GoldenChange[] = [];
  const note = ({ benchmark, metric }: Identity, what: string) => changes.push({ benchmark, metric, what });
  for (const now of after.measurements) {
    const then = old.get(now);
    if (!then) note(now, `added at ${figureOf(now)}`);
    else if (then.value !== now.value || then.unit !== now.unit) note(now, `${figureOf(then)} → ${figureOf(now)}`);
    else if (String(then.samples) !== String(now.samples)) note(now, "its samples changed");
    if (then && ruleOf(then) !== ruleOf(now)) note(now, `limit (${ruleOf(then)}) → (${ruleOf(now)})`);
  }
  for (const then of before?.measurements ?? []) if (!kept.get(then)) note(then, "removed");
  const [was, is] = [before, after].map((run) =>
    run?.golden ? `${run.golden.failOn.join(", ") || "nothing"} of ${run.golden.lists}` : "the default",
  );
  if (before && was !== is) changes.push({ benchmark: "the whole file", metric: "fails on", what: `${was} → ${is}` });
  return changes;
}
