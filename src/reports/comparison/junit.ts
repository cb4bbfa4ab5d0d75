// JUnit XML, which Jenkins, GitLab and most other CI systems show.

import { type Comparison, failsGate, type Row, type Verdict } from "../../model/comparison.js";
import { markupText } from "../escape.js";
import { changeCell, overallOf, valueCell, waiversOf } from "./wording.js";

interface TestCase {
  group: string;
  name: string;
  state: "passed" | "failure" | "error" | "skipped";
  message: string;
}

const NOT_JUDGED: Verdict[] = ["failed", "added", "removed", "ungated"];
const GROUP = "pacegate";

function caseOf(row: Row, failOn: Verdict[]): TestCase {
  const { suite, benchmark, metric, verdict, reason, baseline, current, unit } = row;
  const change = row.change === null ? "" : ` (${changeCell(row)})`;
  return {
    group: suite === undefined ? GROUP : `${GROUP}.${suite}`,
    name: `${benchmark} (${metric})`,
    state: failsGate(row, failOn) ? "failure" : NOT_JUDGED.includes(verdict) ? "skipped" : "passed",
    message: `${verdict}${row.waived ? ", waived" : ""}: ${valueCell(baseline, unit)} to ${valueCell(current, unit)}${change}; ${reason}`,
  };
}

/** A test case for a result that belongs to no row, so that the file shows a failure whenever the gate fails. */
function casesOfTheWhole(comparison: Comparison): TestCase[] {
  const { noVerdict, overall, failOn } = comparison;
  const whole = { group: GROUP, name: "the suite as a whole" };
  if (noVerdict) return [{ ...whole, state: "error", message: noVerdict }];
  if (overall.verdict === "ungated" || overall.verdict === "unchanged") return [];
  const message = `${overall.verdict}: ${overall.reason ?? overallOf(comparison) ?? ""}`;
  return [{ ...whole, state: failsGate(overall, failOn) ? "failure" : "passed", message }];
}

function elementOf({ group, name, state, message }: TestCase): string {
  const text = markupText(message);
  const inner =
    state === "passed"
      ? `<system-out>${text}</system-out>`
      : `<${state} message="${text}">${state === "skipped" ? "" : text}</${state}>`;
  return `    <testcase classname="${markupText(group)}" name="${markupText(name)}" time="0">${inner}</testcase>\n`;
}

export function* junitReport(comparison: Comparison): Generator<string> {
  const waivers = waiversOf(comparison).map(
    (message): TestCase => ({ group: GROUP, name: message, state: "skipped", message }),
  );
  const cases = [
    ...waivers,
    ...casesOfTheWhole(comparison),
    ...comparison.rows.map((row) => caseOf(row, comparison.failOn)),
  ];
  const count = (wanted: TestCase["state"]) => cases.filter(({ state }) => state === wanted).length;
  const totals = `name="${GROUP}" tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${totals}>\n`;
  yield `  <testsuite ${totals} skipped="${count("skipped")}" time="0">\n`;
  for (const testCase of cases) yield elementOf(testCase);
  yield "  </testsuite>\n</testsuites>\n";
}
