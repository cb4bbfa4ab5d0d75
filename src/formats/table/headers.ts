// What a column's header says about it: `latency (ms)`, `time_us`, `tflops`, `tokens/s`.

import type { Direction } from "../../model/run.js";
import { metricFor, parseUnit } from "../../model/units.js";

export interface Header {
  /** The header in lower case, without its unit. */
  label: string;
  /** The unit as written, or "" if there is none. */
  unit: string;
  better: Direction;
  metric: string;
  /** The header names something measured. It is "maybe" for a size, which is an input as often as a result. */
  figure: boolean | "maybe";
  /** It describes another figure's spread or extremes. */
  spread: boolean;
  /** It names only a statistic, such as `p99`. */
  statistic: boolean;
}

/** Sets rather than patterns: compiling so many patterns would add 5% to the time of a small comparison. */
const setOf = (words: string) => new Set(words.split(" "));

const TIMES = setOf("time latency lat duration elapsed runtime walltime ttft tpot itl e2el");
const SPACE = setOf("memory mem rss vram heap allocs allocations cycles instructions");
const RATES = setOf("throughput tput thrpt bandwidth bw busbw algbw goodput speed speedup mfu");
/** Measured quantities whose header does not show which direction is better. */
const OUTCOMES = setOf(
  "accuracy loss perplexity ppl errors failures misses faults power energy util utilization utilisation",
);
/** These words mark memory of which more is better, or at least not worse. */
const SPARE = setOf("free saved available spare");
const CENTRES = setOf("mean avg average median med total peak usage used");
const EXTREMES = setOf("min max minimum maximum");
const SPREADS = setOf("std stddev stdev sd stderr var variance cv mad iqr error errratio");
/** A header with one of these words is a setting, even if it has a unit: `timeout_ms`. */
const SETTINGS = setOf("timeout limit budget target slo sla interval window warmup threshold offered configured");
const SETTING_LABELS = /^(request|arrival|sample|sampling)[ _]rate$/;
const INPUT_SIZES = /^(|size|length|len|n)$|message|msg|block|buffer|chunk|payload|input|page|batch|tile|data|cache/;

const isCentre = (word: string) => CENTRES.has(word) || /^p?\d+$/.test(word);
const isSpread = (word: string) => SPREADS.has(word) || /^err\d*$/.test(word);
const isStatistic = (word: string) => isCentre(word) || EXTREMES.has(word) || isSpread(word);

function wordsOf(text: string): string[] {
  return text
    .replace(/([a-z]{2})(?=[A-Z][a-z])/g, "$1 ")
    .split(/[\s_,()[\]-]+|\.(?!\d)/)
    .filter(Boolean);
}

/** Single letters are dimensions far more often than units, and `min` is a statistic. */
function isUnit(text: string): boolean {
  return text === "%" || (parseUnit(text).better !== "unknown" && !/^([a-z]|min|hr|[pt]b|ps)$/i.test(text));
}

function directionOf(label: string): Direction {
  const words = wordsOf(label);
  const quantity = words.findLast((word) => !isStatistic(word)) ?? "";
  if (TIMES.has(quantity) || SPACE.has(quantity)) return "lower";
  return RATES.has(quantity) ? "higher" : "unknown";
}

/** The unit that a header's last words spell: `tokens per second`, `gb s`, `ms`. */
function trailingUnit(words: string[]): { unit: string; length: number } | undefined {
  const [second = "", last = ""] = ["", "", ...words].slice(-2);
  const before = words.slice(0, -1).join(" ").toLowerCase();
  const quotient = /\S+( per \S+)+( gpu| device)?$/i.exec(words.join(" "))?.[0];
  if (quotient) {
    const unit = quotient.replace(/ (per )?/gi, "/");
    return isUnit(unit) ? { unit, length: quotient.split(" ").length } : undefined;
  }
  if (/^(s|sec)$/i.test(last) && /^([kmgt]i?b|toks?|tokens|ops|it|reqs?|samples|img|images|[gt]?flop)$/i.test(second)) {
    return { unit: `${second}/s`, length: 2 };
  }
  const seconds = /^s$/i.test(last) && (directionOf(before) === "lower" || isCentre(before));
  return seconds || isUnit(last) ? { unit: last, length: 1 } : undefined;
}

function splitHeader(text: string): { label: string; unit: string } {
  const [, outside = "", inside = ""] = /^(.*)[([]([^()[\]]+)[)\]]$/.exec(text) ?? [];
  const bracketed = inside.trim();
  if (isUnit(bracketed) || /^(s|b|h|min)$/i.test(bracketed)) return { label: outside.trim(), unit: bracketed };
  // A load tester's 95% is a percentile.
  const words = wordsOf(text.replace(/^(\d+)(?:\.\d+)?%$/, "p$1"));
  const trailing = trailingUnit(words);
  if (trailing) return { label: words.slice(0, -trailing.length).join("_"), unit: trailing.unit };
  const [, leading, rest = ""] = /^([nmuµμ]s|[gt]flops)(?:[ _](.+)|(?=\d$)(\d))$/i.exec(text) ?? [];
  if (leading) return { label: rest || `time${text.slice(-1)}`, unit: leading };
  return { label: words.join("_"), unit: "" };
}

function metricOf(label: string, unit: string): string {
  const generic = metricFor(parseUnit(unit));
  if (label === "") return generic === "size" && unit.includes("/") ? "memory" : generic;
  // `ck us` and `ck TFLOPS` share a label, so the second gets a suffix: `ck` and `ck.flops`.
  const plain = generic === "time" || generic === "size" || parseUnit(unit).better === "unknown";
  return plain || directionOf(label) !== "unknown" ? label : `${label}.${generic}`;
}

export function parseHeader(written: string): Header {
  const { label: cased, unit } = splitHeader(written.normalize("NFKC").trim().slice(0, 300));
  const words = wordsOf(cased).map((word) => word.toLowerCase());
  const label = words.join("_");
  const { base, better: ofUnit } = parseUnit(unit);
  const better = words.some((word) => SPARE.has(word)) ? "unknown" : ofUnit === "unknown" ? directionOf(label) : ofUnit;
  const statistic = words.length === 1 && /^\D/.test(label) && isStatistic(label);
  const extreme = words.some((word) => EXTREMES.has(word)) && words.every((w) => EXTREMES.has(w) || TIMES.has(w));
  // A percentage of the time is a side figure, since it rises when something else gets faster.
  const share = unit === "%" && TIMES.has(words.at(-1) ?? "");
  const spread = extreme || share || words.some((word) => isSpread(word));

  let figure: Header["figure"] =
    unit !== "" || better !== "unknown" || statistic || isSpread(words.findLast((word) => !word.endsWith("%")) ?? "");
  figure ||=
    OUTCOMES.has(words.filter((word) => !/^(w|j|pct|count)$/.test(word)).at(-1) ?? "") ||
    /^(error|failure)_count$/.test(label);
  if (words.some((word) => SETTINGS.has(word)) || SETTING_LABELS.test(label)) figure = false;
  else if (base === "B" && !unit.includes("/") && directionOf(label) === "unknown" && INPUT_SIZES.test(label))
    figure = "maybe";
  return { label, unit, better, metric: share ? `${label}.share` : metricOf(label, unit), figure, spread, statistic };
}
