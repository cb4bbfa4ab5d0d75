// V8's .cpuprofile, from `node --cpu-prof`, Deno and Chrome's DevTools.

import { unescape as percentDecoded } from "node:querystring";
import type { CallNode, Frame } from "../../model/profile.js";
import { sum } from "../../stats/quantiles.js";
import { asArray, asNumber, asObject, asObjects, asText, type JsonObject, startsAsJson } from "../input/json.js";
import { damaged, type ProfileFormat, readObject } from "./format.js";
import { CallTree } from "./tree.js";

function frameOf(node: JsonObject): Frame {
  const { functionName, url, lineNumber } = asObject(node.callFrame);
  const address = asText(url);
  // `fileURLToPath` would refuse the URLs of another system than this one.
  const file = address?.startsWith("file://") ? percentDecoded(address.replace(/^file:\/\/(\/(?=\w:))?/, "")) : address;
  return { name: asText(functionName) ?? "(anonymous)", file, line: (asNumber(lineNumber) ?? -1) + 1 };
}

/** The number of samples of each node. Older profiles have only `hitCount`. */
function hitsOf(nodes: JsonObject[], samples: unknown): Map<unknown, number> {
  if (!Array.isArray(samples)) return new Map(nodes.map((node) => [node.id, asNumber(node.hitCount) ?? 0]));
  const hits = new Map<unknown, number>();
  for (const id of samples) hits.set(id, (hits.get(id) ?? 0) + 1);
  return hits;
}

export const v8: ProfileFormat = {
  name: "v8",
  detect: ({ text }) => startsAsJson(text) && /"nodes"\s*:\s*\[/.test(text) && text.includes('"callFrame"'),
  async read(source) {
    const profile = await readObject(source);
    const nodes = asObjects(profile.nodes);
    const hits = hitsOf(nodes, profile.samples);
    const count = sum(hits.values());
    const duration = (asNumber(profile.endTime) ?? Number.NaN) - (asNumber(profile.startTime) ?? Number.NaN);
    if (!(duration >= 0)) throw damaged("it has no start and end time", source.name);
    // Samples weigh the same. By `timeDeltas`, a pause of the whole process would be blamed on one function.
    const period = duration / 1e6 / Math.max(count, 1);

    const tree = new CallTree(source.name);
    const unvisited = new Map(nodes.map((node) => [node.id, node]));
    const queue: { id: unknown; caller?: CallNode }[] = [{ id: nodes[0]?.id }];
    for (const { id, caller } of queue) {
      const node = unvisited.get(id);
      if (!node) throw damaged("a node is missing or has two callers", source.name);
      unvisited.delete(id);
      const frame = frameOf(node);
      const placed = ["(root)", "(idle)"].includes(frame.name) ? undefined : tree.child(caller, frame);
      tree.charge(placed, (hits.get(id) ?? 0) * period);
      hits.delete(id);
      for (const child of asArray(node.children)) queue.push({ id: child, caller: placed });
    }
    if (hits.size > 0) throw damaged("a sample belongs to no node of the tree", source.name);
    return { unit: "s", period, roots: tree.roots };
  },
};
