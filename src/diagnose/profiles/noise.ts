// Whether a cost stands out from the repeats, from the sampling error, and from a machine that is slower throughout.

import type { Profile } from "../../model/profile.js";
import { maxOf, mean, median, minOf, sum } from "../../stats/quantiles.js";
import type { Suspect } from "./suspects.js";
import { type Figures, growthOf, SIDES, type Sides, sumOf } from "./tree.js";

const STANDARD_ERRORS = 4;
/** The least growth that counts, as a part of the function's own cost and of the whole. */
const FLOORS = {
  counted: { own: 0.005, whole: 0.002 },
  repeated: { own: 0.15, whole: 0.02 },
  /** One run says nothing of how the next would differ. */
  single: { own: 0.3, whole: 0.04 },
};
/** A function with fewer samples, or a smaller part of the whole, says too little of the machine's pace. */
const WITNESS = { samples: 5, part: 0.005 };

function varianceOfMean(values: number[]): number {
  const centre = mean(values);
  return values.length < 2
    ? 0
    : sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1) / values.length;
}

/** A part of a function that did not change in any way that can be counted, and so shows the machine's pace. */
interface Witness {
  suspect: Suspect;
  cost: Figures;
  ratio: number;
  weight: number;
}

function witnessesOf(suspect: Suspect, parts: Figures[]): Witness[] {
  // The fourth root lets large functions count for more, while no one of them outvotes the rest.
  const weightOf = ({ before }: Figures) => mean(before) ** 0.25;
  const scale = weightOf(suspect.cost) / sum(parts.map(weightOf));
  return parts.map((cost) => ({
    suspect,
    cost,
    ratio: mean(cost.after) / mean(cost.before),
    weight: weightOf(cost) * scale,
  }));
}

/** A weighted quantile just below the median, since a change makes functions slower more often than faster, and may reach half of them. */
function typicalRatio(witnesses: Witness[]): number {
  let left = 0.45 * sum(witnesses.map(({ weight }) => weight));
  for (const { ratio, weight } of witnesses.toSorted((a, b) => a.ratio - b.ratio)) {
    left -= weight;
    if (left <= 0) return ratio;
  }
  return 1;
}

function paceOf(witnesses: Witness[]): number {
  const typical = typicalRatio(witnesses);
  // A lone function cannot tell its own slowdown from the machine's.
  if (new Set(witnesses.map(({ suspect }) => suspect)).size < 2) return witnesses.length < 2 ? 1 : Math.min(typical, 1);
  // A machine that is several times slower slows every function, so one that did not slow down shows the true pace.
  const spared = witnesses.filter(({ ratio }) => ratio < typical / 2 && ratio < 1.5);
  return typical > 2 && spared.length > 0 ? Math.max(1, typicalRatio(spared)) : typical;
}

export class Noise {
  /** What the unchanged functions cost afterwards, as a multiple of before. */
  readonly pace: number;
  /** The cost of the whole before, at the later side's pace. */
  readonly whole: number;
  /** What one sample adds to a side's mean cost, or 0 if every event was recorded. */
  private readonly grain: Sides<number>;
  /** How each profile's pace differs from that of its side. */
  private readonly paces: Figures;
  private readonly witnesses: Witness[];
  private readonly floors;

  constructor(suspects: Suspect[], profiles: Sides<Profile[]>, perStep: boolean) {
    const grainOf = (side: Profile[]) =>
      mean(side.map(({ period = 0, steps = 1 }) => period / (perStep ? steps : 1))) / side.length;
    this.grain = { before: grainOf(profiles.before), after: grainOf(profiles.after) };
    const all = sumOf(suspects.map(({ cost }) => cost));
    const counted = !/^(s|samples|cycles)$/.test(profiles.after[0]?.unit ?? "") && this.grain.after === 0;
    const repeated = SIDES.every((side) => profiles[side].length > 1);
    this.floors = FLOORS[counted ? "counted" : repeated ? "repeated" : "single"];

    // In a run of fixed length, one very slow function leaves the others few samples, so one side with enough will do.
    const isLarge = (cost: Figures) =>
      SIDES.every((side) => mean(cost[side]) > 0) &&
      SIDES.some(
        (side) => mean(cost[side]) > Math.max(WITNESS.samples * this.grain[side], WITNESS.part * mean(all[side])),
      );
    this.witnesses = suspects
      .filter(({ changes }) => !counted && changes.length === 0)
      .flatMap((suspect) => witnessesOf(suspect, suspect.parts.filter(isLarge)));
    this.pace = paceOf(this.witnesses);
    const within = (side: keyof Figures) => all[side].map((total) => total / mean(all[side]) || 1);
    this.paces = { before: within("before"), after: within("after") };
    this.whole = mean(all.before) * this.pace;
  }

  /** Whether enough functions agree on the pace to say that it is the machine's. */
  get isCommon(): boolean {
    const agreeing = this.witnesses.filter(({ ratio }) => Math.abs(Math.log(ratio / this.pace)) < 0.3);
    return new Set(agreeing.map(({ suspect }) => suspect)).size >= 3;
  }

  /** How much more a function costs than the pace of the others accounts for. */
  excess({ before, after }: Figures): number {
    return mean(after) - mean(before) * this.pace;
  }

  standsOut(suspect: Suspect): boolean {
    const { cost } = suspect;
    const excess = this.excess(cost);
    const expected = mean(cost.before) * this.pace;
    // In a run of fixed length a function that takes nearly all of it cannot grow, but what it calls can.
    const grew = [cost, ...suspect.parts].some((part) => growthOf(part) > this.floors.whole * this.whole);
    if (!grew || excess <= Math.max(this.floors.own * expected, this.floors.whole * this.whole)) return false;
    const [before = [], after = []] = SIDES.map((side) =>
      this.observations(suspect, side).map((value) => value * (side === "before" ? this.pace : 1)),
    );
    if (cost.before.length > 1 && cost.after.length > 1 && minOf(after) <= maxOf(before)) return false;
    const variance = Math.max(varianceOfMean(before) + varianceOfMean(after), this.samplingVariance(suspect));
    return excess > STANDARD_ERRORS * Math.sqrt(variance + (this.scatter(suspect) * expected) ** 2);
  }

  /** The repeats, each at its side's pace, or else the steps of the one profile. */
  private observations({ cost, sites }: Suspect, side: keyof Figures): number[] {
    if (cost[side].length > 1) return cost[side].map((value, at) => value / (this.paces[side][at] ?? 1));
    const steps = sumOf(sites.map(({ stepCosts }) => stepCosts))[side];
    return steps.length > 1 ? steps : cost[side];
  }

  /** Counts of samples vary as Poisson's do, and so does the pace that was taken from them. */
  private samplingVariance(suspect: Suspect): number {
    const { grain, pace } = this;
    const [before, after] = [mean(suspect.cost.before), mean(suspect.cost.after)];
    // The largest witness is left out, since it may be the suspect itself.
    const ofPace = SIDES.map((side) => {
      const costs = this.witnesses.map(({ cost }) => mean(cost[side]));
      return costs.length < 2 ? 0 : grain[side] / (sum(costs) - maxOf(costs));
    });
    return after * grain.after + before * grain.before * pace ** 2 + sum(ofPace) * (before * pace) ** 2;
  }

  /** How far the other functions stray from the common pace, where there are enough to tell. */
  private scatter(suspect: Suspect): number {
    const others = this.witnesses.filter((one) => one.suspect !== suspect);
    if (others.length < 4) return 0;
    return median(others.map(({ ratio }) => Math.abs(Math.log(ratio / this.pace))));
  }
}
