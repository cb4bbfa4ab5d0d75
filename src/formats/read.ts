import { givenEnvironment } from "../model/environment.js";
import { PacegateError } from "../model/error.js";
import type { InputOptions, ReadOptions, ReadResult, SourceSummary } from "../model/reading.js";
import { endingOf, type Run } from "../model/run.js";
import { describeShards, missingShards } from "../model/shard.js";
import { MAX_MEASUREMENTS } from "../model/size-limits.js";
import { decodeText } from "../model/text/encoding.js";
import { listed, plural, quoted, unknownDirection } from "../model/text/words.js";
import { maxOf } from "../stats/quantiles.js";
import { chooseFormats } from "./choose.js";
import { IS_EMPTY, readSource } from "./detect.js";
import { mayBeShard } from "./endings.js";
import type { Format, Reading } from "./format.js";
import { commonFolder, findFiles, type InputFile } from "./input/files.js";
import { type Source, withSource } from "./input/source.js";
import { sizeCheck, tooManyMeasurements } from "./measurement-limit.js";
import { Overrides } from "./overrides.js";
import { type FileRun, foldRepeats, markLeftovers, mergeFiles } from "./repeats.js";
import { NoResults, Results } from "./results.js";

interface Shards {
  /** One run for each file. */
  shards: FileRun[];
  sources: SourceSummary[];
  warnings: string[];
}

/** Leaves out the files that a user's own format detects, since those formats are tried first. */
async function withoutCustom(paths: string[], formats: Format[], input: InputOptions): Promise<string[]> {
  if (!formats.some(({ text }) => text)) return paths;
  const others: string[] = [];
  for (const path of paths) {
    const head = decodeText(await withSource(path, (source) => source.head(), input));
    if (!formats.some(({ text }) => text?.recognises(head, path))) others.push(path);
  }
  return others;
}

/** Gives each multi-file format the files that it claims. Returns its results, and the unclaimed files. */
async function readClaimed(files: InputFile[], formats: Format[], overrides: Overrides) {
  const { options } = overrides;
  const readings: (Reading & Pick<FileRun, "origin">)[] = [];
  let left = files;
  for (const format of formats) {
    if (!format.folder) continue;
    const paths = left.map(({ path }) => path);
    const claimed = await withoutCustom(await format.folder.claim(paths, options), formats, options);
    if (claimed.length === 0) continue;
    const folder = commonFolder(claimed);
    const results = new Results(folder, overrides);
    const repeats: typeof readings = [];
    await format.folder.read(claimed, results, new Map(left.map(({ path, label }) => [path, label])), (origin) => {
      const own = new Results(folder, overrides);
      repeats.push({ format, results: own, origin });
      return own;
    });
    readings.push(...(repeats.length > 0 ? repeats : [{ format, results }]));
    const taken = new Set(claimed);
    left = left.filter(({ path }) => !taken.has(path));
  }
  return { readings, left };
}

/** Leaves out what a harness writes beside its results, such as a summary that would count each of them twice. */
function withoutCompanions(files: InputFile[], formats: Format[]): InputFile[] {
  const paths = files.map(({ path }) => path);
  const companions = new Set(formats.flatMap((format) => format.companions?.(paths) ?? []));
  return files.filter(({ path }) => !companions.has(path));
}

function noResultsIn(paths: string[], skipped: NoResults[]): PacegateError {
  const [first] = skipped;
  if (first && skipped.length === 1) return first;
  const reasons = skipped.slice(0, 5).map(({ message }) => `\n  ${message}`);
  const count = plural(skipped.length, "file");
  return new PacegateError(
    `${listed(paths)}: no results in ${count}. Check that the benchmark ran.${reasons.join("")}`,
  );
}

/** "2.csv is empty". A single file goes unnamed, so that a sign reads the same on both sides of a comparison. */
const signIn = (label: string | undefined, sign: string) => `${label ?? "the log"} ${sign}`;

/** The shards of one run tend to differ only in a number. */
const unnumbered = (label = "") => label.replace(/\d+/g, "0");

interface Skipped extends InputFile {
  error: NoResults;
  written: number;
}

/** The files that were passed over and yet seem meant to hold results, each with the sign of that. */
function crashedAmong(files: InputFile[], skipped: Skipped[]): { sign: string; written: number }[] {
  const passedOver = new Set(skipped.map(({ path }) => path));
  const shardNames = new Set(files.filter(({ path }) => !passedOver.has(path)).map(({ label }) => unnumbered(label)));
  return skipped.flatMap(({ path, label, error: { sign }, written }) => {
    const isShard = shardNames.has(unnumbered(label)) || (sign && mayBeShard(path, sign === IS_EMPTY));
    return isShard ? { sign: signIn(label, sign ?? "holds no results"), written } : [];
  });
}

