import type { InputOptions } from "../model/options.js";
import type { Results } from "./results.js";
import type { Table } from "./table/table.js";

/** Reads one JSON document, or each line of JSON Lines. */
export interface JsonReader {
  recognises(document: unknown): boolean;
  read(document: unknown, results: Results): void;
}

export interface LineReader {
  /** Each line in turn, without colour codes or the prefixes of CI and cluster logs. */
  line(text: string, line: number): void;
  /**
   * For speed, asked before each block, with the reader's `hints` that the block holds: a pattern, with the `g` flag,
   * that every line of it which matters to the reader matches.
   */
  only?(holds: (hints: string[]) => boolean): RegExp | undefined;
  /** For a reader that adds its results only at the end: whether it has some. That spares the last resorts their work. */
  found?(): boolean;
  end?(): void;
}

/** Reads a log as a stream. A log may hold several formats; one that adds no result was not there. */
export interface LogReader {
  /** Plain text that such a log must hold. The reader starts, from the top, only once one of them is seen. */
  markers: string[];
  /** Further text that `only` asks about. It is sought together with all markers, which costs next to nothing. */
  hints?: string[];
  /** Counts only if no other reader finds results. */
  lastResort?: true;
  start(results: Results): LineReader;
}

export interface TableReader {
  recognises(table: Table): boolean;
  read(table: Table, results: Results): void;
}

/** Reads a whole file as one text. It is asked before every other kind of reader. */
export interface TextReader {
  recognises(head: string, file: string): boolean;
  read(text: string, results: Results): Promise<void>;
}

/** Reads results that are spread over several files. It is asked before the files are read one by one. */
export interface FolderReader {
  /** The paths that belong to this format, whether or not it needs to open them. */
  claim(paths: string[], input: InputOptions): string[] | Promise<string[]>;
  /** `labels` has each path as it lies below the folder that was given. */
  read(paths: string[], results: Results, labels: Map<string, string | undefined>): Promise<void>;
}

/** A harness's output, in each of the shapes that it comes in. */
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
}
