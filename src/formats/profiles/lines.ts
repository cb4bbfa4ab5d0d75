import { blocksOf } from "../input/lines.js";
import type { Source } from "../input/source.js";

/** Streams a profile's lines. Unlike a log's they keep their prefixes, since those may be the names of frames. */
export async function forEachLine(source: Source, visit: (text: string, line: number) => void): Promise<void> {
  await source.refuseIfLarge();
  let line = 0;
  for await (const block of blocksOf(source))
    for (const text of block.replace(/\n$/, "").split("\n")) visit(text.trimEnd(), ++line);
}
