// What a column's header says about it: `latency (ms)`, `time_us`, `tflops`, `tokens/s`.

import type { Direction } from "../../model/run.js";
import { metricFor, parseUnit } from "../../model/units.js";
import { Memo } from "./cells.js";
import { hasWord, NAMES, WORDS, wordsOf } from "./vocabulary.js";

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
  /** The direction that any of its words suggests. It counts only once the values show that this is a figure. */
  hint: Direction;
  /** How its words contradict each other, which leaves its direction unknown. */
  conflict?: string;
}

const isCentre = (word: string) => WORDS.centre.has(word) || /^p?\d+$/.test(word);
const isSpread = (word: string) => WORDS.spread.has(word.replace(/^\d\*/, "")) || /^err\d*$/.test(word);
const isStatistic = (word: string) => isCentre(word) || WORDS.extreme.has(word) || isSpread(word);

/** Single letters are dimensions far more often than units, and `min` is a statistic. */
function isUnit(text: string): boolean {
  return text === "%" || (parseUnit(text).better !== "unknown" && !/^([a-z]|min|hr|[pt]b|ps)$/i.test(text));
}

function directionOfWord(word: string): Direction {
  if (WORDS.time.has(word) || WORDS.space.has(word)) return "lower";
  return WORDS.rate.has(word) ? "higher" : "unknown";
}

/** The word for what was measured: the last but for statistics, and before any "per GPU" or "to first token". */
function quantityIn(label: string): string {
  const words = wordsOf(label);
  const end = words.findIndex((word, at) => at > 0 && (word === "per" || word === "to"));
  return words.slice(0, end < 0 ? undefined : end).findLast((word) => !isStatistic(word)) ?? "";
}

const directionOf = (label: string) => directionOfWord(quantityIn(label));

function hintIn(label: string): Direction {
  if (hasWord(label, WORDS.relative, WORDS.spare, WORDS.outcome)) return "unknown";
  const words = label.split("_");
  const directions = words.map((word) => (word === "times" ? "lower" : directionOfWord(word)));
  // `wall_s` gets a direction but no unit, so that it can still be compared with its stored runs.
  if (words.at(-1) === "s" && WORDS.timed.has(words.at(-2) ?? "") && !directions.includes("higher")) return "lower";
  const [only = "unknown", other] = new Set(directions.filter((direction) => direction !== "unknown"));
  return other ? "unknown" : only;
}

function conflictIn(label: string, unit: string): string | undefined {
  const [quantity, { base, better }] = [quantityIn(label), parseUnit(unit)];
  if (WORDS.time.has(quantity) && better === "higher") return `it names a time, but ${unit} is a rate`;
  if (base !== "s") return undefined;
  // People do say "speed" for a time.
  if (WORDS.rate.has(quantity) && quantity !== "speed") return `it names a rate, but ${unit} is a time`;
  const plural = /^sec$/i.test(unit) && /[^isu]s$/.test(quantity) && directionOfWord(quantity) === "unknown";
  return plural && !label.includes("time") ? `it may be ${quantity} a second, or seconds` : undefined;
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
  const counts = /^[kmgt]i?b$/i.test(second) || WORDS.counted.has(second.toLowerCase());
  const quantity = wordsOf(before).findLast((word) => directionOfWord(word) !== "unknown");
  // `time_100_rows_sec` is a time all the same.
  if (/^(s|sec)$/i.test(last) && counts && !WORDS.time.has(quantity ?? "")) {
    return { unit: `${second}/s`, length: 2 };
  }
  const seconds = /^s$/i.test(last) && (directionOf(before) === "lower" || isCentre(before));
  return seconds || isUnit(last) ? { unit: last, length: 1 } : undefined;
}

