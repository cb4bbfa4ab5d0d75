import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { scratch } from "../support/scratch.js";

export const judge = (gold, results, ...flags) =>
  pacegate(["compare", "gold", "results", "--json", ...flags], scratch({ gold, results }));

export const verdicts = (run) => run.json.rows.map(({ verdict }) => verdict).join(" ");

/** The golden file after its patch. `accept` must make the same edit, and the comparison must then pass. */
export function updated(gold, results, { flags = [], name = "perf/gold", passes = true, status = 0 } = {}) {
  const [patched, accepted] = [repository({ [name]: gold, results }), scratch({ [name]: gold, results })];
  if (pacegate(["compare", name, "results", "--patch", "p", "--json", ...flags], patched).json.patch)
    git(patched, "apply", "p");
  expect(pacegate(["accept", name, "results", ...flags], accepted).status).toBe(status);
  const text = readFileSync(join(patched, name), "utf8");
  expect(readFileSync(join(accepted, name), "utf8")).toBe(text);
  if (passes) expect(pacegate(["compare", name, "results", "--json", ...flags], patched).json.outcome).toBe("pass");
  return text;
}

export function trainingLog(times, total = times.length) {
  const line = (ms, at) =>
    ` iteration ${at + 1}/ ${total} | elapsed time per iteration (ms): ${ms.toFixed(1)} | global batch size: 64 |\n`;
  return times.map(line).join("");
}
