import { join } from "node:path";
import { expect } from "vitest";
import { bench, dataJs, storedRun } from "./action-history.js";
import { pacegate } from "./cli.js";
import { scratch } from "./scratch.js";

export const RUNS = 60;
export const STEP = 45;
export const HOSTILE = "</script><img src=x onerror=alert(1)>|µ&#";

export const hashOf = (run: number): string => (run + 1).toString(16).padStart(8, "0").repeat(5);

/** Milliseconds. `render` gets 30% slower at STEP, and `parse` 20% faster five runs later. */
export function figuresOf(run: number, speed = 1): Record<string, number> {
  const noise = (phase: number) => speed * (1 + 0.02 * Math.sin(run * run + phase));
  return {
    render: (run < STEP ? 100 : 130) * noise(0),
    parse: (run < STEP + 5 ? 50 : 40) * noise(1),
    [HOSTILE]: 10 * noise(2),
  };
}

/** A data.js of those figures, in some of the runs. */
export function historyFile(figures = figuresOf, runs = [...Array(RUNS).keys()]): string {
  const entries = runs.map((run) => {
    const benches = Object.entries(figures(run)).map(([name, ms]) => bench(name, ms, "ms"));
    return storedRun("customSmallerIsBetter", benches, hashOf(run), Date.UTC(2026, 0, 1 + run));
  });
  return join(scratch({ "data.js": dataJs({ Benchmark: entries }) }), "data.js");
}

/** A folder whose default store holds that history. */
export function imported(file = historyFile(), dir = scratch()) {
  const call = (...args: string[]) => {
    const result = pacegate(args, dir);
    expect(result.status, result.stderr).toBe(0);
    return result;
  };
  call("import", file);
  return {
    dir,
    call,
    /** Writes the dashboard, and gives its path. */
    report(...flags: string[]) {
      call("report", "--out", "index.html", ...flags);
      return join(dir, "index.html");
    },
  };
}
