// Shared by the JSON golden formats. Each figure records its path in the file, so that it can be edited in place.

import { PacegateError } from "../../model/error.js";
import type { Golden } from "../../model/golden.js";
import { listed, quoted } from "../../model/text/words.js";
import type { Figure } from "../figure.js";
import type { JsonReader } from "../format.js";

export interface Entry {
  /** Its values are in the unit that the file uses. */
  figure: Figure & { metric: string };
  /** The keys that lead to its number, its list of samples, or its samples by step. */
  path: string[];
  /** The keys that lead to its whole entry, which may hold more than the figures. The default is `path`. */
  whole?: string[];
}

export interface Context {
  file: string;
  /** The platform that the user or the results named. */
  machine?: string;
  side?: "current";
  warn(message: string): void;
}

export interface GoldenDocument {
  golden: Golden;
  recognises(document: unknown): boolean;
  entries(document: unknown, context: Context): { entries: Entry[]; machine?: string };
}

/** Picks a platform by its whole path, such as `cuda/a100`, or by a part that is unique to it. */
export function choosePlatform(paths: string[][], { file, machine }: Context): string[] {
  const names = paths.map((path) => path.join("/"));
  const wanted = machine?.toLowerCase();
  const exact = paths.filter((path) => path.join("/").toLowerCase() === wanted);
  const fits = (path: string[]) => !wanted || path.length === 0 || path.some((part) => part.toLowerCase() === wanted);
  const [chosen, ...others] = exact.length > 0 ? exact : paths.filter(fits);
  if (chosen && others.length === 0) return chosen;
  const cause = chosen ? "it holds several platforms" : `it has no platform ${quoted(machine ?? "")}`;
  const other = chosen ? "" : " To add a platform, copy one in the file, and run `pacegate accept` on it.";
  throw new PacegateError(`${cause}. Pass --machine with one of ${listed(names, 50)}.${other}`, { file });
}

/** Refuses a baseline that is missing or zero, against which everything would pass or everything would fail. */
function checkBaseline({ figure, path }: Entry, file: string): void {
  const values = (figure.samples ?? [figure.value ?? Number.NaN]).filter(Number.isFinite);
  const skip = figure.limit?.skip ?? 0;
  if ((values.length > skip ? values.slice(skip) : values).some((value) => value > 0)) return;
  const cause = values.length === 0 ? "holds no value" : "is zero";
  throw new PacegateError(
    `${quoted(path.join("."), 200)} ${cause}, so it cannot be a baseline. Write a measured value there, or remove it.`,
    { file },
  );
}

export function goldenReader({ golden, recognises, entries }: GoldenDocument): JsonReader {
  return {
    recognises,
    read(document, results) {
      const { file, options } = results;
      const warn = (message: string) => results.warn(message);
      const found = entries(document, { file, machine: options.machine, side: options.side, warn });
      results.machine = found.machine;
      if (options.side !== "current") results.golden = golden;
      for (const entry of found.entries) {
        if (results.golden) checkBaseline(entry, file);
        results.add(entry.figure);
      }
    },
  };
}
