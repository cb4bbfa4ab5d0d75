import { join } from "node:path";
import { expect } from "vitest";
import { type Measurement, PacegateError, type ReadOptions, type ReadResult, type Run, read } from "../../src/index.js";
import { scratch } from "./scratch.js";

export type Content = string | Uint8Array;

export function lines(...rows: string[]): string {
  return `${rows.join("\n")}\n`;
}

/** Reads text or bytes as a file called "results", so that only the content can tell the format. */
export function readContent(content: Content, options?: ReadOptions): Promise<ReadResult> {
  return read([join(scratch({ results: content }), "results")], options);
}

/** Reads a folder that holds these files. */
export function readFolder(files: Record<string, Content>, options?: ReadOptions): Promise<ReadResult> {
  return read([scratch(files)], options);
}

/** The error with which a reading is refused. */
export async function refusal(reading: Promise<unknown>): Promise<PacegateError> {
  const outcome = await reading.catch((error: unknown) => error);
  expect(outcome).toBeInstanceOf(PacegateError);
  return outcome as PacegateError;
}

/** Each value by "benchmark: metric", without the last digits that converting a unit may disturb. */
export function figures({ measurements }: Run): Record<string, number | null> {
  return Object.fromEntries(
    measurements.map(({ benchmark, metric, value }) => [
      `${benchmark}: ${metric}`,
      value === null ? null : Number(value.toPrecision(12)),
    ]),
  );
}

/** A time in seconds of the benchmark "gemm", unless told otherwise. */
export function measurement(value: number | null, fields: Partial<Measurement> = {}): Measurement {
  return { benchmark: "gemm", metric: "time", unit: "s", better: "lower", value, ...fields };
}

/** A measurement that is named by its parameters, as a row of a table is. */
export function shape(params: Record<string, string>, value: number, fields: Partial<Measurement> = {}): Measurement {
  const benchmark = Object.entries(params)
    .map(([param, text]) => (param === "name" ? text : `${param}=${text}`))
    .join(" ");
  return measurement(value, { benchmark, params, ...fields });
}

export function run(...measurements: Measurement[]): Run {
  return { measurements };
}

/** A run of times in seconds, by benchmark. */
export function timings(values: Record<string, number | null>): Run {
  return { measurements: Object.entries(values).map(([benchmark, value]) => measurement(value, { benchmark })) };
}
