// What a pull request's author can paste: the command that reproduces a result, the commit that waives it, and rules.

import { failsGate, isSlow, type Row, worseOf } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import { DEFAULT_NAMES } from "../../model/history.js";
import { formatWorse } from "../../model/text/words.js";
import { inertString, REASON_PLACEHOLDER, trailerLine } from "../../model/trailer.js";
import type { WaiverScope } from "../../model/waiver.js";
import { shellWord } from "../escape.js";
import type { ComparisonReport } from "../report.js";
import { isWaivedByCommand } from "./wording.js";

/** With more rows than this, or longer names, a pattern stands for them. */
const MAX_NAMED = { rows: 10, characters: 1000 };

interface Snippet {
  /** A sentence, with commands in backticks. */
  lead: string;
  language: "sh" | "yaml";
  lines: string[];
}

/** A size that the next measurement of the same code should stay under, as a round figure. */
function sizeFor(rows: Row[]): number {
  const most = rows.reduce((size, row) => Math.max(size, 1.1 * worseOf(row) + Math.max(0.02, 2 * (row.noise ?? 0))), 0);
  const steps = most > 0.95 ? 10 : 20;
  return Math.ceil(most * steps - 1e-9) / steps;
}

const isFew = (rows: Row[]) =>
  rows.length <= MAX_NAMED.rows &&
  rows.map((row) => row.benchmark + row.metric).join("").length <= MAX_NAMED.characters;

/** Each row by name, or else the narrowest simple pattern for all of them. */
function scopesOf(rows: Row[]): WaiverScope[] {
  if (isFew(rows)) return rows.map(({ benchmark, metric }) => ({ benchmark, metric, literal: true }));
  let prefix = /^[\w./=-]{0,80}/.exec(rows[0]?.benchmark ?? "")?.[0] ?? "";
  for (const { benchmark } of rows) while (!benchmark.startsWith(prefix)) prefix = prefix.slice(0, -1);
  const metric = rows.every((row) => row.metric === rows[0]?.metric) ? rows[0]?.metric : undefined;
  return [{ benchmark: `${prefix}*`, metric }];
}

/** The default suite is left unnamed. */
function bySuite(rows: Row[], { suite = DEFAULT_NAMES.suite }: ComparisonReport) {
  const groups = [...groupBy(rows, (row) => row.suite ?? suite)];
  return groups.map(([name, own]) => [name === DEFAULT_NAMES.suite ? undefined : name, own] as const);
}

/** The slow rows that fail the gate. Where the suite as a whole does, every row that got worse has a part in it. */
function blamedRows({ comparison: { rows, overall, failOn, noVerdictCause } }: ComparisonReport): Row[] {
  const failing = noVerdictCause === "undecided" ? [...failOn, "suspect" as const] : failOn;
  const whole = isSlow(overall) && failsGate(overall, failOn);
  return rows.filter((row) => {
    if (row.method === "golden" || row.waived) return false;
    if (row.bound) return failsGate(row, failOn);
    return worseOf(row) > 0 && ((isSlow(row) && failsGate(row, failing)) || (whole && row.method === "learned"));
  });
}

const canWaive = (row: Row, { waivable }: ComparisonReport) =>
  waivable && !row.bound && !row.quality && Number.isFinite(worseOf(row));

/** The trailers that would waive the rows which fail the gate, one for each suite. */
export function trailersFor(report: ComparisonReport): string[] {
  const rows = blamedRows(report).filter((row) => canWaive(row, report));
  return bySuite(rows, report).map(([suite, own]) => trailerLine(scopesOf(own), sizeFor(own), suite));
}

function waiverSnippet(trailers: string[]): Snippet {
  const words = ["Accept a slowdown", ...trailers].map((text) => `-m ${shellWord(text)}`);
  return {
    lead: `If the slowdown is intended, write why in place of \`${REASON_PLACEHOLDER}\`, and push this commit:`,
    language: "sh",
    lines: [`git commit --allow-empty ${words.join(" ")}`],
  };
}

type RuleText = Record<string, string | undefined>;