function splitHeader(text: string): { label: string; unit: string; within?: true } {
  const [, outside = "", inside = ""] = /^(.*)[([]([^()[\]]+)[)\]]$/.exec(text) ?? [];
  const bracketed = inside.trim();
  if (isUnit(bracketed) || /^(s|b|h|min|ps)$/i.test(bracketed)) return { label: outside.trim(), unit: bracketed };
  // A load tester's 95% is a percentile.
  const words = wordsOf(text.replace(/^(\d+)(?:\.\d+)?%$/, "p$1"));
  const trailing = trailingUnit(words);
  if (trailing) return { label: words.slice(0, -trailing.length).join("_"), unit: trailing.unit };
  const [, leading, rest = ""] = /^([nmuµμ]s|[gt]flops)(?:[ _](.+)|(?=\d$)(\d))$/i.exec(text) ?? [];
  if (leading) return { label: rest || `time${text.slice(-1)}`, unit: leading };
  // A statistic, a remark in brackets or a nested field may follow the unit: `latency_ms.p50`, `tok/s (cold)`.
  const remark = wordsOf(inside || (/[a-z]\.([a-z].*)/i.exec(text)?.[1] ?? "")).length;
  for (let end = words.length - 1; end > 0; end--) {
    const word = words[end]?.toLowerCase() ?? "";
    if (WORDS.relative.has(word) || word === "n" || (words.length - end > remark && !isStatistic(word))) break;
    const inner = trailingUnit(words.slice(0, end));
    if (inner) return { label: words.join("_"), unit: inner.unit, within: true };
  }
  return { label: words.join("_"), unit: "" };
}

function metricOf(label: string, unit: string): string {
  const generic = metricFor(parseUnit(unit));
  if (label === "") return generic === "size" && unit.includes("/") ? "memory" : generic;
  // `ck us` and `ck TFLOPS` share a label, so the second gets a suffix: `ck` and `ck.flops`.
  const plain = generic === "time" || generic === "size" || parseUnit(unit).better === "unknown";
  return plain || directionOf(label) !== "unknown" ? label : `${label}.${generic}`;
}

function headerOf(written: string): Header {
  const { label: cased, unit: stated, within } = splitHeader(written.normalize("NFKC").trim().slice(0, 300));
  const words = wordsOf(cased).map((word) => word.toLowerCase());
  const label = words.join("_");
  // `throughput_mb` leaves out the "a second".
  const unit = parseUnit(stated).base === "B" && directionOf(label) === "higher" ? `${stated}/s` : stated;
  const { base, better: ofUnit } = parseUnit(unit);
  const conflict = conflictIn(label, unit);
  const implied = ofUnit === "unknown" ? directionOf(label) : ofUnit;
  const better = conflict || hasWord(label, WORDS.spare) ? "unknown" : implied;
  const statistic = words.length === 1 && /^\D/.test(label) && isStatistic(label);
  const extreme = hasWord(label, WORDS.extreme) && words.every((w) => WORDS.extreme.has(w) || WORDS.time.has(w));
  // A percentage of the time is a side figure, since it rises when something else gets faster.
  const share = unit === "%" && WORDS.time.has(words.at(-1) ?? "");
  const nested = /[a-z]\.(min|max)$/i.test(written);
  const spread = extreme || nested || share || words.some(isSpread);

  let figure: Header["figure"] =
    unit !== "" || better !== "unknown" || statistic || isSpread(words.findLast((word) => !word.endsWith("%")) ?? "");
  figure ||=
    /^(err|error|miss|stdev)%$|\/(op|iter)$/.test(label) ||
    WORDS.outcome.has(words.filter((word) => !/^(w|j|pct|count)$/.test(word)).at(-1) ?? "") ||
    NAMES.failureCount.test(label);
  if (hasWord(label, WORDS.setting) || NAMES.offeredRate.test(label)) figure = false;
  else if (base === "B" && !unit.includes("/") && directionOf(label) === "unknown" && NAMES.inputSize.test(label))
    figure = "maybe";
  const metric = share ? `${label}.share` : within ? label : metricOf(label, unit);
  const hint = conflict ? "unknown" : hintIn(label);
  return { label, unit, better, metric, figure, spread, statistic, hint, conflict };
}

const headers = new Memo(headerOf);

/** Cached, since a header is asked about many times while its table's layout and columns are chosen. */
export function parseHeader(written: string): Readonly<Header> {
  return headers.of(written);
}
