import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readActionHistory } from "../../src/history/import/read.js";
import { bench, dataJs, storedRun } from "../support/action-history.js";
import { type Content, figures, refusal } from "../support/results.js";
import { scratch } from "../support/scratch.js";

const RUN = storedRun("cargo", [bench("fib", 5, "ns/iter")]);
const TEXT = dataJs({ Rust: [RUN] });

function readHistory(content: Content, entry?: string) {
  return readActionHistory(join(scratch({ "data.js": content }), "data.js"), { entry });
}

test.each<[string, Content]>([
  ["data.js", TEXT],
  ["the external JSON", TEXT.slice(TEXT.indexOf("{"))],
  ["a mark, CRLF and a semicolon", `\ufeff${TEXT};\n`.replaceAll("\n", "\r\n")],
  ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["gzip", gzipSync(TEXT)],
])("reads %s", async (_, content) => {
  const runs = (await readHistory(content)).entries.get("Rust") ?? [];
  expect(runs).toMatchObject([{ commit: RUN.commit.id, date: "2026-01-05T00:00:00.000Z" }]);
  expect(runs.map(figures)).toEqual([{ "fib: time": 5e-9 }]);
});

test("counts what it skips", async () => {
  const pull = {
    ...RUN,
    commit: { id: RUN.commit.id, url: `https://example.test/o/r/pull/7/commits/${RUN.commit.id}` },
  };
  const absent = { ...RUN, benches: [...RUN.benches, bench("none", undefined, "ns"), null] };
  const broken = [null, { ...RUN, tool: "new" }, { ...RUN, commit: { id: "abc" } }, { ...RUN, date: 1e99 }];
  const { entries, skipped, warnings } = await readHistory(dataJs({ Rust: [pull, absent, ...broken] }));
  expect(entries.get("Rust")).toHaveLength(1);
  expect(skipped).toEqual({ pullRequests: 1, unusable: 4, figures: 2 });
  expect(warnings.join()).toContain('unknown tool "new"');
});

test.each([
  [TEXT.slice(0, -40), /data\.js:\d+: .*(cut short|not valid)/],
  [TEXT.replace('  "entries"', '<<<<<<< HEAD\n  "entries"'), /data\.js:4: this is not valid JSON/],
  ["", /it is empty/],
  ["<!doctype html>", /not a history of github-action-benchmark/],
  ['{"entries":{"a":1}}', /not a history of github-action-benchmark/],
])("refuses a damaged file (%#)", async (content, message) => {
  expect((await refusal(readHistory(content))).message).toMatch(message);
});

test("refuses a missing file or entry", async () => {
  expect((await refusal(readActionHistory(join(scratch(), "data.js")))).message).toContain("no such file");
  expect((await refusal(readHistory(TEXT, "Go"))).message).toContain('no entry "Go"; it has "Rust"');
});
