import { expect, test } from "vitest";
import type { Run } from "../../src/index.js";
import { jsonDocument } from "../../src/model/text/output.js";
import { measurement, readContent, refusal, shape } from "../support/results.js";

const document = (...measurements: object[]) => JSON.stringify({ measurements });

test("every field survives being printed and read again", async () => {
  const written: Run = {
    commit: "0123abc",
    date: "2024-05-01T10:00:00.000Z",
    environment: { gpu: "H100", gpu_count: "8" },
    measurements: [
      shape({ name: "gemm", token: "32" }, 0.00013, { notes: { kernel: 'tile "a"' } }),
      measurement(2, { benchmark: "train", samples: [9, 1, 2, 3], steps: [1, 2, 3, 4], warmup: 1 }),
      measurement(0.5, { metric: "error", unit: "%", better: "unknown", side: true, minChange: 0.1 }),
      measurement(1200, { metric: "rate", unit: "tokens/s", better: "lower" }),
      measurement(null, { benchmark: "##[error]行列", failure: "out of memory" }),
    ],
  };
  const { sources: _sources, warnings: _warnings, ...again } = await readContent([...jsonDocument(written)].join(""));
  expect(again).toEqual(written);
});

test.each<[object, object]>([
  [{ unit: "us", samples: [104, 99, 101] }, measurement(0.000101, { samples: [0.000104, 0.000099, 0.000101] })],
  [{ unit: "s", samples: [50, 1, 3], warmup: 1 }, { value: 2 }],
  [
    { unit: "MiB", value: 2, minChange: 1 },
    { unit: "B", value: 2 ** 21, minChange: 2 ** 20 },
  ],
  [{ unit: "tokens/s", value: 9 }, { better: "higher" }],
  [{ value: 9 }, { better: "unknown" }],
  [{ failure: "crashed" }, { value: null, failure: "crashed" }],
])("a harness may write just %j", async (fields, expected) => {
  expect((await readContent(document({ benchmark: "gemm", ...fields }))).measurements).toMatchObject([expected]);
});

test("only listed facts about the machine are kept", async () => {
  const content = JSON.stringify({ environment: { GPU: "H100", user: "alice" }, measurements: [measurement(1)] });
  expect((await readContent(content)).environment).toEqual({ gpu: "H100" });
});

test.each([
  [document(measurement(1), { value: 1 }), /measurement 2 .*"benchmark"/],
  [document({ benchmark: "a" }), /"value", "samples" or "failure"/],
  [document({ benchmark: "a", value: "fast" }), /fast/],
  [document({ benchmark: "a", value: 1, better: "up" }), /"lower" or "higher"/],
  [document({ benchmark: "a", samples: [1, "x"] }), /sample/],
  [JSON.stringify({ version: 2, measurements: [measurement(1)] }), /version 2/],
  ['{\n"measurements": [\n{"benchmark": "a" "value": 1}\n]}', /results:3: /],
])("%j is refused", async (content, says) => {
  expect((await refusal(readContent(content))).message).toMatch(says);
});
