import { describe, expect, test } from "vitest";
import { compare, type Measurement, type Run } from "../../src/index.js";
import { pacegate } from "../support/cli.js";
import { project } from "../support/project.js";
import { times } from "../support/random.js";
import { scratch } from "../support/scratch.js";

const HOT = { fault: "GPU 0 was throttled from 2000 to 1200 MHz", slowdown: 0.667 };
const run = (value: number, gpu?: Measurement["gpu"], unit = "s", count = 1): Run => ({
  measurements: times(count, (at) => ({ benchmark: `op${at}`, metric: "m", unit, better: "lower", value, gpu })),
});
const steady = (count = 1) => times(20, (at) => run(1 + (((at * 7) % 5) - 2) * 0.00313, undefined, "s", count));

describe.each([
  ["one baseline run", [run(1)]],
  ["a history", steady()],
])("against %s", (_, baseline) => {
  const judge = (...current: Run[]) => compare({ baseline, current, policy: { failOn: ["regressed"] } });

  test("a slowdown that the fault explains is suspect, and is measured again", () => {
    expect(judge(run(1.6, HOT))).toMatchObject({
      outcome: "warn",
      rerun: true,
      rows: [{ verdict: "suspect", reason: expect.stringContaining(`but ${HOT.fault}`) }],
    });
  });

  test("a healthy repeat decides alone", () => {
    expect(judge(run(1.6, HOT), run(1)).outcome).toBe("pass");
    expect(judge(run(1.6, HOT), run(1)).warnings).toEqual([`a run does not count, because ${HOT.fault}.`]);
    expect(judge(run(1.6, HOT), run(10)).outcome).toBe("fail");
  });

  test("two sick runs leave no verdict", () => {
    expect(judge(run(1.6, HOT), run(1.6, HOT)).noVerdictCause).toBe("undecided");
  });

  test.each([0.05, 0.667, 9, 1000])("a tenfold slowdown never passes, with a fault of %d", (slowdown) => {
    const sick = run(10, { ...HOT, slowdown });
    expect([judge(sick).outcome, judge(sick, sick).outcome]).toEqual(["fail", "fail"]);
    expect(judge(sick, sick).rows[0]?.verdict).toBe(slowdown < 1 ? "regressed" : "suspect");
  });

  test("a row that passes on a sick GPU passes, with a warning", () => {
    expect(judge(run(1, HOT))).toMatchObject({ outcome: "pass", notices: [{ kind: "gpu" }] });
  });
});

test("a size is not excused", () => {
  expect(compare({ baseline: [run(100, undefined, "B")], current: [run(150, HOT, "B")] }).outcome).toBe("fail");
});

test("a fault that the baseline had too excuses nothing", () => {
  expect(compare({ baseline: [run(1, HOT)], current: [run(1.5, HOT)] }).rows[0]?.verdict).toBe("regressed");
});

test("a sick baseline cannot vouch for a healthy run that is as slow", () => {
  const { rows } = compare({ baseline: [run(1.6, HOT)], current: [run(1.6)] });
  expect(rows).toMatchObject([{ verdict: "suspect", reason: expect.stringContaining("may hide a slowdown") }]);
});

test("the suite as a whole is excused with its rows", () => {
  const judged = (gpu?: typeof HOT) => compare({ baseline: steady(12), current: [run(1.6, gpu, "s", 12)] });
  expect([judged().overall.verdict, judged(HOT).overall.verdict, judged(HOT).outcome]).toEqual([
    "regressed",
    "suspect",
    "warn",
  ]);
});

test("a slowdown of main that its sick GPU does not explain is not blamed on the branch", () => {
  expect(compare({ baseline: [...steady(), run(3, HOT)], current: [run(3)] }).rows[0]?.verdict).not.toBe("regressed");
});

test("a stored sick run does not become the baseline", () => {
  const { call, commit } = project();
  const file = (one: Run) => `${scratch({ "r.json": JSON.stringify(one) })}/r.json`;
  commit();
  call("record", file(run(1)));
  commit();
  expect(call("record", file(run(1.6, HOT))).stderr).toContain(HOT.fault);
  commit();
  const { status, json } = call("check", file(run(1.6)), "--method", "fixed", "--json");
  expect([status, json.rows[0].baseline]).toEqual([1, 1]);
});

describe("TensorRT-LLM's clocks", () => {
  const table = (ms: number, clocks: string, threshold: string) =>
    `perf_case_name,sm_clk,mem_clk,state,perf_metric,threshold,metric_type\nllama,${clocks},valid,${ms},${threshold},TTFT\n`;
  const judged = (ms: number, clocks: string, threshold = "") => {
    const files = { "a.csv": table(100, "2062,3996", threshold), "b.csv": table(ms, clocks, threshold) };
    const { status, json } = pacegate(
      ["compare", "a.csv", "b.csv", "--format", "tensorrt-llm", "--json"],
      scratch(files),
    );
    return [status, json.rows[0].reason];
  };

  test.each([
    [160, "1200,3996", "", 0, "but the GPU's clock was down from 2062 to 1200 MHz"],
    [160, "2062,2000", "", 0, "but the GPU's memory clock was down from 3996 to 2000 MHz"],
    [1000, "1200,3996", "", 1, "1200 MHz, which can explain at most 71.8%"],
    [160, "1200,3996", "0.1", 1, "; the GPU's clock was down from 2062 to 1200 MHz"],
    [160, "2040,3996", "", 1, /baseline$/],
    [160, "0,N/A", "", 1, /baseline$/],
  ])("%d ms at %s MHz, with the threshold '%s', exits with %d", (ms, clocks, threshold, status, reason) => {
    expect(judged(ms, clocks, threshold)).toEqual([status, expect.stringMatching(reason)]);
  });
});
