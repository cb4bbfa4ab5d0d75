// Narrows a case's command to some of its benchmarks. A name reaches the command as a parameter, and so never as shell.

import { groupBy } from "../../model/group.js";
import { type Params, paramOf } from "../../model/names.js";
import type { Measurement } from "../../model/run.js";
import { type Case, type CommandLine, fill, placeholdersIn } from "../../model/suite.js";

/** What one whole run of a case printed, before the case's parameters joined the names, and the format that read it. */
export interface Catalog {
  format: string;
  measurements: Measurement[];
}

interface Selection {
  wanted: Measurement[];
  all: Measurement[];
  /** The suite's own command, as text. */
  command: string;
}

/** How to select benchmarks in a harness. Where a field is missing, the names are used as they were printed. */
interface Harness {
  /** What `{pattern}` stands for. */
  pattern?(selection: Selection): string;
  /** What `{names}` stands for, an argument for each. */
  names?(selection: Selection): string[];
  /** Words of the command that select everything whatever is added, and the arguments that take their place. */
  everything?: { words: string[]; instead(selection: Selection): string[] | undefined };
}

/** By the name of the format that reads the harness's results. */
const HARNESSES: Record<string, Harness> = {
  go: { pattern: goPattern, everything: { words: ["./..."], instead: goPackages } },
  "pytest-benchmark": { names: ({ wanted }) => namesOf(wanted).map(asPath) },
  "criterion-text": { pattern: criterionPattern },
  "criterion-dir": { pattern: criterionPattern },
  // With `--output-format bencher`, criterion's results are read as libtest's. libtest itself takes only `{names}`.
  libtest: { pattern: criterionPattern },
  "google-benchmark": {},
  jmh: { names: (selection) => [exactPattern(selection), ...jmhOptions(selection)] },
  // Its names are globs, in which `?` can stand for a character that is awkward to pass on.
  benchmarkdotnet: {
    names: ({ wanted }) => namesOf(wanted).map((name) => name.replace(/["\\]/g, "?")),
    everything: { words: ["--filter", "*"], instead: () => [] },
  },
  vitest: { pattern: vitestPattern, names: vitestFiles },
};

const unique = (texts: string[]) => [...new Set(texts)];

/** A table's only key column holds the names, whatever its heading. */
function harnessName({ benchmark, params = {} }: Measurement): string {
  const [only, ...others] = Object.values(params);
  return paramOf(params, "name") ?? (others.length === 0 ? only : undefined) ?? benchmark;
}

function namesOf(measurements: Measurement[]): string[] {
  return unique(measurements.map(harnessName));
}

/**
 * Escapes a name in a way that POSIX, Go, Rust, Java and JavaScript all accept. Strict POSIX refuses `\]` and `\}`,
 * so those stay bare. A double quote would end an argument on Windows, so any character matches in its place.
 */
function literal(name: string): string {
  return name.replace(/[\\^$.*+?()[{|]/g, "\\$&").replaceAll('"', ".");
}

function exactPattern({ wanted }: Selection): string {
  return `^(${namesOf(wanted).map(literal).join("|")})$`;
}

/** Keeps a file's name from being read as an option, or by pytest as a file of arguments. */
function asPath(name = ""): string {
  return /^[-@]/.test(name) ? `./${name}` : name;
}

/** Go splits a pattern at each `|` and then at each `/`, and matches each piece against one level of the name. */
function goPattern({ wanted }: Selection): string {
  const paths = wanted.map((measurement) => {
    const levels = harnessName(measurement).split("/").map(literal);
    const procs = paramOf(measurement.params, "procs") ?? "1";
    // What was read as the number of processors may be the end of a sub-benchmark's own name, as in "llama-7".
    if (levels.length > 1 && procs !== "1") levels.push(`${levels.pop()}(-${procs})?`);
    return levels.map((level) => `^${level}$`);
  });
  // Go stops at the first alternative that fits, and one with more levels would hide a benchmark that has none below it.
  return unique(paths.sort((a, b) => a.length - b.length).map((levels) => levels.join("/"))).join("|");
}

/** Each package is linked and started, even if the pattern selects nothing in it. */
function goPackages({ wanted, command }: Selection): string[] | undefined {
  const packages = unique(wanted.map(({ params }) => paramOf(params, "pkg") ?? ""));
  // Outside a module, a package's name is "_" and its folder, which differs between the two commits.
  return /\bgo test\b/.test(command) && packages.every((name) => /^[^-_]/.test(name)) ? packages : undefined;
}

/** criterion prints a long name cut short with "...", and a repeated one with " #2", but filters by the name itself. */
function criterionPattern({ wanted }: Selection): string {
  const alternatives = namesOf(wanted).map((name) => {
    const [, stem = "", cut, ordinal] = /^(.*?)(\.\.\.)?( #\d+)?$/s.exec(name) ?? [];
    return literal(stem) + (cut ? ".*" : ordinal ? `(${ordinal})?` : "");
  });
  return `^(${unique(alternatives).join("|")})$`;
}

/** A name is the file, the suites and the benchmark, joined by " > ". Naming the files saves loading the others. */
function vitestFiles({ wanted }: Selection): string[] {
  return unique(namesOf(wanted).map((name) => asPath(name.split(" > ")[0])));
}

/**
 * Vitest matches the suites and the benchmark joined by spaces, and a name may itself hold " > ".
 * From version 5 it matches the test around the benchmark, so the name may stop after any part.
 */
function vitestPattern({ wanted }: Selection): string {
  const alternatives = namesOf(wanted).map((name) => {
    const [outermost = "", ...inner] = name.split(" > ").slice(1).map(literal);
    return outermost + inner.reduceRight((rest, part) => `( (> )?${part}${rest})?`, "");
  });
  return `(^| )(${unique(alternatives).join("|")})$`;
}

/**
 * JMH's pattern selects methods, while `-bm` and `-p` set the modes and parameters of every selected method.
 * So an option is given only if each method already runs with all of its values.
 */
function jmhOptions({ wanted, all, command }: Selection): string[] {
  const valuesOf = (measurements: Measurement[], key: string) =>
    unique(measurements.map(({ params }) => paramOf(params, key) ?? ""));
  const selected = new Set(namesOf(wanted));
  const methods = [...groupBy(all, harnessName)].filter(([name]) => selected.has(name));
  const keys = unique(wanted.flatMap(({ params = {} }) => Object.keys(params)));
  return keys.flatMap((key) => {
    const option = key === "mode" ? "-bm" : "-p";
    // JMH would add these values to those of the suite's own option.
    if (key === "name" || key === "threads" || command.split(/\s+/).includes(option)) return [];
    const having = new Map(methods.map(([name, runs]) => [name, valuesOf(runs, key)]));
    for (const [name, own] of having) if (own.join("") === "") having.delete(name);
    const values = valuesOf(
      wanted.filter((measurement) => having.has(harnessName(measurement))),
      key,
    );
    const shared = values.every(
      (value) => /^[^,]+$/.test(value) && [...having.values()].every((own) => own.includes(value)),
    );
    const narrows = [...having.values()].some((own) => own.length > values.length);
    if (!shared || !narrows) return [];
    return [option, key === "mode" ? values.join(",") : `${key.replace(/^param\./, "")}=${values.join(",")}`];
  });
}

/** A word of shell text, with its quotes. */
const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+/gs;
/** Added after `tee`, the names would be taken for files to overwrite. */
const FINAL_TEE = /\s*(?:2>&1\s*)?\|&?\s*tee\b[^|;&\n]*$/;
/** cmd.exe takes 8,191 characters in all. Linux takes 128 KiB in one argument, and macOS 256 KiB with the environment. */
const MAX_BYTES = process.platform === "win32" ? 8000 : 64_000;

function unquoted(word: string): string {
  return word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2");
}

/** Replaces a run of words, if the command holds it exactly once. */
function replaced(command: CommandLine, words: string[], instead: string[]): CommandLine {
  const spans = typeof command === "string" ? [...command.matchAll(WORD)] : [];
  const own = typeof command === "string" ? spans.map(([word]) => unquoted(word)) : command;
  const [at, ...again] = [...own.keys()].filter((start) => words.every((word, next) => own[start + next] === word));
  if (at === undefined || again.length > 0) return command;
  if (typeof command !== "string") return [...command.slice(0, at), ...instead, ...command.slice(at + words.length)];
  const [first, last] = [spans[at], spans[at + words.length - 1]] as [RegExpExecArray, RegExpExecArray];
  return command.slice(0, first.index) + instead.join(" ") + command.slice(last.index + last[0].length);
}

function appended(command: CommandLine, words: string[]): CommandLine {
  if (typeof command !== "string") return [...command, ...words];
  const text = command.trimEnd();
  const end = FINAL_TEE.exec(text)?.index ?? text.length;
  return [text.slice(0, end), ...words].join(" ") + text.slice(end);
}

function canPass(command: CommandLine, values: string[]): boolean {
  const forbidden = process.platform === "win32" && typeof command === "string" ? /[\0\r\n"]/ : /\0/;
  const bytes = Buffer.byteLength([command, values].flat().join(' "" '));
  return bytes <= MAX_BYTES && !values.some((value) => forbidden.test(value));
}

export const canSelect = (filter: CommandLine) => placeholdersIn(filter).some((name) => /^(pattern|names)$/.test(name));

/**
 * The command that runs the wanted benchmarks, and perhaps a few more, with the parameters that it refers to.
 * Undefined if the suite has no filter, or the selection cannot be put on a command line.
 */
export function filteredCase(
  one: Case,
  catalog: Catalog,
  wanted: Measurement[],
): { command: CommandLine; params: Params } | undefined {
  const { command, filter } = one.suite;
  if (!filter || wanted.length === 0 || !canSelect(filter)) return undefined;
  const harness = Object.hasOwn(HARNESSES, catalog.format) ? HARNESSES[catalog.format] : undefined;
  const selection = { wanted, all: catalog.measurements, command: [command].flat().join(" ") };
  const pattern = (harness?.pattern ?? exactPattern)(selection);
  const names = harness?.names?.(selection) ?? namesOf(wanted);

  // Numbered names leave a matrix free to have a parameter called "pattern" or "names".
  const added: Params = {};
  let count = 0;
  const asParameter = (value: string) => {
    const name = `filter_word_${++count}`;
    added[name] = value;
    return `{${name}}`;
  };
  const inShell = typeof command === "string" && typeof filter === "string";
  const written = typeof filter === "string" ? (filter.match(WORD) ?? []) : filter;
  const plain = typeof filter === "string" ? written.map(unquoted) : filter;
  // A name that stands alone and starts with a dash would be read as an option.
  const exposed = plain.includes("{names}") && !plain.includes("--") && !harness?.names;
  if (exposed && names.some((name) => name.startsWith("-"))) return undefined;

  const words = (inShell ? written : plain).flatMap((word) => {
    const each = placeholdersIn(word).includes("names") ? names : [""];
    return each.map((name) =>
      inShell
        ? fill(word, { pattern, names: name }, asParameter)
        : asParameter(fill(word, { ...one.params, pattern, names: name })),
    );
  });
  const instead = harness?.everything?.instead(selection)?.map(asParameter);
  const narrowed = harness?.everything && instead ? replaced(command, harness.everything.words, instead) : command;
  if (!canPass(command, Object.values(added))) return undefined;
  return { command: appended(narrowed, words), params: { ...one.params, ...added } };
}
