// Finds what the regressed benchmarks have in common, such as `dtype=fp8` and `tokens>=512`.

import { type Condition, isSlow, type Pattern, type Row, type Verdict } from "../../model/comparison.js";
import { paramOrder } from "../../model/names.js";
import {
  allowedExceptions,
  bestConditions,
  meets,
  type Params,
  possibleConditions,
  sameCondition,
  totalWeight,
  type WeightedBenchmark,
} from "./search.js";

const MIN_REGRESSED = 3;
/** The most often that regressions scattered at random may give a pattern. */
const MAX_CHANCE = 0.01;
/** The search looks at no more than this many benchmarks of a kind. The counts always cover them all. */
const MAX_SAMPLE = 2000;
const NO_PARAMS: Params = {};

/** One row for each benchmark that was judged on both sides: its worst. */
interface Benchmarks {
  regressed: Row[];
  suspect: Row[];
  clean: Row[];
}

/** What the regressed benchmarks share and the others lack, if anything tells them apart. */
export function findPattern(rows: Row[]): Pattern | undefined {
  let seen = 0;
  if (!rows.some((row) => isSlow(row) && ++seen === MIN_REGRESSED)) return undefined;
  const { regressed, suspect, clean } = sortOut(rows);
  if (regressed.length > 0) return patternAmong({ regressed, suspect, clean });
  // Until a second run confirms them, suspects are all that there is to look at.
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

  const possible = possibleConditions([...sample(regressed), ...sample(clean)].map(({ params }) => params));
  const chance =
    logChoose(Math.max(possible, conditions.length), conditions.length) +
    logChanceOfHits(hits, regressed.length, hits + cleanMatching, regressed.length + clean.length);
  if (chance > Math.log(MAX_CHANCE)) return undefined;
  return { conditions: conditions.sort(readingOrder), regressed: { matching: hits, total: regressed.length }, others };
}

/** Suspects take no part: they are often the same slowdown, a little smaller. */
function search(regressed: Row[], clean: Row[]): { conditions: Condition[]; cleanMatching: number } | undefined {
  const wanted = sample(regressed);
  const unwanted = sample(clean);
  const first = bestConditions(wanted, unwanted);
  const test = meets(first);
  // Most comparisons end here, without a pass over every benchmark.
  const estimate = totalWeight(unwanted.filter(({ params }) => test(params)));
  if (first.length === 0 || estimate > 4 * regressed.length) return undefined;

  const inside = matching(clean, first);
  if (unwanted.length === clean.length || inside.length === 0)
    return { conditions: first, cleanMatching: inside.length };
  // A sample of a large table misses the close neighbours of a small pattern, so search again with them.
  const conditions = bestConditions(wanted, [...unwanted.filter(({ params }) => !test(params)), ...sample(inside)]);
  const narrower = first.every((old) => conditions.some((condition) => sameCondition(old, condition)));
  return { conditions, cleanMatching: matching(narrower ? inside : clean, conditions).length };
}

function matching(rows: Row[], conditions: Condition[]): Row[] {
  const test = meets(conditions);
  return rows.filter(({ params }) => test(params ?? NO_PARAMS));
}

/** One from each equal stretch. Its place moves by the golden ratio, or it would keep step with a sweep's loops. */
function sample(rows: Row[]): WeightedBenchmark[] {
  const count = Math.min(rows.length, MAX_SAMPLE);
  const weight = rows.length / count;
  return Array.from({ length: count }, (_, i) => ({
    params: rows[Math.floor((i + ((i * 0.6180339887) % 1)) * weight)]?.params ?? NO_PARAMS,
    weight,
  }));
}

function sortOut(rows: Row[]): Benchmarks {
  const benchmarks: Benchmarks = { regressed: [], suspect: [], clean: [] };
  for (const row of worstOfNeighbours(rows) ?? worstByName(rows)) {
    if (row.verdict === "regressed" || row.verdict === "suspect") benchmarks[row.verdict].push(row);
    else if (severity(row.verdict) > 0) benchmarks.clean.push(row);
  }
  return benchmarks;
}

/**
 * Spares a map of a million names where the rows of each benchmark stand together. A metric is unique within a
 * benchmark, so if every stretch of one name holds the same metric, no name comes twice. Undefined otherwise.
 */
function worstOfNeighbours(rows: Row[]): Row[] | undefined {
  const metric = rows[0]?.metric;
  if (rows.every((row) => row.metric === metric)) return rows;
  const worst: Row[] = [];
  let withMetric = 0;
  for (const row of rows) {
    const last = worst.at(-1);
    if (last?.benchmark === row.benchmark) worst[worst.length - 1] = worseOf(last, row);
    else worst.push(row);
    if (row.metric === metric) withMetric++;
  }
  return withMetric === worst.length ? worst : undefined;
}

function worstByName(rows: Row[]): Iterable<Row> {
  const worst = new Map<string, Row>();
  for (const row of rows) {
    const known = worst.get(row.benchmark);
    if (!known || worseOf(known, row) === row) worst.set(row.benchmark, row);
  }
  return worst.values();
}

function worseOf(a: Row, b: Row): Row {
  return severity(b.verdict) > severity(a.verdict) ? b : a;
}

/** Zero for a row that was not judged on both sides. */
function severity(verdict: Verdict): number {
  if (verdict === "unchanged" || verdict === "improved") return 1;
  return verdict === "regressed" ? 3 : verdict === "suspect" ? 2 : 0;
}

/** A bound on the chance that at least `hits` of `drawn` random benchmarks, out of `total`, are among `inside` of them. */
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
