import { expect, test } from "vitest";
import { compare } from "../../src/index.js";
import { failuresIn, readDocument, readFixture } from "../support/harnesses.js";
import { figures } from "../support/results.js";

const readOne = (entry: object) =>
  readDocument({ HostEnvironmentInfo: {}, Benchmarks: [{ FullName: "T.M", Statistics: { Median: 5 }, ...entry }] });

test("jobs are benchmarks of their own, and one without statistics failed", async () => {
  const result = await readFixture("benchmarkdotnet/jobs.json");
  const failed = 'Demo.Hashing.Sha(N: 1000) job="Runtime=.NET 9.0"';
  expect(figures(result)).toEqual({
    "Demo.Hashing.Sha(N: 1000): time": 510e-9,
    "Demo.Hashing.Sha(N: 1000): memory": 112,
    [`${failed}: time`]: null,
  });
  expect(Object.keys(failuresIn(result))).toEqual([failed]);
  expect(result.environment).toEqual({ cpu: "AMD EPYC 7763", cpu_count: "4", arch: "X64" });
});

test.each([
  ["T.M: Job-ABCDEF(IterationCount=3)", {}, undefined],
  ["T.M: ShortRun(IterationCount=3, LaunchCount=1, WarmupCount=3)", {}, "ShortRun"],
  ["T.M: ShortRun(Server=True, WarmupCount=3)", {}, "ShortRun(Server=True)"],
  ["T.'a: b': Fast [x=f(y=1) [2]]", { MethodTitle: "'a: b'", Parameters: "x=f(y=1) [2]" }, "Fast"],
])("the job of %s", async (DisplayInfo, more, job) => {
  expect((await readOne({ DisplayInfo, ...more })).measurements[0]?.params?.job).toBe(job);
});

test("a method that takes no measurable time neither fails nor regresses", async () => {
  const [zero, tiny] = await Promise.all([0, 0.03].map((Median) => readOne({ Statistics: { Median } })));
  expect(compare({ baseline: [zero], current: [tiny] }).rows[0]?.verdict).toBe("unchanged");
  expect(compare({ baseline: [tiny], current: [zero] }).rows[0]?.verdict).toBe("unchanged");
});
