// Tells benchmark results from the other JSON and text that lie around: configs, manifests, test reports and logs.

import { parseUnit } from "../../model/units.js";
import { splitUnit } from "../input/numbers.js";
import { isRound, looseNumber } from "./cells.js";
import type { Column } from "./column.js";
import { NAMES, WORDS } from "./vocabulary.js";

function measuresPerformance(column: Column, columns: Column[]): boolean {
  const { label, sample, spread } = column;
  const numbers = sample.flatMap((cell) => looseNumber(cell) ?? []);
  if (spread || numbers.length === 0) return false;
  const cellsOf = (role: string) =>
    ((role === "unit" || NAMES.value.test(label)) && columns.find((c) => c.role === role)?.sample) || [];
  const words = [label, ...cellsOf("metric")].flatMap((name) => name.toLowerCase().split(/[\s_]/));
  const written = [column.unit, ...cellsOf("unit"), ...sample.map((cell) => splitUnit(cell).unit ?? "")];
  const units = written.map(parseUnit);
  const says = (kind: Set<string>) => words.some((word) => kind.has(word));
  if (says(WORDS.space) && !says(WORDS.rate)) {
    const ofMachine = says(WORDS.spare) || words.includes("total") || words.includes("used");
    return says(WORDS.footprint) || (sample.length > 1 && !ofMachine);
  }
  const timed = says(WORDS.time) || units.some(({ base }) => base === "s");
  if (!timed && !says(WORDS.rate) && !units.some(({ better }) => better === "higher")) {
    // A list of files with their sizes is a report on a bundle, and a list of means is a summary of samples.
    return sample.length > 1 && (NAMES.average.test(label) || (label === "size" && column.better === "lower"));
  }
  const tested = columns.some(({ param, sample: [cell] }) => param === "failed" && /^(true|false)$/.test(cell ?? ""));
  if (tested && label === "duration") return false;
  if (sample.length > 1) return true;
  const named = columns.some(({ param, role }) => role === "key" && (param === "name" || param === "model"));
  const dated = columns.some(({ param }) => NAMES.provenance.test(param) || NAMES.moment.test(param));
  if (timed && label !== "" && NAMES.wholeRun.test(label) && dated && !named) return false;
  // One round number is most likely a setting.
  return !numbers.every(isRound) || says(WORDS.centre) || (named && columns.length <= 3) || words.includes("latency");
}

export function holdsResults(columns: Column[]): boolean {
  const has = (...params: string[]) => params.every((name) => columns.some(({ param }) => param === name));
  const isLog = has("level", "msg") || has("level", "message") || has("action", "package") || has("pid", "command");
  if (isLog || columns.some(({ param }) => NAMES.otherOutput.test(param))) return false;
  return columns.some((column) => column.role === "figure" && measuresPerformance(column, columns));
}
