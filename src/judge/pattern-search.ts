// Finds the few conditions that take in the regressed benchmarks and leave out the clean ones.
import type { Condition } from "../model/comparison.js";
import { meets, type Params, sharedConditions } from "./conditions.js";

const MOST_CONDITIONS = 3;
/** How many of the best combinations of each length are tried with one more condition. */
const BEAM = 12;
/** Leaving out a regressed benchmark is as bad as taking in this many clean ones. */
const STRAY_COST = 4;

/** A benchmark that stands for `weight` of its kind, where there are too many to search them all. */
export interface Witness {
  params: Params;
  weight: number;
}

interface Candidate {
  conditions: Condition[];
  /** The witnesses that meet the conditions, by index. */
  regressed: number[];
  clean: number[];
  cost: number;
}

/** One regressed benchmark in ten may lie outside a pattern, and one from six on. */
export function allowedStrays(regressed: number): number {
  return regressed < 6 ? 0 : Math.ceil(regressed / 10);
}

export function totalWeight(witnesses: readonly Witness[]): number {
  return witnesses.reduce((total, { weight }) => total + weight, 0);
}

/** Empty when no condition helps. */
export function bestConditions(regressed: readonly Witness[], clean: readonly Witness[]): Condition[] {
  const strays = allowedStrays(regressed.length);
  const total = totalWeight(regressed);
  const options = sharedConditions(
    regressed.map(({ params }) => params),
    strays,
  )
    .map((condition) => ({ condition, inRegressed: mask(regressed, condition), inClean: mask(clean, condition) }))
    .filter(({ inClean }) => inClean.includes(0));

  function* narrowings(from: Candidate): Generator<Candidate> {
    for (const { condition, inRegressed, inClean } of options) {
      const kept = from.regressed.filter((i) => inRegressed[i]);
      if (regressed.length - kept.length > strays) continue;
      const left = from.clean.filter((i) => inClean[i]);
      if (left.length === from.clean.length) continue;
      const cost = weightAt(clean, left) + STRAY_COST * (total - weightAt(regressed, kept));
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
  for (let length = 1; length <= MOST_CONDITIONS; length++) {
    beam = cheapest(beam.flatMap((candidate) => [...narrowings(candidate)]));
    if (beam[0] && beam[0].cost < best.cost) best = beam[0];
  }
  return withoutRedundant(best.conditions, clean);
}

function mask(witnesses: readonly Witness[], condition: Condition): Uint8Array {
  const test = meets([condition]);
  return new Uint8Array(witnesses.map(({ params }) => Number(test(params))));
}

function weightAt(witnesses: readonly Witness[], indexes: number[]): number {
  return indexes.reduce((total, i) => total + (witnesses[i]?.weight ?? 0), 0);
}

/** Of those that take in the same benchmarks only the first stays, or they would crowd out the rest. */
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

/** A later condition can do all the work of an earlier one. */
function withoutRedundant(conditions: Condition[], clean: readonly Witness[]): Condition[] {
  const takenIn = (some: Condition[]) => {
    const test = meets(some);
    return clean.filter(({ params }) => test(params)).length;
  };
  const shorter = conditions.map((_, i) => conditions.toSpliced(i, 1));
  const asGood = shorter.find((fewer) => takenIn(fewer) === takenIn(conditions));
  return asGood ? withoutRedundant(asGood, clean) : conditions;
}
