// Finds the columns that say whether the results are right: errors, failed requests, numerical differences and scores.

import type { Direction } from "../../../model/run.js";
import type { Quality } from "../../../model/units.js";
import { splitUnit } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { isNumeric } from "../cells.js";
import type { Header } from "../headers.js";
import { hasWord, isAmongSettings, NAMES, QUALITY, WORDS } from "../vocabulary.js";
import { type Column, isNumericColumn, tellsRowsApart } from "./column.js";

interface QualityOf {
  quality: Quality;
  better: Direction;
  /** The same name is also used for the margin of error of a time. */
  ambiguous?: boolean;
}

export function qualityOf({ label, unit }: Header): QualityOf | undefined {
  if (!QUALITY.hint.test(label) || (unit !== "" && unit !== "%")) return undefined;
  if (QUALITY.success.test(label)) return { quality: "share", better: "higher" };
  if (QUALITY.similarity.test(label)) return { quality: "difference", better: "higher" };
  if (QUALITY.count.test(label) && !QUALITY.allowance.test(label))
    return { quality: unit === "%" ? "share" : "count", better: "lower" };
  if (hasWord(label, WORDS.time, WORDS.rate, WORDS.space, WORDS.setting) || QUALITY.other.test(label)) return undefined;
  if (QUALITY.accuracy.test(label)) return { quality: "score", better: "higher" };
  if (QUALITY.perplexity.test(label)) return { quality: "score", better: "lower" };
  if (QUALITY.share.test(label))
    return QUALITY.allowance.test(label) ? undefined : { quality: "share", better: "lower" };
  if (QUALITY.difference.test(label)) return { quality: "difference", better: "lower" };
  if (!QUALITY.error.test(label)) return undefined;
  // aiter's `err` is the share of a result's elements that are wrong.
  const share = unit === "%" || /(^|_)err\d*$|%$/.test(label);
  return { quality: share ? "share" : "difference", better: "lower", ambiguous: true };
}

/** Whether the table summarises samples, as JMH's and nanobench's do, so that a bare `error` is their margin. */
function hasMargins(columns: Column[]): boolean {
  return columns.some(
    ({ label, param, role }) =>
      role === "figure" && (NAMES.average.test(label) || label === "score" || /^[nmuµ]?s\/op$/.test(param)),
  );
}

export function findQualityFigures(columns: Column[], rows: string[][], { overrides }: Results): void {
  const firstFigure = columns.findIndex(({ role }) => role === "figure");
  for (const column of columns) {
    const { role, header, index, sample } = column;
    const found = (role === "figure" || role === "key" || role === "note") && qualityOf(column);
    if (!found || isAmongSettings(header) || !isNumericColumn(column)) continue;
    // pandas writes NaN as an empty cell, so a kernel that gives only NaN leaves its difference blank.
    const blank = sample.length === 0 && found.quality === "difference" && !found.ambiguous;
    if (role !== "figure" && !blank && !sample.some((cell) => isNumeric(cell) || /^-?(nan|inf)/i.test(cell))) continue;
    // A score that the user has given a direction is gated already, by the user's own limits.
    if (found.quality === "score" && (overrides.better.for(header, column.metric) ?? overrides.better.general))
      continue;
    // A solver's accuracy, such as 1e-9, is an error or a tolerance.
    if (found.quality === "score" && sample.some((cell) => /\de-\d|^0\.000+[1-9]/i.test(cell))) continue;
    const units = sample.filter(isNumeric).map((cell) => splitUnit(cell).unit);
    if (units.some((unit) => unit && unit !== "%") || (found.ambiguous && hasMargins(columns))) continue;
    // A sweep may set a rate of errors, as that of a Bloom filter.
    if (role === "key" && index < firstFigure && tellsRowsApart(column, columns, rows)) continue;
    const quality = units.includes("%") && (found.ambiguous || found.quality === "count") ? "share" : found.quality;
    const { better } = found;
    Object.assign(column, { role: "figure", side: false, spread: false, statistic: false, quality, better });
  }
}
