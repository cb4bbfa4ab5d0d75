import { expect, test } from "vitest";
import { failuresIn, gatedIn, readDocument, readFixture } from "../support/harnesses.js";
import { figures } from "../support/results.js";

test("parameters tell commands of one name apart, and only the time is gated", async () => {
  const result = await readFixture("hyperfine/version-1.json");
  expect(gatedIn(result)).toEqual(["nap n=1: time", "nap n=2: time"]);
  expect(figures(result)).toMatchObject({ "nap n=1: time": 0.011539028, "nap n=1: memory": 2932736 });
});

test("version 2 has the names and metrics of version 1", async () => {
  const result = await readFixture("hyperfine/version-2.json");
  expect(figures(result)).toEqual({
    "pack: time": 0.52,
    "pack: user_time": 0.4,
    "pack: memory": 4096000,
    "pack: instructions": 900000,
  });
  expect(result.measurements[0]?.samples).toEqual([0.52, 0.5, 0.61]);
  expect(result.environment).toEqual({ os: "linux", arch: "x86_64" });
});

test("a command that failed or was killed keeps its time, and is a failure", async () => {
  const result = await readDocument({
    results: [
      { command: "a", times: [1, 3], exit_codes: [0, 2] },
      { command: "b", times: [1], exit_codes: [null] },
      { command: "c", measurements: [{ time_wall_clock: { value: 1, unit: "second" }, exit_code: 1 }] },
      { command: "old", times: [1] },
    ],
  });
  expect(figures(result)["a: time"]).toBe(2);
  expect(failuresIn(result)).toEqual({
    a: "the command exited with 2 in 1 of 2 runs",
    b: "the command was killed in 1 of 1 run",
    c: "the command exited with 1 in 1 of 1 run",
  });
});

test("a parameter called name is kept, and a command given twice is numbered", async () => {
  const entry = (name: string) => ({ command: "a", times: [1], parameters: { name } });
  const result = await readDocument({ results: [entry("x"), entry("y"), entry("y")] });
  expect(gatedIn(result)).toEqual([
    "a param.name=x: time",
    "a occurrence=1 param.name=y: time",
    "a occurrence=2 param.name=y: time",
  ]);
  expect(result.warnings).toEqual([expect.stringContaining("told apart by their order")]);
});
