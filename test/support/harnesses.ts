import { join } from "node:path";
import { type ReadResult, read } from "../../src/index.js";
import { ROOT } from "./cli.js";
import { readContent } from "./results.js";

/** Reads a file under test/fixtures/formats. */
export function readFixture(path: string): Promise<ReadResult> {
  return read([join(ROOT, "test/fixtures/formats", path)]);
}

/** The figures that a gate would judge, as "benchmark: metric". */
export function gatedIn({ measurements }: ReadResult): string[] {
  return measurements.filter((m) => !m.side && m.better !== "unknown").map((m) => `${m.benchmark}: ${m.metric}`);
}

/** Each failure by benchmark. */
export function failuresIn({ measurements }: ReadResult): Record<string, string | undefined> {
  return Object.fromEntries(measurements.filter((m) => m.failure).map((m) => [m.benchmark, m.failure]));
}

export function readDocument(document: unknown): Promise<ReadResult> {
  return readContent(JSON.stringify(document));
}
