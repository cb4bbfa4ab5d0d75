// Runs one target's cases, and tells scripts/fuzz.mjs of every exception that is not a refusal.

import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { Refusal } from "../../src/bot/parse.js";
import { NewerVersion } from "../../src/history/codec.js";
import { PacegateError } from "../../src/model/error.js";
import { randomFrom } from "./mutate.mjs";
import { TARGETS } from "./targets.mjs";

const { target, seed, counts, deadline, work } = workerData;

async function main() {
  while (Date.now() < deadline) {
    const at = ++counts[0];
    rmSync(work, { recursive: true, force: true });
    mkdirSync(work);
    try {
      await TARGETS[target](randomFrom(Math.imul(seed, 0x9e3779b1) ^ Math.imul(at, 0x85ebca6b)));
      counts[1]++;
    } catch (error) {
      if ([PacegateError, Refusal, NewerVersion].some((refusal) => error instanceof refusal)) continue;
      const frames = (error.stack ?? "").split("\n").filter((line) => line.startsWith("    at "));
      const kind = `${error.name}: ${error.message.replace(/\d+/g, "N").slice(0, 100)}`;
      parentPort.postMessage({
        at,
        kind: `${kind} ${frames[0]?.trim().split(" (")[0]}`,
        detail: frames.slice(1, 4).join("\n"),
      });
      await once(parentPort, "message");
    }
  }
}

main();
