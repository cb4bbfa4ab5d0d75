// speedscope's JSON, which py-spy, rbspy, pyinstrument and dotnet-trace write. Its threads are added together.

import type { CallNode, Frame } from "../../model/profile.js";
import { ascending } from "../../stats/quantiles.js";
import {
  asArray,
  asNumber,
  asNumbers,
  asObject,
  asObjects,
  asText,
  type JsonObject,
  startsAsJson,
} from "../input/json.js";
import { damaged, type ProfileFormat, readObject, unitOf } from "./format.js";
import { CallTree } from "./tree.js";

/** The schema may be named last, so the start of the frames or of a profile counts too. */
const MARK = /"\$schema"\s*:\s*"[^"]{0,40}speedscope|"shared"\s*:\s*\{\s*"frames"|"type"\s*:\s*"(sampled|evented)"/;

class Threads {
  readonly tree: CallTree;
  /** The usual weight of a sample. */
  period?: number;

  constructor(
    private readonly frames: Frame[],
    private readonly file: string,
  ) {
    this.tree = new CallTree(file);
  }

  addSampled(thread: JsonObject, scale: number): void {
    const [samples, weights] = [asArray(thread.samples), asNumbers(thread.weights)];
    if (samples.length !== weights.length) throw damaged("its samples and weights differ in number", this.file);
    for (const [at, weight] of weights.entries()) {
      const stack = asArray(samples[at]).map((index) => this.frame(index));
      this.tree.add(stack, weight * scale);
    }
    // Timers jitter, and some profilers join equal samples in a row into a heavier one.
    const sorted = ascending(weights.filter((weight) => weight > 0));
    const median = sorted[sorted.length >> 1];
    if (median) this.period = Math.min(this.period ?? Number.POSITIVE_INFINITY, median * scale);
  }

  addEvented(thread: JsonObject, scale: number): void {
    const open: { index: unknown; node: CallNode }[] = [];
    let last: number | undefined;
    for (const event of asObjects(thread.events)) {
      const at = asNumber(event.at);
      if (at === null || at < (last ?? at)) throw damaged("its events are out of order", this.file);
      const top = open.at(-1);
      this.tree.charge(top?.node, (at - (last ?? at)) * scale);
      last = at;
      // Openings are not counted as calls, since sampling profilers write events too.
      if (event.type === "O")
        open.push({ index: event.frame, node: this.tree.child(top?.node, this.frame(event.frame)) });
      else if (top && top.index === event.frame) open.pop();
      else throw damaged("a frame is closed out of turn", this.file);
    }
    if (open.length > 0) throw damaged("a frame is never closed", this.file);
  }

  private frame(index: unknown): Frame {
    const frame = typeof index === "number" ? this.frames[index] : undefined;
    if (!frame) throw damaged("a frame is missing", this.file);
    return frame;
  }
}

export const speedscope: ProfileFormat = {
  name: "speedscope",
  detect: ({ text }) => startsAsJson(text) && MARK.test(text),
  async read(source) {
    const document = await readObject(source);
    const frames = asObjects(asObject(document.shared).frames).map(({ name, file, line }) => ({
      name: asText(name) ?? "(anonymous)",
      file: asText(file),
      line: asNumber(line) ?? undefined,
    }));
    const profiles = asObjects(document.profiles);
    const { unit } = unitOf(profiles[0]?.unit, "samples");
    const threads = new Threads(frames, source.name);
    for (const profile of profiles) {
      const own = unitOf(profile.unit, "samples");
      // A file may hold a profile of memory beside those of time.
      if (own.unit !== unit) continue;
      if (profile.type === "sampled") threads.addSampled(profile, own.scale);
      else if (profile.type === "evented") threads.addEvented(profile, own.scale);
      else throw damaged("a thread is neither sampled nor evented", source.name);
    }
    return { unit, period: unit === "samples" && threads.period ? 1 : threads.period, roots: threads.tree.roots };
  },
};
