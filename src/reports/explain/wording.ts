// The sentences that every report of an explanation shares.

import type { Cause, Explanation, FlameNode, Frame } from "../../model/profile.js";
import { formatChange, formatValue, plural } from "../../model/text/words.js";
import { type Escape, visible } from "../escape.js";
import { frameNamer } from "./frame-names.js";

export interface ExplanationReport {
  explanation: Explanation;
  labels: { before: string; after: string };
}

/** The call tree is optional, since it only serves to keep a short name apart from the other frames' names. */
type Named = Pick<Explanation, "causes"> & Partial<Pick<Explanation, "flame" | "unit">>;

const MOST_CALLERS = 4;

const backticks: Escape = (name) => `\`${visible(name)}\``;

const namers = new WeakMap<Named, { names: string[]; short: Escape }>();

/** Every frame's name, longest first, and its short form, which is the same in every report of this explanation. */
export function namesOf(explanation: Named): { names: string[]; short: Escape } {
  const known = namers.get(explanation);
  if (known) return known;
  const names = new Set(explanation.causes.flatMap(({ name, path }) => [name, ...path]));
  const pending: FlameNode[] = [...(explanation.flame?.children ?? [])];
  for (let node = pending.pop(); node; node = pending.pop()) {
    names.add(node.name);
    for (const child of node.children) pending.push(child);
  }
  const made = { names: [...names].sort((a, b) => b.length - a.length), short: frameNamer(names) };
  namers.set(explanation, made);
  return made;
}

/** "model.py:43", or nothing if the profiler gave no file. */
export function placeOf({ file, line }: Pick<Frame, "file" | "line">): string {
  return file ? `${file}${line ? `:${line}` : ""}` : "";
}

const harmOf = ({ unit }: Named) => (unit === "B" ? "growth" : "slowdown");
const wholePercent = (share: number) => `${Math.round(share * 100)}%`;

/** A change is plain text about one frame, whose name is set as code. */
function changeText(change: string, explanation: Named, code: Escape, text: Escape): string {
  const { names, short } = namesOf(explanation);
  const [lead = ""] = /^(new|no more) /.exec(change) ?? [];
  const name = names.find((name) => `${change} `.startsWith(`${name} `, lead.length));
  return name ? lead + code(short(name)) + text(change.slice(lead.length + name.length)) : text(change);
}

/** "`activate` (model.py:43): `_to_copy` 14 → 20 calls a step, float → double, 61% of the slowdown". */
export function causeSentence(cause: Cause, explanation: Named, code = backticks, text: Escape = visible): string {
  const place = placeOf(cause);
  const changes = cause.changes.map((change) => changeText(change, explanation, code, text));
  const share = cause.share >= 0.005 ? [`${wholePercent(cause.share)} of the ${harmOf(explanation)}`] : [];
  const subject = code(namesOf(explanation).short(cause.name)) + (place && ` (${text(place)})`);
  return [subject, [...changes, ...share].join(", ")].filter(Boolean).join(": ");
}

/** "12 ms → 18 ms a step (+50.0%)". */
export function costsOf(
  { before, after }: { before: number; after: number },
  { unit, perStep }: Pick<Explanation, "unit" | "perStep">,
): string {
  const change = before > 0 && after > 0 ? ` (${formatChange(after / before - 1)})` : "";
  return `${formatValue(before, unit)} → ${formatValue(after, unit)}${perStep ? " a step" : ""}${change}`;
}

/** A cause's costs and its nearest callers, innermost first. */
export function causeDetail(cause: Cause, explanation: Explanation, code: Escape = visible, text = visible): string {
  const callers = cause.path.slice(0, -1).reverse();
  const shown = callers.slice(0, MOST_CALLERS).map(namesOf(explanation).short);
  const chain = [...shown.map((name) => code(name)), ...(callers.length > MOST_CALLERS ? ["…"] : [])].join(" ← ");
  return text(costsOf(cause, explanation)) + (chain && `, called from ${chain}`);
}

export function headlineOf(explanation: Explanation): string {
  const { length } = explanation.causes;
  return `${length === 0 ? "No cause found" : plural(length, "cause")}: ${costsOf(explanation, explanation)}`;
}

export function sidesOf({ before, after }: ExplanationReport["labels"]): string {
  return `Before: ${before}. After: ${after}.`;
}

/** What follows the causes: how much they leave unexplained, and the remarks. */
export function closingOf(explanation: Explanation): string[] {
  const { causes, unexplained, remarks } = explanation;
  if (causes.length === 0) return ["No function's calls or cost changed by enough to stand out.", ...remarks];
  const rest =
    unexplained >= 0.005 ? `${wholePercent(unexplained)} of the ${harmOf(explanation)} is` : "Nothing is left";
  return [`${rest} unexplained.`, ...remarks];
}
