import type { InputOptions } from "../model/reading.js";
import type { JsonDocument } from "./input/json.js";
import type { FileRun } from "./repeats.js";
import type { Results } from "./results.js";
import type { Table } from "./table/table.js";

/** Reads one JSON document, or each line of JSON Lines. */
export interface JsonReader {
  recognises(document: unknown): boolean;
  read(document: unknown, results: Results): void;
}

export interface LineReader {
  /** Called with each line in turn, without colour codes or the prefixes of CI and cluster logs. */
  line(text: string, line: number): void;
  /**
   * An optimisation, called before each block; `holds` tells whether the block contains any of the given `hints`.
   * Returns a global pattern that every line of interest matches, or undefined to be given all lines.
   */
  only?(holds: (hints: string[]) => boolean): RegExp | undefined;
  /** Whether a reader that adds its results only at the end has found some. If so, fallback readers can stop. */
  found?(): boolean;
  end?(): void;
}

/** Reads a log as a stream. A log may hold several formats; a reader that adds no result is ignored. */
interface LogReader {
  /** Plain strings, of which such a log holds at least one. The reader is started only once one is seen. */
  markers: string[];
  /** Further strings that `only` asks about. They are found in the same pass as the markers. */
  hints?: string[];
  /** Its results are used only if no other reader finds any. */
  fallback?: true;
  start(results: Results): LineReader;
}

interface TableReader {
  recognises(table: Table): boolean;
  read(table: Table, results: Results): void;
}

/** Reads a whole file as one text. It is asked before every other kind of reader. */
interface TextReader {
  recognises(head: string, file: string): boolean;
  read(text: string, results: Results): Promise<void>;
}

/** Reads results that are spread over several files. It is asked before the files are read one by one. */
interface FolderReader {
  /** The paths that belong to this format, whether or not it needs to open them. */
  claim(paths: string[], input: InputOptions): string[] | Promise<string[]>;
  /**
   * `labels` maps each path to its path relative to the folder that the user gave. If the files hold several runs,
   * `repeat` gives the results of one of them, in place of `results`.
   */
  read(
    paths: string[],
    results: Results,
    labels: Map<string, string | undefined>,
    repeat: (origin: FileRun["origin"]) => Results,
  ): Promise<void>;
}

/** Reads input that nothing marks as results. It is asked only once every other reader has found none. */
interface LastResortReader {
  json?(documents: JsonDocument[], results: Results): Promise<void>;
  text?(text: string, results: Results): Promise<void>;
}

/** One harness's output, with a reader for each form that it comes in. */
export interface Format {
  /** What `--format` takes. */
  name: string;
  aliases?: string[];
  /** For the manual: the harness, and which of its outputs. */
  title: string;
  /** For the manual: the figures that are gated. */
  gated: string;
  text?: TextReader;
  json?: JsonReader;
  log?: LogReader;
  table?: TableReader;
  folder?: FolderReader;
  lastResort?: LastResortReader;
  /** Of the files that were given, those that the harness writes beside its results and that are not to be read. */
  companions?(paths: string[]): string[];
}

/** What one format found in one input. */
export interface Reading {
  format: Format;
  results: Results;
}
