// pprof's protocol buffer, as Go's runtime and many other profilers write it.

import { Profile as Pprof } from "pprof-format";
import { PacegateError } from "../../model/error.js";
import type { Frame } from "../../model/profile.js";
import { damaged, type ProfileFormat, unitOf } from "./format.js";
import { CallTree } from "./tree.js";

/** Decoding takes many times the memory of the bytes. */
const MAX_BYTES = 16 * 2 ** 20;
/** A few bytes can name a location with many inlined frames, so the size does not bound the work. */
const MAX_FRAMES = 50_000_000;
/** The decoder accepts a field that is cut short. Such a field swallows this one, a `doc_url` put after the end. */
const END_MARK = Buffer.from([0x78, 0x7f]);

function decode(bytes: Buffer): Pprof | undefined {
  try {
    return Pprof.decode(bytes);
  } catch {
    return undefined;
  }
}

function tooLarge(what: string, file: string): PacegateError {
  return new PacegateError(`the profile has more than ${what}, the limit for pprof. Profile a shorter run.`, { file });
}

/** The frames of each location, innermost first. There are several where functions were inlined. */
function framesByLocation(profile: Pprof, text: (index: number | bigint) => string, file: string) {
  const functions = new Map(profile.function.map((entry) => [BigInt(entry.id), entry]));
  const locations = new Map<bigint, Frame[]>();
  for (const location of profile.location) {
    const frames = location.line.map(({ functionId, line }): Frame => {
      const found = functions.get(BigInt(functionId));
      if (!found) throw damaged(`function ${functionId} is missing`, file);
      return { name: text(found.name) || "(unknown)", file: text(found.filename), line: Number(line) };
    });
    locations.set(BigInt(location.id), frames.length > 0 ? frames : [{ name: "(unknown)" }]);
  }
  return locations;
}

export const pprof: ProfileFormat = {
  name: "pprof",
  detect({ bytes }) {
    // There is no magic number, but text and other binary files do not decode to a named type with a unit.
    const head = decode(bytes);
    const type = head?.sampleType[0] ?? head?.periodType;
    return bytes.subarray(0, 64).includes(0x10) && type !== undefined && type.type > 0 && type.unit > 0;
  },
  async read(source) {
    const file = source.name;
    const bytes = await source.head(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) throw tooLarge("16 MiB when unpacked", file);
    const profile = decode(Buffer.concat([bytes, END_MARK]));
    if (!profile || profile.docUrl !== END_MARK[1]) throw damaged("a field is incomplete", file);
    const text = (index: number | bigint) => {
      const found = profile.stringTable.strings[Number(index)];
      if (found === undefined) throw damaged(`string ${index} is missing`, file);
      return found;
    };
    // As in pprof, the last type is the default unless the profile names one.
    const preferred = profile.sampleType.find(({ type }) => text(type) === text(profile.defaultSampleType));
    const type = preferred ?? profile.sampleType.at(-1);
    if (!type) throw damaged("it has no sample type", file);
    const column = profile.sampleType.indexOf(type);
    const { unit, scale } = unitOf(text(type.unit), text(type.type));
    const locations = framesByLocation(profile, text, file);
    const tree = new CallTree(file);
    let frameCount = 0;
    for (const sample of profile.sample) {
      const stack: Frame[] = [];
      for (const id of sample.locationId) {
        const frames = locations.get(BigInt(id));
        if (!frames) throw damaged(`location ${id} is missing`, file);
        frameCount += frames.length;
        if (frameCount > MAX_FRAMES) throw tooLarge("50 million frames", file);
        for (const frame of frames) stack.push(frame);
      }
      tree.add(stack.reverse(), Number(sample.value[column]) * scale);
    }
    const periodic = profile.period > 0 && profile.periodType && text(profile.periodType.unit) === text(type.unit);
    const period = periodic ? Number(profile.period) * scale : unit === "samples" ? 1 : undefined;
    return { unit, period, roots: tree.roots };
  },
};
