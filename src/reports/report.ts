import type { Comparison } from "../model/comparison.js";
import type { BenchmarkExplanation } from "../model/profile.js";
import type { Run } from "../model/run.js";

/** The input of every report of a comparison. */
export interface ComparisonReport {
  comparison: Comparison;
  /** The comparison's explanations, each with its flame graph. */
  explanations?: BenchmarkExplanation[];
  baseline: Run[];
  current: Run[];
  labels: { baseline: string; current: string };
  /** List every row, unchanged ones included. */
  all?: boolean;
  /** List no more rows of each verdict than this. */
  most?: number;
  /** The suite that was judged, if there is just one. */
  suite?: string;
  /** A commit trailer could waive a slowdown. */
  waivable?: boolean;
  /** The report is for a pull request's author, who has no command line to change. */
  pull?: {
    /** The command that gives the same result on the author's machine. */
    reproduce?: string;
    /** Who has accepted the slowdown with a command in a comment. */
    waivedBy?: string;
    /** The baseline is a committed file, which is to be updated in place of any limit. */
    golden?: boolean;
  };
}

/** This is not in fonts.ts, because the library's types include it and must not need pdfkit's. */
export interface FontOptions {
  /** A font file for the characters that DejaVu Sans lacks. */
  font?: string;
  warn?: (warning: string) => void;
}
