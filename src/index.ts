import { read } from "./formats/read.js";
import { changesOf, stepsOf } from "./judge/changes/steps.js";
import { compare } from "./judge/compare.js";
import { openProject, render } from "./library.js";
import { PacegateError } from "./model/error.js";

export { read } from "./formats/read.js";
export type { RecordedSuite } from "./gate/check.js";
export type { HistoryOptions } from "./gate/history/history.js";
export type { Judgement, NextStep } from "./gate/judging/judge.js";
export type { Plugin } from "./gate/plugins.js";
export type { Progress } from "./gate/progress.js";
export type { Settings } from "./gate/project.js";
export type { RunResult } from "./gate/running/run.js";
export { changesOf, stepsOf } from "./judge/changes/steps.js";
export { compare } from "./judge/compare.js";
export type { CompareInput } from "./judge/suite.js";
export { type OpenOptions, openProject, type Project, render } from "./library.js";
export type {
  Change,
  ChangeGroup,
  CommitSummary,
  Step,
  StoppedSuite,
  Timeline,
  Track,
} from "./model/analyses/timeline.js";
export type { Comparison, Condition, Difference, Notice, Pattern, Row, Verdict } from "./model/comparison.js";
export { PacegateError } from "./model/error.js";
export type { Golden, Limit } from "./model/golden.js";
export type { Amount, Policy, Rule, Slo } from "./model/policy.js";
export type { BenchmarkExplanation, Cause, Explanation } from "./model/profile.js";
export type {
  ColumnChoice,
  ColumnRole,
  CustomFigure,
  CustomFormat,
  ExtractRule,
  ReadOptions,
  ReadResult,
  SourceSummary,
} from "./model/reading.js";
export type { Direction, Measurement, Run, Work } from "./model/run.js";
export type { Trailer, Waived } from "./model/waiver.js";
export type { Store } from "./stores/store.js";

// For `import pacegate from "pacegate"`.
export default { read, compare, changesOf, stepsOf, openProject, render, PacegateError };
