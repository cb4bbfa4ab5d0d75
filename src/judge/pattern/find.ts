// Finds what the regressed benchmarks have in common, such as `dtype=fp8` and `tokens>=512`.

import { type Condition, isSlow, type Pattern, type Verdict, type Row as WholeRow } from "../../model/comparison.js";
import { paramOrder } from "../../model/names.js";
import { sum } from "../../stats/quantiles.js";
import { conditionsThatPick, meets, type Params, possibleConditions, sameCondition } from "./conditions.js";
import { allowedExceptions, bestConditions, type WeightedBenchmark } from "./search.js";

type Row = Pick<WholeRow, "benchmark" | "metric" | "params" | "verdict">;

export const MIN_REGRESSED = 3;
/** A pattern is reported only if randomly scattered regressions would produce one with at most this probability. */
const MAX_CHANCE = 0.01;
/** The search samples at most this many regressed and this many clean benchmarks. The reported counts cover all. */
const MAX_SAMPLE = 2000;
const NO_PARAMS: Params = {};

/** The benchmarks that were judged on both sides, each represented by its worst row. */
interface Benchmarks {
  regressed: Row[];
  suspect: Row[];
  clean: Row[];
}

/** Returns the conditions on parameters that separate the regressed benchmarks from the rest, if there are any. */
export function findPattern(rows: Row[]): Pattern | undefined {
  let seen = 0;
  if (!rows.some((row) => isSlow(row) && ++seen === MIN_REGRESSED)) return undefined;
  const { regressed, suspect, clean } = byVerdict(rows);
  if (regressed.length > 0) return patternAmong({ regressed, suspect, clean });
  // With no regressed rows yet, look for a pattern among the suspects.
  const pattern = patternAmong({ regressed: suspect, suspect: [], clean });
  return pattern && { ...pattern, suspect: true };
}

function patternAmong({ regressed, suspect, clean }: Benchmarks): Pattern | undefined {
  if (regressed.length < MIN_REGRESSED) return undefined;
  const found = search(regressed, clean);
  if (!found) return undefined;

  const { conditions, cleanMatching } = found;
  const hits = matching(regressed, conditions).length;
  const others = {
    matching: cleanMatching + matching(suspect, conditions).length,
    total: clean.length + suspect.length,
  };
  if (hits <= others.matching || regressed.length - hits > allowedExceptions(regressed.length)) return undefined;

  // If one condition picks exactly the regressed, only a condition that picks as many could have done so by chance.
  const exact = conditions.length === 1 && hits === regressed.length && cleanMatching === 0;
  const all = [...sample(regressed), ...sample(clean)].map(({ params }) => params);
  const possible =
    exact && all.length === hits + clean.length ? conditionsThatPick(hits, all) : possibleConditions(all);
  const chance =
    logChoose(Math.max(possible, conditions.length), conditions.length) +
    logChanceOfHits(hits, regressed.length, hits + cleanMatching, regressed.length + clean.length);
  if (chance > Math.log(MAX_CHANCE)) return undefined;
  return { conditions: conditions.sort(readingOrder), regressed: { matching: hits, total: regressed.length }, others };
}

/** Suspects are left out of the search, since they are often a smaller case of the same slowdown. */
function search(regressed: Row[], clean: Row[]): { conditions: Condition[]; cleanMatching: number } | undefined {
  const wanted = sample(regressed);
  const unwanted = sample(clean);
  const first = bestConditions(wanted, unwanted);
  const test = meets(first);
  // Estimating from the sample rejects most candidates without a pass over every benchmark.
  const estimate = sum(unwanted.map(({ params, weight }) => (test(params) ? weight : 0)));
  if (first.length === 0 || estimate > 4 * regressed.length) return undefined;

  const inside = matching(clean, first);
  if (unwanted.length === clean.length || inside.length === 0)
    return { conditions: first, cleanMatching: inside.length };
  // A sample of a large table misses the clean rows close to a small pattern, so search again with those included.
  const conditions = bestConditions(wanted, [...unwanted.filter(({ params }) => !test(params)), ...sample(inside)]);
  const narrower = first.every((old) => conditions.some((condition) => sameCondition(old, condition)));
  return { conditions, cleanMatching: matching(narrower ? inside : clean, conditions).length };
}

function matching(rows: Row[], conditions: Condition[]): Row[] {
  const test = meets(conditions);
  return rows.filter(({ params }) => test(params ?? NO_PARAMS));
}

/** Picks one row from each equal slice. The offset varies by the golden ratio, to avoid aliasing with a sweep. */
function sample(rows: Row[]): WeightedBenchmark[] {
  const count = Math.min(rows.length, MAX_SAMPLE);
  const weight = rows.length / count;
  return Array.from({ length: count }, (_, i) => ({
    params: rows[Math.floor((i + ((i * 0.6180339887) % 1)) * weight)]?.params ?? NO_PARAMS,
    weight,
  }));
}

function byVerdict(rows: Row[]): Benchmarks {
  const benchmarks: Benchmarks = { regressed: [], suspect: [], clean: [] };
  for (const row of worstOfNeighbours(rows) ?? worstByName(rows)) {
    if (row.verdict === "regressed" || row.verdict === "suspect") benchmarks[row.verdict].push(row);
    else if (severity(row.verdict) > 0) benchmarks.clean.push(row);
  }
  return benchmarks;
}

/**
 * Returns each benchmark's worst row without building a map of names, or undefined if its rows may not be adjacent. A
 * metric is unique within a benchmark, so if every group of adjacent rows holds the first metric, no name occurs twice.
 */
function worstOfNeighbours(rows: Row[]): Row[] | undefined {
  const metric = rows[0]?.metric;
  if (rows.every((row) => row.metric === metric)) return rows;
  const worst: Row[] = [];
  let withMetric = 0;
  for (const row of rows) {
    const last = worst.at(-1);
    if (last?.benchmark === row.benchmark) worst[worst.length - 1] = worseRow(last, row);
    else worst.push(row);
    if (row.metric === metric) withMetric++;
  }
  return withMetric === worst.length ? worst : undefined;
}

function worstByName(rows: Row[]): Iterable<Row> {
  const worst = new Map<string, Row>();
  for (const row of rows) {
    const known = worst.get(row.benchmark);
    if (!known || worseRow(known, row) === row) worst.set(row.benchmark, row);
  }
  return worst.values();
}

function worseRow(a: Row, b: Row): Row {
  return severity(b.verdict) > severity(a.verdict) ? b : a;
}

/** Ranks verdicts from best to worst. A row that was not judged on both sides gets zero. */
function severity(verdict: Verdict): number {
  if (verdict === "unchanged" || verdict === "improved") return 1;
  return verdict === "regressed" ? 3 : verdict === "suspect" ? 2 : 0;
}

/**
 * The log of an upper bound on the chance that, of `drawn` benchmarks picked at random from `total`, at least `hits`
 * fall among a given `inside` of them.
 */
function logChanceOfHits(hits: number, drawn: number, inside: number, total: number): number {
  return logChoose(drawn, hits) + logChoose(inside, hits) - logChoose(total, hits);
}

function logChoose(n: number, k: number): number {
  let sum = 0;
  for (let i = 0; i < k; i++) sum += Math.log((n - i) / (k - i));
  return sum;
}

/** Equalities first, and the lower end of a range before its upper. */
function readingOrder(a: Condition, b: Condition): number {
  const comesFirst = (operator: Condition["operator"]) =>
    Number(b.operator === operator) - Number(a.operator === operator);
  return comesFirst("=") || paramOrder(a.param, b.param) || comesFirst(">=");
}
