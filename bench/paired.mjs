// paired.mjs [TRIES]: how often `run --against` catches a planted 5% on real processes, beside a competing load.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { CLI, report, save, scratch, times } from "./measure.mjs";

const git = (...args) =>
  execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.test", ...args], { cwd: scratch });

/** It times its own loop by the wall clock, so that Node's start does not dilute the 5%. */
function commit(rounds) {
  save(
    "work.cjs",
    `const work = (rounds) => { let x = 1; for (let at = 0; at < rounds; at++) x = Math.imul(x ^ (x >>> 7), 0x9e3779b1) + at | 0; return x; };
    work(2e6);
    const start = performance.now();
    process.exitCode = work(${rounds}) & 0;
    console.log("name,ms\\nwork," + (performance.now() - start));`,
  );
  git("add", "work.cjs");
  git("commit", "-qm", `${rounds} rounds`);
}

git("init", "-q");
commit(40e6);
commit(42e6);

// On every core but one, bursts of up to 300 ms that also churn the cache.
const LOAD = `const block = new Float64Array(4e6);
  (function burst() {
    for (const end = Date.now() + Math.random() * 300; Date.now() < end; ) block.fill(Math.random());
    setTimeout(burst, Math.random() * 150);
  })();`;
const rivals = times(Math.max(1, availableParallelism() - 1), () =>
  spawn(process.execPath, ["-e", LOAD], { stdio: "ignore" }),
);
process.on("exit", () => {
  for (const rival of rivals) rival.kill();
});
for (const rival of rivals) rival.unref();

const tries = times(Number(process.argv[2] ?? 10), () => {
  const start = performance.now();
  const args = [CLI, "run", "--against", "HEAD^", "--budget", "58s", "--json", "--", process.execPath, "work.cjs"];
  const { stdout } = spawnSync(process.execPath, args, { cwd: scratch, encoding: "utf8" });
  return { caught: JSON.parse(stdout).rows[0].verdict === "regressed", seconds: (performance.now() - start) / 1000 };
});
const benchmark = "paired +5%";
report([
  {
    benchmark,
    metric: "caught",
    unit: "%",
    better: "higher",
    value: (100 * tries.filter(({ caught }) => caught).length) / tries.length,
  },
  { benchmark, metric: "time", unit: "s", samples: tries.map(({ seconds }) => seconds), side: true },
]);
