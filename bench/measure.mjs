// What the benchmarks share: timing whole processes, and printing pacegate's own JSON.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

export const scratch = mkdtempSync(join(tmpdir(), "pacegate-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function save(name, content) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

const PEAK = save(
  "peak.cjs",
  'process.on("exit", () => require("fs").writeSync(3, JSON.stringify(process.resourceUsage())));',
);
// Extra certificates double Node's start, and would flatter every ratio to it.
const { NODE_EXTRA_CA_CERTS: _, ...ENV } = process.env;

/** Runs Node, and gives its time and its CPU time in seconds, and its peak memory in bytes. */
export function timeNode(args, { status = 0, cwd = scratch, env = ENV } = {}) {
  const start = performance.now();
  const run = spawnSync(process.execPath, ["-r", PEAK, ...args], {
    cwd,
    env,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  if (run.status !== status) throw new Error(`node ${args.join(" ")} exited with ${run.status}: ${run.stderr}`);
  const seconds = (performance.now() - start) / 1000;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(run.output[3]);
  return { seconds, cpu: (userCPUTime + systemCPUTime) / 1e6, bytes: maxRSS * 1024 };
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function report(measurements) {
  console.log(JSON.stringify({ version: 1, measurements }));
}
