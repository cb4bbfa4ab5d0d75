// Conditions on parameters: whether a benchmark meets one, and which ones a set of benchmarks gives rise to.

import type { Condition } from "../../model/comparison.js";
import { paramOrder } from "../../model/names.js";

export type Params = Readonly<Record<string, string>>;

/** The most bounds tried in each direction, which keeps the search short if a parameter has thousands of values. */
const MAX_BOUNDS = 6;

export function meets(conditions: readonly Condition[]): (params: Params) => boolean {
  const tests = conditions.map((condition) => ({ param: condition.param, test: testFor(condition) }));
  return (params) => {
    for (const { param, test } of tests) if (!test(params[param])) return false;
    return true;
  };
}

export function sameCondition(a: Condition, b: Condition): boolean {
  return a.param === b.param && a.operator === b.operator && a.value === b.value;
}

function testFor({ operator, value }: Condition): (found: string | undefined) => boolean {
  if (operator === "=") return (found) => found === value;
  const bound = Number(value);
  return (found) => isWithin(numeric(found), operator, bound);
}

export function isWithin(number: number, operator: ">=" | "<=", bound: number): boolean {
  return operator === ">=" ? number >= bound : number <= bound;
}

/** Text and missing values give NaN, which satisfies no bound. */
export function numeric(value: string | undefined): number {
  return value ? Number(value) : Number.NaN;
}

/** The conditions that all but `exceptions` of the benchmarks meet. Equalities come first, being easier to read. */
export function sharedConditions(benchmarks: readonly Params[], exceptions: number): Condition[] {
  const needed = benchmarks.length - exceptions;
  const equalities: Condition[] = [];
  const bounds: Condition[] = [];
  for (const [param, counts] of [...valueCounts(benchmarks)].sort(([a], [b]) => paramOrder(a, b))) {
    for (const [value, count] of counts) if (count >= needed) equalities.push({ param, operator: "=", value });
    const rising = risingNumbers(counts);
    for (const value of boundValues(rising, needed)) bounds.push({ param, operator: ">=", value });
    for (const value of boundValues(rising.toReversed(), needed)) bounds.push({ param, operator: "<=", value });
  }
  return [...equalities, ...bounds];
}

/** The counts of the values that are numbers, lowest value first. */
function risingNumbers(counts: Map<string, number>): [string, number][] {
  return [...counts].filter(([value]) => Number.isFinite(numeric(value))).sort(([a], [b]) => +a - +b);
}

/** The values that, used as a bound, keep at least `needed` benchmarks. `counts` starts at the loosest bound. */
function boundValues(counts: [string, number][], needed: number): string[] {
  let remaining = counts.reduce((total, [, count]) => total + count, 0);
  const values: string[] = [];
  for (const [value, count] of counts) {
    if (remaining < needed) break;
    values.push(value);
    remaining -= count;
  }
  if (values.length <= MAX_BOUNDS) return values;
  const step = (values.length - 1) / (MAX_BOUNDS - 1);
  return Array.from({ length: MAX_BOUNDS }, (_, i) => values[Math.round(i * step)] ?? "");
}

/** How many different ways one condition can split these benchmarks. */
export function possibleConditions(benchmarks: readonly Params[]): number {
  let possible = 0;
  for (const counts of valueCounts(benchmarks).values()) {
    for (const [value, count] of counts) {
      // A number gives three conditions (=, >= and <=), but with only two values the bounds repeat the equality.
      if (count < benchmarks.length) possible += counts.size > 2 && Number.isFinite(numeric(value)) ? 3 : 1;
    }
  }
  return possible;
}

/** How many conditions are met by exactly `size` of these benchmarks. */
export function conditionsThatPick(size: number, benchmarks: readonly Params[]): number {
  let found = 0;
  for (const counts of valueCounts(benchmarks).values()) {
    for (const count of counts.values()) if (count === size) found++;
    const rising = risingNumbers(counts);
    for (const values of [rising, rising.toReversed()]) {
      // A bound at the first value repeats its equality.
      let total = values[0]?.[1] ?? 0;
      for (const [, count] of values.slice(1)) {
        total += count;
        if (total === size) found++;
      }
    }
  }
  return found;
}

/** How often each parameter has each value. */
function valueCounts(benchmarks: readonly Params[]): Map<string, Map<string, number>> {
  const byParam = new Map<string, Map<string, number>>();
  for (const params of benchmarks) {
    for (const param in params) {
      const value = params[param] ?? "";
      const counts = byParam.get(param);
      if (counts) counts.set(value, (counts.get(value) ?? 0) + 1);
      else byParam.set(param, new Map([[value, 1]]));
    }
  }
  return byParam;
}
