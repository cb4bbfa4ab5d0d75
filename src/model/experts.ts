// The load on a mixture of experts: as counted, as summed up, and as it moved between two runs.

/** How often each expert was chosen, summed over the ranks that the tokens came from. */
export interface ExpertCounts {
  /** Where they were read, for messages. */
  path: string;
  experts: number;
  /** The ranks of the run, where the files tell. */
  ranks?: number;
  iterations: number[];
  layers: number[];
  /** By iteration, then layer, then expert. */
  counts: Float64Array;
}

export interface Spread {
  mean: number;
  /** The sample standard deviation. */
  std: number;
  /** max / mean - 1. */
  imbalance: number;
}

export interface LayerLoad extends Spread {
  layer: number;
  /** It had no tokens in any iteration. */
  idle: boolean;
  /** With the largest load summed over iterations. Null if the layer is idle, or the ranks are not known. */
  hottestRank: number | null;
  hottestExpert: number | null;
  idleExperts: number[];
  /** Tokens an iteration. */
  rankLoad: number[];
  expertLoad: number[];
}

export interface ExpertLoad {
  path: string;
  by: "rank" | "expert";
  ranks: number | null;
  experts: number;
  /** `count` leaves out those with no tokens. */
  iterations: { first: number; last: number; count: number };
  /** The average of the layers that are not idle. */
  overall: Spread;
  /** Only those above the mean. `ratio` is the load over the mean load: of all layers for a rank, of its own layer for an expert. */
  hottestRanks: { rank: number; ratio: number }[];
  hottestExperts: { layer: number; expert: number; ratio: number }[];
  layers: LayerLoad[];
}

export interface LayerMove {
  layer: number;
  imbalanceBefore: number;
  imbalanceAfter: number;
  /** The share of the layer's tokens that other experts get now. */
  moved: number;
  /** Those that lost most and gained most. Null if nothing moved, or the ranks are not known. */
  fromRank: number | null;
  toRank: number | null;
  fromExpert: number | null;
  toExpert: number | null;
  /** For each expert, in multiples of the mean load. */
  change: number[];
}
