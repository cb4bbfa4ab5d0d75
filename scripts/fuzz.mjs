// Fuzzes the readers: node scripts/fuzz.mjs [TARGET] [SECONDS]. Exits with 1 if it finds anything.
// Case N of a target depends only on SEED (1 unless set) and N. Each finding's files are kept.

import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";

const TARGETS = ["results", "golden", "experts", "traces", "import", "stored", "zip", "config", "comments"];
/** No case is over a megabyte, so one that takes this long is worse than linear. */
const HANG_MS = 4000;
/** Not the clock, which a busy machine would stretch. */
const cpuMs = () => process.cpuUsage().user / 1000;

const [wanted = "all", seconds = "30"] = process.argv.slice(2);
const seed = Number(process.env.SEED ?? 1);
if (![...TARGETS, "all"].includes(wanted) || !(Number(seconds) > 0) || !Number.isInteger(seed)) {
  console.error(`Usage: [SEED=1] node scripts/fuzz.mjs [all|${TARGETS.join("|")}] [SECONDS for each]`);
  process.exit(2);
}

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "pacegate-fuzz-"));
const [bundle, work] = [join(folder, "worker.cjs"), join(folder, "case")];

const withoutPages = {
  name: "without-pages",
  setup(plugin) {
    plugin.onResolve({ filter: /^inline:/ }, ({ path }) => ({ path, namespace: "page" }));
    plugin.onLoad({ filter: /^/, namespace: "page" }, () => ({ contents: "", loader: "text" }));
  },
};

const findings = new Set();

function report(target, { at, kind, detail = "" }) {
  if (findings.has(kind)) return;
  findings.add(kind);
  const kept = join(folder, `${target}-${at}`);
  cpSync(work, kept, { recursive: true });
  console.log(`${kept}: ${kind}\n${detail}`.trimEnd());
}

/** Runs cases until the deadline or a hang. A worker, since only another thread can stop a regular expression. */
function runCases(target, counts, deadline) {
  const workerData = { target, seed, counts, deadline, work, fixtures: join(root, "test", "fixtures", "formats") };
  const worker = new Worker(bundle, { workerData, resourceLimits: { maxOldGenerationSizeMb: 1024 } });
  let [at, since] = [counts[0], cpuMs()];
  const watch = setInterval(() => {
    if (counts[0] !== at) [at, since] = [counts[0], cpuMs()];
    if (cpuMs() - since < HANG_MS) return;
    report(target, { at, kind: `case ${at} of ${target} hangs` });
    worker.terminate();
  }, 100);
  worker.on("message", (finding) => {
    report(target, finding);
    worker.postMessage("kept");
  });
  worker.on("error", (error) => report(target, { at: counts[0], kind: error.message, detail: error.stack }));
  return new Promise((resolve) => worker.on("exit", resolve)).finally(() => clearInterval(watch));
}

await build({
  entryPoints: [join(root, "scripts", "fuzz", "worker.mjs")],
  outfile: bundle,
  bundle: true,
  platform: "node",
  mainFields: ["module", "main"],
  define: { VERSION: '"0.0.0"' },
  plugins: [withoutPages],
  logLevel: "error",
});
for (const target of wanted === "all" ? TARGETS : [wanted]) {
  // Cases begun, and cases read to the end without a refusal.
  const counts = new Int32Array(new SharedArrayBuffer(8));
  const deadline = Date.now() + 1000 * Number(seconds);
  const began = cpuMs();
  while (Date.now() < deadline) await runCases(target, counts, deadline);
  const cpu = Math.round((cpuMs() - began) / 1000);
  console.log(`${target}: ${counts[0]} cases in ${seconds} s (${cpu} s of CPU), ${counts[1]} of them accepted`);
}
if (findings.size === 0) rmSync(folder, { recursive: true });
else process.exitCode = 1;
