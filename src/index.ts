export { read } from "./formats/read.js";
export { type CompareInput, compare } from "./judge/compare.js";
export type { Comparison, Condition, Difference, Pattern, Row, Verdict } from "./model/comparison.js";
export { PacegateError } from "./model/error.js";
export type { ExtractRule } from "./model/extract.js";
export type { ReadOptions } from "./model/options.js";
export type { Amount, Policy, Rule } from "./model/policy.js";
export type { Direction, Measurement, Run } from "./model/run.js";
export type { ColumnChoice, ColumnRole, ReadResult, SourceSummary } from "./model/source.js";
