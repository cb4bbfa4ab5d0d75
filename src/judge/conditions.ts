import type { Condition } from "../model/comparison.js";
import { paramOrder } from "../model/names.js";

export type Params = Readonly<Record<string, string>>;

/** Keeps the search short where a parameter has thousands of values. */
const MOST_BOUNDS = 6;

export function meets(conditions: readonly Condition[]): (params: Params) => boolean {
  const tests = conditions.map(testFor);
  return (params) => tests.every((test) => test(params));
}

export function sameCondition(a: Condition, b: Condition): boolean {
  return a.param === b.param && a.operator === b.operator && a.value === b.value;
}

function testFor({ param, operator, value }: Condition): (params: Params) => boolean {
  if (operator === "=") return (params) => params[param] === value;
  const bound = Number(value);
  return operator === ">=" ? (params) => numeric(params[param]) >= bound : (params) => numeric(params[param]) <= bound;
}

/** NaN, which meets no bound, for text and for nothing. */
function numeric(value: string | undefined): number {
  return value ? Number(value) : Number.NaN;
}

/** The conditions that all but `strays` of the benchmarks meet. Equalities come first, as the plainer to read. */
export function sharedConditions(benchmarks: readonly Params[], strays: number): Condition[] {
  const needed = benchmarks.length - strays;
  const equalities: Condition[] = [];
  const bounds: Condition[] = [];
  for (const [param, counts] of [...valueCounts(benchmarks)].sort(([a], [b]) => paramOrder(a, b))) {
    for (const [value, count] of counts) if (count >= needed) equalities.push({ param, operator: "=", value });
    const rising = [...counts].filter(([value]) => Number.isFinite(numeric(value))).sort(([a], [b]) => +a - +b);
    for (const value of cuts(rising, needed)) bounds.push({ param, operator: ">=", value });
    for (const value of cuts(rising.toReversed(), needed)) bounds.push({ param, operator: "<=", value });
  }
  return [...equalities, ...bounds];
}

/** The values from which on at least `needed` benchmarks remain. */
function cuts(counts: [string, number][], needed: number): string[] {
  let remaining = counts.reduce((total, [, count]) => total + count, 0);
  const values: string[] = [];
  for (const [value, count] of counts) {
    if (remaining < needed) break;
    values.push(value);
    remaining -= count;
  }
  if (values.length <= MOST_BOUNDS) return values;
  const step = (values.length - 1) / (MOST_BOUNDS - 1);
  return Array.from({ length: MOST_BOUNDS }, (_, i) => values[Math.round(i * step)] ?? "");
}

/** How many different ways one condition can split these benchmarks. */
export function possibleConditions(benchmarks: readonly Params[]): number {
  let possible = 0;
  for (const counts of valueCounts(benchmarks).values()) {
    for (const [value, count] of counts) {
      // With two values, a bound says the same as an equality.
      if (count < benchmarks.length) possible += counts.size > 2 && Number.isFinite(numeric(value)) ? 3 : 1;
    }
  }
  return possible;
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
