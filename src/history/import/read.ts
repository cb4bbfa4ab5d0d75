// Reads github-action-benchmark's history: data.js, or the external JSON file.

import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import {
  asNumber,
  asObject,
  asObjects,
  asText,
  isObject,
  type JsonObject,
  parseJson,
} from "../../formats/input/json.js";
import { withSource } from "../../formats/input/source.js";
import { Overrides } from "../../formats/overrides.js";
import { Results } from "../../formats/results.js";
import { PacegateError } from "../../model/error.js";
import type { InputOptions } from "../../model/reading.js";
import type { Run } from "../../model/run.js";
import { listed, quoted } from "../../model/text/words.js";
import { isCommitHash } from "../record.js";
import { type Bench, TOOLS } from "./tools.js";

const ASSIGNMENT = /^(\s*)window\.BENCHMARK_DATA[ \t]*=/;
const PULL_REQUEST = /\/pull\/\d+\/commits\//;
const FROM_BRANCH = "git show origin/gh-pages:dev/bench/data.js | pacegate import -";
const MAX_WARNINGS = 20;

type ImportedRun = Run & { commit: string; date: string };

export interface Skipped {
  pullRequests: number;
  /** Runs without a whole commit hash, a date, a known tool or any value. */
  unusable: number;
  /** Measurements without a name or a value. */
  figures: number;
}

export interface ActionHistory {
  /** The runs in the file's order, keyed by the action's `name` input. */
  entries: Map<string, ImportedRun[]>;
  skipped: Skipped;
  warnings: string[];
}

interface ActionHistoryOptions {
  /** Read only this entry. */
  entry?: string;
}

function entriesIn(text: string, file: string): JsonObject {
  if (text.trim() === "")
    throw new PacegateError("it is empty. If it comes from `git show`, run `git fetch origin gh-pages` first.", {
      file,
    });
  const json = text.replace(ASSIGNMENT, "$1").trimEnd().replace(/;$/, "");
  const documents = /^\s*\{/.test(json) ? parseJson(json, file) : [];
  const { entries } = asObject(documents[0]?.value);
  if (documents.length === 1 && isObject(entries) && Object.values(entries).every(Array.isArray)) return entries;
  const advice = "Pass its data.js, or the file that external-data-json-path names.";
  throw new PacegateError(`this is not a history of github-action-benchmark. ${advice}`, { file });
}

function benchesOf(stored: JsonObject, skipped: Skipped): Bench[] {
  return asObjects(stored.benches).flatMap((bench) => {
    const [name, value] = [asText(bench.name)?.trim(), asNumber(bench.value)];
    if (name && value !== null) {
      return [{ name, value, unit: asText(bench.unit)?.trim() ?? "", extra: asText(bench.extra) ?? "" }];
    }
    skipped.figures++;
    return [];
  });
}

function dateOf({ date, commit }: JsonObject): string | undefined {
  // The action writes milliseconds, but scripts that edit its file may write seconds.
  const written = asNumber(date);
  const time = new Date(
    (written && written < 1e11 ? written * 1000 : written) ?? asText(asObject(commit).timestamp) ?? Number.NaN,
  );
  return time.getTime() >= 0 ? time.toISOString() : undefined;
}

function runsOf(label: string, all: JsonObject[], skipped: Skipped, warnings: Set<string>): ImportedRun[] {
  const kept = all.filter(({ commit }) => !PULL_REQUEST.test(asText(asObject(commit).url) ?? ""));
  skipped.pullRequests += all.length - kept.length;
  const history = kept.map((stored) => benchesOf(stored, skipped));
  const used = [...TOOLS].filter(([name]) => kept.some(({ tool }) => tool === name));
  const readers = new Map(used.map(([name, tool]) => [name, tool.start(history)]));
  for (const [name] of used.filter(([, { keepsMean }]) => keepsMean)) {
    warnings.add(
      `${label}: the action kept the mean of ${name}'s samples, and pacegate takes their median, ` +
        "so a skewed benchmark looks faster, and can hide a slowdown. Record two runs of the default branch before you gate.",
    );
  }
  const unusable = (cause: string) => {
    skipped.unusable++;
    warnings.add(`${label}: runs ${cause} are skipped.`);
    return [];
  };
  const overrides = new Overrides({});
  return kept.flatMap((stored, at) => {
    const [commit, date] = [asText(asObject(stored.commit).id)?.toLowerCase() ?? "", dateOf(stored)];
    const tool = asText(stored.tool) ?? "";
    const read = readers.get(tool);
    if (!read) return unusable(`of the unknown tool ${quoted(tool)}`);
    if (!isCommitHash(commit) || !date) return unusable("without a whole commit hash or a date");
    const results = new Results(label, overrides);
    read(history[at] ?? [], results);
    const { measurements, warnings: more } = results.finish();
    for (const warning of more) warnings.add(warning);
    return measurements.length > 0 ? [{ measurements, commit, date }] : unusable("without values");
  });
}

/** `file` is used only in messages. */
export function parseActionHistory(text: string, file: string, { entry }: ActionHistoryOptions = {}): ActionHistory {
  const stored = entriesIn(text, file);
  const names = Object.keys(stored);
  if (entry !== undefined && !names.includes(entry)) {
    const known =
      listed(
        names.map((name) => quoted(name)),
        30,
      ) || "none";
    throw new PacegateError(
      `there is no entry ${quoted(entry)}; it has ${known}. Leave out --entry to import them all.`,
      { file },
    );
  }
  const skipped = { pullRequests: 0, unusable: 0, figures: 0 };
  const warnings = new Set<string>();
  const entries = new Map<string, ImportedRun[]>();
  for (const name of entry === undefined ? names : [entry]) {
    entries.set(name, runsOf(`${file}, entry ${quoted(name)}`, asObjects(stored[name]), skipped, warnings));
  }
  const more = warnings.size > MAX_WARNINGS ? [`${file}: and ${warnings.size - MAX_WARNINGS} more.`] : [];
  return { entries, skipped, warnings: [...[...warnings].slice(0, MAX_WARNINGS), ...more] };
}

/** `file` may be gzip, or "-" for standard input. */
export async function readActionHistory(
  file: string,
  options: ActionHistoryOptions & InputOptions = {},
): Promise<ActionHistory> {
  const path = resolve(options.cwd ?? ".", file);
  if (file !== "-" && (!existsSync(path) || statSync(path).isDirectory())) {
    throw new PacegateError(
      `there is no such file. Pass the action's data.js or its external JSON file, or from its branch: ${FROM_BRANCH}`,
      { file },
    );
  }
  return withSource(file, async (source) => parseActionHistory(await source.text(), source.name, options), options);
}
