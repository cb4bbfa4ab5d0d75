// What a commit's check knows of a suite.

import type { GateState, SuiteState } from "../types.js";

/** It stays marked when a waiver takes the place of the `reuse` override. */
interface Carried extends SuiteState {
  carriedFrom: string;
}

export function carried(state: SuiteState, commit: string): Carried {
  const headline = `Not measured, carried over from ${commit.slice(0, 12)}: ${state.headline}`;
  return { outcome: state.outcome, broken: state.broken, headline, carriedFrom: commit };
}

export function withoutCarried(suites: GateState["suites"]): GateState["suites"] {
  return Object.fromEntries(Object.entries(suites).filter(([, state]) => !("carriedFrom" in state)));
}

/** The suites that were measured on this very commit, and reached a verdict. */
export function verdictsOf(gate: GateState | undefined): Map<string, SuiteState> {
  const measured = Object.entries(withoutCarried(gate?.suites ?? {}));
  return new Map(measured.filter(([, { outcome }]) => outcome !== "pending" && outcome !== "error"));
}

export function isFull(verdicts: Map<string, SuiteState>, expected: string[]): boolean {
  return verdicts.size > 0 && expected.every((suite) => verdicts.has(suite));
}
