// A beam search for the few conditions on parameters that include the regressed benchmarks and exclude the clean ones.

import type { Condition } from "../../model/comparison.js";
import { sum } from "../../stats/quantiles.js";
import { isWithin, numeric, type Params, sharedConditions } from "./conditions.js";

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
  /** The benchmarks that meet the conditions. */
  regressed: Subset;
  clean: Subset;
  cost: number;
}

/** How many regressed benchmarks may lie outside a pattern: none if there are under six, else 10% rounded up. */
export function allowedExceptions(regressed: number): number {
  return regressed < 6 ? 0 : Math.ceil(regressed / 10);
}

/** Returns the best set of conditions, or an empty list if no condition helps. */
export function bestConditions(
  regressed: readonly WeightedBenchmark[],
  clean: readonly WeightedBenchmark[],
): Condition[] {
  const exceptions = allowedExceptions(regressed.length);
  const [wanted, unwanted] = [new Sample(regressed), new Sample(clean)];
  const total = wanted.weightOf(wanted.all);
  const options = sharedConditions(
    regressed.map(({ params }) => params),
    exceptions,
  )
    .map((condition) => ({ condition, inClean: unwanted.meeting(condition) }))
    .filter(({ inClean }) => countOf(inClean) < clean.length)
    .map((option) => ({ ...option, inRegressed: wanted.meeting(option.condition) }));

  function* narrowings(from: Candidate): Generator<Candidate> {
    for (const { condition, inRegressed, inClean } of options) {
      const kept = both(from.regressed, inRegressed);
      if (regressed.length - countOf(kept) > exceptions) continue;
      const left = both(from.clean, inClean);
      if (countOf(left) === countOf(from.clean)) continue;
      const cost = unwanted.weightOf(left) + EXCEPTION_COST * (total - wanted.weightOf(kept));
      yield { conditions: [...from.conditions, condition], regressed: kept, clean: left, cost };
    }
  }

  let best: Candidate = {
    conditions: [],
    regressed: wanted.all,
    clean: unwanted.all,
    cost: unwanted.weightOf(unwanted.all),
  };
  let beam = [best];
  for (let length = 1; length <= MAX_CONDITIONS; length++) {
    beam = cheapest(beam.flatMap((candidate) => [...narrowings(candidate)]));
    if (beam[0] && beam[0].cost < best.cost) best = beam[0];
  }
  return withoutRedundant(best.conditions, (some) =>
    countOf(some.map((condition) => unwanted.meeting(condition)).reduce(both, unwanted.all)),
  );
}

/** Some of a sample's benchmarks, as one bit for each. */
type Subset = Int32Array;

function both(a: Subset, b: Subset): Subset {
  return a.map((bits, at) => bits & (b[at] as number));
}

function countOf(subset: Subset): number {
  let count = 0;
  for (let at = 0; at < subset.length; at++) for (let bits = subset[at] as number; bits; bits &= bits - 1) count++;
  return count;
}

/** Benchmarks whose subsets are kept as bits, since the search intersects and weighs hundreds of them. */
class Sample {
  readonly all: Subset;
  private readonly byWeight: [number, Subset][];
  /** Each parameter's values as numbers, which are slow to parse again for every bound. */
  private readonly numbers = new Map<string, number[]>();

  constructor(private readonly benchmarks: readonly WeightedBenchmark[]) {
    this.all = this.where(() => true);
    const weights = new Set(benchmarks.map(({ weight }) => weight));
    this.byWeight = [...weights].map((weight) => [weight, this.where((one) => one.weight === weight)]);
  }

  meeting(condition: Condition): Subset {
    const { param, operator, value } = condition;
    if (operator === "=") return this.where(({ params }) => params[param] === value);
    const numbers = this.numbers.get(param) ?? this.benchmarks.map(({ params }) => numeric(params[param]));
    this.numbers.set(param, numbers);
    const bound = Number(value);
    return this.where((_, at) => isWithin(numbers[at] as number, operator, bound));
  }

  weightOf(subset: Subset): number {
    return sum(this.byWeight.map(([weight, those]) => weight * countOf(both(subset, those))));
  }

  private where(holds: (benchmark: WeightedBenchmark, at: number) => boolean): Subset {
    const subset = new Int32Array(Math.ceil(this.benchmarks.length / 32));
    this.benchmarks.forEach((benchmark, at) => {
      if (holds(benchmark, at)) subset[at >> 5] = (subset[at >> 5] as number) | (1 << at);
    });
    return subset;
  }
}

/** Keeps the lowest-cost candidates. Those that match the same benchmarks count once, or they would fill the beam. */
function cheapest(candidates: Candidate[]): Candidate[] {
  const kept: Candidate[] = [];
  for (const candidate of candidates.sort((a, b) => a.cost - b.cost || bounds(a) - bounds(b))) {
    const same = ({ cost, clean }: Candidate) =>
      cost === candidate.cost && clean.every((bits, at) => bits === candidate.clean[at]);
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
