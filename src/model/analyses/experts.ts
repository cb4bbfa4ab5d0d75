// The load on a mixture of experts: the raw counts, their summary, and how the load moved between two runs.

/** How often each expert was chosen, summed over the ranks that the tokens came from. */
export interface ExpertCounts {
  /** The file or folder that they were read from, for messages. */
  path: string;
  experts: number;
  /** The number of ranks in the run, if the files give it. */
  ranks?: number;
  iterations: number[];
  layers: number[];
  /** A flat array, indexed by iteration, then layer, then expert. */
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
  /** The rank with the largest load summed over iterations. Null if the layer is idle, or the ranks are not known. */
  hottestRank: number | null;
  hottestExpert: number | null;
  idleExperts: number[];
  /** The mean number of tokens per iteration, for each rank and for each expert. */
  rankLoad: number[];
  expertLoad: number[];
}

export interface ExpertLoad {
  path: string;
  by: "rank" | "expert";
  ranks: number | null;
  experts: number;
  /** `count` leaves out the iterations with no tokens. */
  iterations: { first: number; last: number; count: number };
  /** The average of the layers that are not idle. */
  overall: Spread;
  /**
   * The ranks and experts whose load is above the mean. `ratio` is load over mean load. For a rank the mean is over all
   * layers, and for an expert over its own layer.
   */
  hottestRanks: { rank: number; ratio: number }[];
  hottestExperts: { layer: number; expert: number; ratio: number }[];
  layers: LayerLoad[];
}

export interface LayerMove {
  layer: number;
  imbalanceBefore: number;
  imbalanceAfter: number;
  /** The share of the layer's tokens that now goes to different experts. */
  moved: number;
  /** The rank and the expert that lost most and gained most. Null if nothing moved, or for ranks that are not known. */
  fromRank: number | null;
  toRank: number | null;
  fromExpert: number | null;
  toExpert: number | null;
  /** The change in each expert's load, in multiples of the mean load. */
  change: number[];
}
