// A document from every --json, made so that optional fields show too.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { bench, dataJs, storedRun } from "../support/action-history.js";
import { pacegate } from "../support/cli.js";
import { statistics } from "../support/experts.js";
import { git, repository } from "../support/git.js";
import { times } from "../support/random.js";
import { job, lockstep } from "../support/traces.js";

const CONFIG = "suites:\n  s:\n    tags: [quick]\n    matrix: { tp: [1] }\n    command: [cat, cost.csv]\n";
const kernels = (slow: number, kernel: string) =>
  `token,kernelName,us\n${times(8, (at) => `${at + 1},${kernel},${at < 4 ? 100 : slow}\n`).join("")}`;

function project() {
  const folder = repository({
    "pacegate.yml": CONFIG,
    "main.csv": kernels(100, "wide"),
    "slow.csv": kernels(300, "narrow"),
    ...statistics("even", { "1_0": [5, 5, 5, 5], "2_0": [5, 5, 5, 5] }),
    ...statistics("hot", { "1_0": [0, 2, 2, 16], "2_0": [0, 2, 2, 16] }),
    ...job(lockstep([1000, 1000]), { folder: "level" }),
    ...job(lockstep([3000, 1000]), { folder: "late" }),
  });
  const commits = times(40, (at) => {
    writeFileSync(join(folder, "cost.csv"), `name,us\nparse,${at < 39 ? 100 : 200}\n`);
    git(folder, "add", "cost.csv", "pacegate.yml");
    git(folder, "commit", "-q", "--allow-empty", "-m", "change");
    return git(folder, "rev-parse", "HEAD");
  });
  // A step at the 26th commit.
  const runs = commits.map((commit, at) => {
    const benches = [bench("parse", (at < 25 ? 100 : 200) + (at % 3), "us")];
    return storedRun("customSmallerIsBetter", benches, commit, Date.UTC(2026, 0, 1 + at));
  });
  writeFileSync(join(folder, "data.js"), dataJs({ Benchmark: runs }));
  writeFileSync(join(folder, "now.json"), JSON.stringify([bench("parse", 900, "us")]));
  pacegate(["history", "waive", commits[25], "--reason", "checks more"], folder, { env: { GITHUB_ACTOR: "ada" } });
  return folder;
}

/** In order: the later ones read what the earlier ones stored. */
const CALLS: [command: string, args: string][] = [
  ["read", "main.csv --note kernelName --env gpu=H100"],
  ["compare", "main.csv slow.csv --note kernelName"],
  ["import", "data.js"],
  ["record", "main.csv --suite kernels --shard 1/1"],
  ["check", "now.json --base main"],
  ["history list", ""],
  ["history show", "parse"],
  ["triage", "--dry-run"],
  ["calibrate", ""],
  ["run", ""],
  ["run", "--list"],
  ["run", "--against HEAD^"],
  ["bisect", "HEAD~2 HEAD"],
  ["experts", "even hot"],
  ["experts", "hot --slots 6"],
  ["ranks", "late --baseline level"],
  ["explain", "level late"],
];

export function jsonDocuments(): [command: string, document: unknown][] {
  const folder = project();
  return CALLS.map(([command, args]) => [command, pacegate(`${command} ${args} --json`.split(/ +/), folder).json]);
}
