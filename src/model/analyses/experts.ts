// The load on a mixture of experts: the raw counts, their summary, how the load moved, and placements of the experts.

/** A rank or an expert is hot in a layer from this multiple of the mean load. */
export const HOT = 1.1;

/** How often each expert was chosen, summed over the ranks that the tokens came from. */
export interface ExpertCounts {
  /** The file or folder that they were read from, for messages. */
  path: string;
  experts: number;
  /** The number of ranks that share a layer's experts, if the files give it. */
  ranks?: number;
  /** The layers of each pipeline stage. Every stage has `ranks` consecutive ranks. */
  stages?: number[][];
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
  /** The number of the first rank in `rankLoad`. It is 0 unless the layer is in a later stage of a pipeline. */
  firstRank: number;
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
  /** The number of ranks in each of the pipeline's stages. A run without a pipeline has one stage. */
  ranks: number | null;
  stages: number;
  experts: number;
  /** `count` leaves out the iterations with no tokens. */
  iterations: { first: number; last: number; count: number };
  /** The average of the layers that are not idle. */
  overall: Spread;
  /** Each rank's load in all its layers, over the mean of its stage. */
  rankRatios: number[];
  /** The rank that is hot across layers, the layers in which it is hot, and its mean ratio in those. */
  hotRank: { rank: number; layers: number[]; ratio: number } | null;
  /**
   * The ranks and experts whose load is above the mean. `ratio` is load over mean load. For a rank the mean is over all
   * layers, and for an expert over its own layer.
   */
  hottestRanks: { rank: number; ratio: number }[];
  hottestExperts: { layer: number; expert: number; ratio: number }[];
  layers: LayerLoad[];
}

/** Which expert a load balancer puts in each slot. Each rank holds an equal block of consecutive slots. */
export interface Placement {
  /** The file that it was read from, or null if pacegate proposed it. */
  path: string | null;
  slots: number;
  ranks: number;
  /** For each layer, the expert in each slot. */
  assignments: Record<number, number[]>;
}

export interface Projection extends Placement {
  /** The load that the same tokens would give under the placement. Its experts are the slots. */
  load: ExpertLoad;
}

export interface ExpertReport extends ExpertLoad {
  baseline?: ExpertLoad;
  moves?: LayerMove[];
  placement?: Projection;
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
