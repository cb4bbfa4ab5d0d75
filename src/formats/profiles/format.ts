// What a profiler's format implements, and what the formats share.

import { PacegateError } from "../../model/error.js";
import type { Profile } from "../../model/profile.js";
import { asObject, type JsonObject, parseJson } from "../input/json.js";
import { blocksOf } from "../input/lines.js";
import type { Source } from "../input/source.js";

export type ProfileContent = Omit<Profile, "file" | "format">;

/** The start of a file, unpacked. It may end in the middle of a line. */
interface Head {
  bytes: Buffer;
  text: string;
}

export interface ProfileFormat {
  name: string;
  /** True for a damaged profile too, so that it gets an error and is not passed over. */
  detect(head: Head): boolean;
  read(source: Source): Promise<ProfileContent>;
}

export function damaged(cause: string, file: string, line?: number): PacegateError {
  return new PacegateError(`the profile is damaged or cut short: ${cause}. Write it again.`, { file, line });
}

export async function readObject(source: Source): Promise<JsonObject> {
  const text = await source.text();
  try {
    return asObject(parseJson(text, source.name)[0]?.value);
  } catch (error) {
    throw error instanceof PacegateError ? damaged("its JSON cannot be read", source.name, error.line) : error;
  }
}

/** Streams a profile's lines. Unlike a log's they keep their prefixes, since those may be the names of frames. */
export async function forEachLine(source: Source, visit: (text: string, line: number) => void): Promise<void> {
  await source.refuseIfLarge();
  let line = 0;
  for await (const block of blocksOf(source))
    for (const text of block.replace(/\n$/, "").split("\n")) visit(text.trimEnd(), ++line);
}

const SECONDS = new Map<unknown, number>([
  ["nanoseconds", 1e-9],
  ["microseconds", 1e-6],
  ["milliseconds", 1e-3],
  ["seconds", 1],
]);

/** Reads the units of pprof and speedscope. Any other is a count of `counted`. A value times `scale` is in `unit`. */
export function unitOf(name: unknown, counted: string): { unit: string; scale: number } {
  const scale = SECONDS.get(name);
  return scale ? { unit: "s", scale } : { unit: name === "bytes" ? "B" : counted.slice(0, 40), scale: 1 };
}