/** Reads files, folders and globs, and keeps each file's results apart. */
export async function readShards(paths: string[], options: ReadOptions = {}, like?: Run): Promise<Shards> {
  const overrides = new Overrides(options, like);
  const given = givenEnvironment(options.env);
  const read: Shards = { shards: [], sources: [], warnings: [] };
  const skipped: Skipped[] = [];
  const checkSize = sizeCheck(listed(paths));

  const keep = ({ format, results }: Reading, label?: string, origin?: FileRun["origin"]) => {
    const { measurements, warnings } = results.finish();
    checkSize(measurements);
    const { file, columns, commit, date, machine, golden, shard, suite, subset } = results;
    const facts = { commit, date, machine, golden, shard, suite, subset };
    const environment = { ...results.environment, ...given };
    const ending = endingOf([results, { incomplete: results.sign ? [signIn(label, results.sign)] : [] }]);
    if (measurements.length > 0 || golden) read.shards.push({ measurements, environment, origin, ...facts, ...ending });
    const summary = { file, format: format.name, measurements: measurements.length, columns };
    read.sources.push({ ...summary, golden: results.goldenAsResults || undefined });
    read.warnings.push(...warnings);
  };

  const files = await findFiles(paths, options);
  const formats = await chooseFormats(files, options);
  const { readings, left } = await readClaimed(withoutCompanions(files, formats), formats, overrides);
  for (const reading of readings) keep(reading, undefined, reading.origin);
  const incidental: (Omit<Skipped, "error"> & { found: Reading })[] = [];
  for (const { path, label } of left) {
    const readFile = async (source: Source) => {
      const { name: file, written } = source;
      try {
        for (const found of await readSource(source, formats, overrides, label)) {
          if (found.format.lastResort?.text && !paths.includes(path)) incidental.push({ path, label, written, found });
          else keep(found, label, { file, written });
        }
      } catch (error) {
        if (!(error instanceof NoResults)) throw error;
        skipped.push({ path, label, error, written });
      }
    };
    await withSource(path, readFile, options);
  }

  // A log that was only found in a folder is skipped beside result files: its times are of the setup, or repeat them.
  const hasResults = read.shards.length > 0;
  for (const { found, ...input } of incidental) {
    const { file, sign } = found.results;
    if (hasResults) skipped.push({ ...input, error: new NoResults("this is a log.", { file }, sign) });
    else keep(found, input.label, { file, written: input.written });
  }

  const errors = skipped.map(({ error }) => error);
  if (read.shards.length === 0) throw noResultsIn(paths, errors);
  if (errors.length > 0) {
    const files = errors.map(({ file }) => file ?? "");
    read.warnings.push(`skipped ${plural(errors.length, "file")} with no results: ${listed(files, 20)}.`);
  }
  const crashed = crashedAmong(left, skipped);
  const cut = read.shards.flatMap(({ incomplete, origin }) => (incomplete && origin) || []);
  markLeftovers(read.shards, maxOf([...crashed, ...cut].map(({ written }) => written)));
  // It is not known which suite or commit a file without results was for, so every shard is told of it.
  const incomplete = crashed.map(({ sign }) => sign);
  for (const shard of read.shards) Object.assign(shard, endingOf([shard, { incomplete }]));
  read.warnings.push(...overrides.warnings());
  return read;
}

type Repeats = Omit<Shards, "shards"> & { runs: Run[] };

export async function readRepeats(paths: string[], options?: ReadOptions): Promise<Repeats> {
  return repeatsOf(await readShards(paths, options), paths, options);
}

/** Merges the shards of one run. Shards that hold the same benchmark are repeats, and give separate runs. */
export function repeatsOf({ shards, sources, warnings }: Shards, paths: string[], options?: ReadOptions): Repeats {
  const missing = options?.partial ? [] : missingShards(shards);
  if (missing.length > 0) {
    throw new PacegateError(
      `${listed(paths)}: ${describeShards(missing)} did not report. Check that job, or pass --partial (\`partial: true\` in pacegate.yml).`,
    );
  }
  const runs = mergeFiles(shards);
  if ((runs[0]?.measurements.length ?? 0) > MAX_MEASUREMENTS) throw tooManyMeasurements(listed(paths));
  const repeated = runs[1]?.measurements ?? [];
  // The user does not name a trace's benchmarks, so traces that repeat one are never a mistake.
  if (repeated[0] && !shards.every(({ origin }) => origin?.traced)) {
    const count = plural(repeated.length, "row is", "rows are");
    warnings.push(
      `${count} in more than one file of ${listed(paths)}, such as ${quoted(repeated[0].benchmark)}. ` +
        "They count as repeats of one run; if they are different benchmarks, give them different names.",
    );
  }
  return { runs, sources, warnings };
}

/** Reads files, folders, globs or "-" as one run. The format of each file is detected from its content. */
export async function read(paths: string[], options?: ReadOptions): Promise<ReadResult> {
  const { runs, sources, warnings } = await readRepeats(paths, options);
  const run = foldRepeats(runs);
  const unknown = new Set(run.measurements.filter((m) => m.better === "unknown" && !m.side).map((m) => m.metric));
  if (unknown.size > 0) warnings.push(unknownDirection([...unknown]));
  return { ...run, sources, warnings };
}

/** Warns if a second run was read from the files of the first. */
export function sameRunWarning(path: string, second: SourceSummary[], first: SourceSummary[]): string[] {
  const same = second.every(({ file }) => first.some((source) => source.file === file));
  return same
    ? [`--rerun ${path} is the first run again, and so confirms nothing. Give it a second run's results.`]
    : [];
}