function rulesSnippet(lead: string, rules: RuleText[]): Snippet[] {
  const linesOf = (rule: RuleText) =>
    Object.entries(rule)
      .filter(([, value]) => value !== undefined)
      .map(([key, value], at) => `  ${at === 0 ? "-" : " "} ${key}: ${value}`);
  return rules.length > 0 ? [{ lead, language: "yaml", lines: ["rules:", ...rules.flatMap(linesOf)] }] : [];
}

function selectorOf({ benchmark, metric }: WaiverScope, suite?: string): RuleText {
  const written = (text?: string) => (text === undefined ? undefined : inertString(text));
  return { benchmark: written(benchmark), metric: written(metric), suite: written(suite) };
}

/** The setting that lets a row pass. No ratio covers a rise from zero, so that takes an absolute allowance. */
function limitFor(row: Row): RuleText {
  const { bound, current, baseline, unit } = row;
  const amount = (value: number) => inertString(`${Number(value.toPrecision(3))} ${unit}`.trim());
  const margin = Math.abs(current ?? 0) / 10;
  if (bound) return { [bound]: amount((current ?? 0) + (bound === "floor" ? -margin : margin)) };
  if (Number.isFinite(worseOf(row))) return { fail: formatWorse(sizeFor([row])) };
  return { minChange: amount(1.1 * Math.abs((current ?? 0) - (baseline ?? 0))) };
}

function limitRules(rows: Row[], report: ComparisonReport): RuleText[] {
  return bySuite(rows, report).flatMap(([suite, own]) => {
    if (isFew(own) || own.some((row) => row.quality || !limitFor(row).fail))
      return own.slice(0, MAX_NAMED.rows).map((row) => ({ ...selectorOf(row, suite), ...limitFor(row) }));
    return scopesOf(own).map((scope) => ({ ...selectorOf(scope, suite), fail: formatWorse(sizeFor(own)) }));
  });
}

/** A rename rule where one benchmark went and one came, and otherwise rules that ignore those which went. */
function removalSnippets(report: ComparisonReport): Snippet[] {
  const { rows } = report.comparison;
  if (report.baseline.at(-1)?.golden || rows.some(({ verdict }) => verdict === "failed")) return [];
  const namesOf = (own: Row[], verdict: Row["verdict"]) => [
    ...new Set(own.filter((row) => row.verdict === verdict).map(({ benchmark }) => benchmark)),
  ];
  const rules = bySuite(rows, report).flatMap(([suite, own]): RuleText[] => {
    const present = new Set(own.filter(({ verdict }) => verdict !== "removed").map(({ benchmark }) => benchmark));
    const gone = namesOf(own, "removed").filter((name) => !present.has(name));
    const [added, ...others] = namesOf(own, "added");
    const renamed = gone.length === 1 && added !== undefined && others.length === 0;
    const effect = renamed ? { rename: inertString(added) } : { ignore: "true" };
    return gone.slice(0, MAX_NAMED.rows).map((benchmark) => ({ ...selectorOf({ benchmark }, suite), ...effect }));
  });
  const how = rules.some(({ rename }) => rename) ? "renamed" : "deleted";
  return rulesSnippet(`If benchmarks were ${how} on purpose, add this to pacegate.yml:`, rules);
}

/** Empty outside a pull request. */
export function snippetsOf(report: ComparisonReport): Snippet[] {
  const { pull, comparison } = report;
  if (!pull || isWaivedByCommand(comparison, pull)) return [];
  const red = comparison.outcome === "fail";
  const blamed = red && pull.waivedBy === undefined && !pull.golden ? blamedRows(report) : [];
  const limited = blamed.filter((row) => !canWaive(row, report));
  const snippets: Snippet[] = [];
  if (red && pull.reproduce)
    snippets.push({ lead: "To reproduce this on your machine:", language: "sh", lines: pull.reproduce.split("\n") });
  if (limited.length < blamed.length) snippets.push(waiverSnippet(trailersFor(report)));
  return [
    ...snippets,
    ...rulesSnippet("If the new values are intended, add these limits to pacegate.yml:", limitRules(limited, report)),
    ...removalSnippets(report),
  ];
}
