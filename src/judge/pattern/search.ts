// A beam search for the few conditions on parameters that include the regressed benchmarks and exclude the clean ones.

import type { Condition } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import { paramOrder } from "../../model/names.js";

const MAX_CONDITIONS = 3;
/** The beam's width: how many of the best combinations of each length are extended by one more condition. */
const BEAM = 12;
/** Excluding one regressed benchmark costs as much as including this many clean ones. */
const EXCEPTION_COST = 4;

/** A sampled benchmark, which represents `weight` benchmarks of the whole table. */
export interface WeightedBenchmark {
  params: Params;
  weight: number;
}

interface Candidate {
  conditions: Condition[];
  /** The benchmarks that meet the conditions, by index. */
  regressed: number[];
  clean: number[];
  cost: number;
}

/** How many regressed benchmarks may lie outside a pattern: none if there are under six, else 10% rounded up. */
export function allowedExceptions(regressed: number): number {
  return regressed < 6 ? 0 : Math.ceil(regressed / 10);
}

export function totalWeight(benchmarks: readonly WeightedBenchmark[]): number {
  return benchmarks.reduce((total, { weight }) => total + weight, 0);
}

/** Returns the best set of conditions, or an empty list if no condition helps. */
export function bestConditions(
  regressed: readonly WeightedBenchmark[],
  clean: readonly WeightedBenchmark[],
): Condition[] {
  const exceptions = allowedExceptions(regressed.length);
  const total = totalWeight(regressed);
  const [regressedMask, cleanMask] = [maskerFor(regressed), maskerFor(clean)];
  const options = sharedConditions(
    regressed.map(({ params }) => params),
    exceptions,
  )
    .map((condition) => ({ condition, inRegressed: regressedMask(condition), inClean: cleanMask(condition) }))
    .filter(({ inClean }) => inClean.includes(0));

  function* narrowings(from: Candidate): Generator<Candidate> {
    for (const { condition, inRegressed, inClean } of options) {
      const kept = within(from.regressed, inRegressed);
      if (regressed.length - kept.length > exceptions) continue;
      const left = within(from.clean, inClean);
      if (left.length === from.clean.length) continue;
      const cost = weightAt(clean, left) + EXCEPTION_COST * (total - weightAt(regressed, kept));
      yield { conditions: [...from.conditions, condition], regressed: kept, clean: left, cost };
    }
  }

  let best: Candidate = {
    conditions: [],
    regressed: [...regressed.keys()],
    clean: [...clean.keys()],
    cost: totalWeight(clean),
  };
  let beam = [best];
  for (let length = 1; length <= MAX_CONDITIONS; length++) {
    beam = cheapest(beam.flatMap((candidate) => [...narrowings(candidate)]));
    if (beam[0] && beam[0].cost < best.cost) best = beam[0];
  }
  const everyClean = [...clean.keys()];
  return withoutRedundant(best.conditions, (some) => some.map(cleanMask).reduce(within, everyClean).length);
}

/** Returns a function that marks the benchmarks that meet a condition. It tests each distinct value only once. */
function maskerFor(benchmarks: readonly WeightedBenchmark[]): (condition: Condition) => Uint8Array {
  const byParam = new Map<string, Map<string, number[]>>();
  return (condition) => {
    const { param } = condition;
    const byValue = byParam.get(param) ?? groupBy(benchmarks.keys(), (at) => benchmarks[at]?.params[param]);
    byParam.set(param, byValue);
    const [test, met] = [testFor(condition), new Uint8Array(benchmarks.length)];
    byValue.forEach((indexes, value) => {
      if (test(value)) for (const at of indexes) met[at] = 1;
    });
    return met;
  };
}

// The search spends its time in these two, where a loop is several times quicker than `filter` or `reduce`.
function within(indexes: number[], met: Uint8Array): number[] {
  const kept: number[] = [];
  for (let at = 0; at < indexes.length; at++) if (met[indexes[at] as number]) kept.push(indexes[at] as number);
  return kept;
}

function weightAt(benchmarks: readonly WeightedBenchmark[], indexes: number[]): number {
  let total = 0;
  for (let at = 0; at < indexes.length; at++) total += benchmarks[indexes[at] as number]?.weight ?? 0;
  return total;
}

/** Keeps the lowest-cost candidates. Those that match the same benchmarks count once, or they would fill the beam. */
function cheapest(candidates: Candidate[]): Candidate[] {
  const kept: Candidate[] = [];
  for (const candidate of candidates.sort((a, b) => a.cost - b.cost || bounds(a) - bounds(b))) {
    const same = ({ cost, clean }: Candidate) =>
      cost === candidate.cost && clean.every((index, i) => index === candidate.clean[i]);
    if (!kept.some(same)) kept.push(candidate);
    if (kept.length === BEAM) break;
  }
  return kept;
}

function bounds({ conditions }: Candidate): number {
  return conditions.filter(({ operator }) => operator !== "=").length;
}

/** Drops any condition that the others make unnecessary. */
function withoutRedundant(conditions: Condition[], countClean: (some: Condition[]) => number): Condition[] {
  const count = countClean(conditions);
  const asGood = conditions.map((_, i) => conditions.toSpliced(i, 1)).find((fewer) => countClean(fewer) === count);
  return asGood ? withoutRedundant(asGood, countClean) : conditions;
}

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
  return operator === ">=" ? (found) => numeric(found) >= bound : (found) => numeric(found) <= bound;
}

/** Text and missing values give NaN, which satisfies no bound. */
function numeric(value: string | undefined): number {
  return value ? Number(value) : Number.NaN;
}

/** The conditions that all but `exceptions` of the benchmarks meet. Equalities come first, being easier to read. */
function sharedConditions(benchmarks: readonly Params[], exceptions: number): Condition[] {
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
