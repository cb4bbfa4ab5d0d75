// action.mjs: what the built action adds to a pull request's job, on a suite that takes no time itself.

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { report, save, scratch, timeNode, times } from "./measure.mjs";

const BUNDLE = fileURLToPath(new URL("../dist/action/pacegate.mjs", import.meta.url));
const cwd = join(scratch, "project");
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=b", "-c", "user.email=b@example.test", ...args], { cwd });

mkdirSync(cwd);
save("project/speed.csv", `name,ms\n${times(30, (at) => `b${at},${100 + at}\n`).join("")}`);
save("project/pacegate.yml", "suites:\n  a: { command: cat speed.csv, results: stdout, paired: always }\n");
git("init", "-qb", "main");
git("add", ".");
git("commit", "-qm", "Start");
git("checkout", "-qb", "change");
git("commit", "-qm", "Change nothing", "--allow-empty");

// In CI, this must not act on the real job's event.
const env = { PATH: process.env.PATH };
const samples = times(
  11,
  (at) => timeNode([BUNDLE, "ci", "run", "--output", join(scratch, `${at}`)], { cwd, env }).seconds,
);
report([{ benchmark: "a harmless pull request", metric: "time", unit: "s", samples }]);
