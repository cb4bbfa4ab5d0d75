import { PacegateError } from "../model/error.js";
import type { ReadOptions } from "../model/reading.js";
import type { Direction, Run } from "../model/run.js";
import { quoted } from "../model/text/words.js";

/** Normalises a name, so that what the user typed matches whatever its case and padding. */
export function folded(name: string): string {
  return name.normalize("NFKC").trim().toLowerCase();
}

/** Splits a flag's values into names: `--key op,token`. A comma within brackets is part of a name. */
export function namesIn(option: string | string[] | undefined): string[] {
  return [option ?? []]
    .flat()
    .flatMap((entry) => entry.split(/,(?![^([]*[)\]])/))
    .map((name) => name.trim())
    .filter(Boolean);
}

/** A flag that takes `VALUE` or `NAME=VALUE`. */
class PerMetric<T extends string> {
  /** The value that was given without a name. */
  readonly general?: T;
  private readonly named = new Map<string, T>();
  private readonly used = new Set<string>();

  constructor(option: string | string[] | undefined, parse: (value: string) => T) {
    for (const entry of namesIn(option)) {
      const at = entry.lastIndexOf("=");
      const value = parse(entry.slice(at + 1).trim());
      if (at < 0) this.general = value;
      else this.named.set(folded(entry.slice(0, at)), value);
    }
  }

  /** The value that was given for any of a figure's names. */
  for(...names: string[]): T | undefined {
    const name = this.named.size > 0 ? names.map(folded).find((entry) => this.named.has(entry)) : undefined;
    if (name === undefined) return undefined;
    this.used.add(name);
    return this.named.get(name);
  }

  unused(): string[] {
    return [...this.named.keys()].filter((name) => !this.used.has(name));
  }
}

function parseDirection(value: string): Direction {
  const direction = value.toLowerCase();
  if (direction === "lower" || direction === "higher") return direction;
  throw new PacegateError(`--better takes lower or higher, or METRIC=higher, not ${quoted(value)}.`);
}

/** The reading options, parsed once for all the files of a run. */
export class Overrides {
  readonly unit: PerMetric<string>;
  readonly better: PerMetric<Direction>;

  constructor(
    readonly options: ReadOptions,
    /** A run read from tables, which probably holds the same rows in the same order. Sharing its names saves time and memory. */
    readonly like?: Run,
  ) {
    const { warmup = 0, ranks = 1 } = options;
    if (!Number.isInteger(warmup) || warmup < 0) {
      throw new PacegateError(`warmup takes a whole number of samples, or 0, not ${quoted(String(warmup))}.`);
    }
    if (!Number.isInteger(ranks) || ranks < 1) {
      throw new PacegateError(`ranks takes a whole number, 1 or more, not ${quoted(String(ranks))}.`);
    }
    this.unit = new PerMetric(options.unit, String);
    this.better = new PerMetric(options.better, parseDirection);
  }

  /** A warning for each name in `--unit` or `--better` that matched no figure. */
  warnings(): string[] {
    return (["unit", "better"] as const).flatMap((flag) =>
      this[flag].unused().map((name) => `--${flag} names ${quoted(name)}, but there is no metric of that name.`),
    );
  }
}
