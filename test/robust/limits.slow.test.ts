import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { pacegateAsync } from "../support/cli-async.js";
import { fakeGitHub } from "../support/fake-github.js";
import { project, results } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { capped, table } from "./support.js";

const MIB = 2 ** 20;
const TRACE = '{"schemaVersion":1,"traceEvents":[';

/** gzip members in a row unpack as one file. */
function packed(head: string, filler: string, mebibytes: number): Buffer {
  const member = gzipSync(Buffer.alloc(MIB, filler));
  return Buffer.concat([gzipSync(head), ...Array<Buffer>(mebibytes).fill(member)]);
}

function sparse(head: string, size: number): string {
  const cwd = scratch({ input: head });
  truncateSync(join(cwd, "input"), size);
  return cwd;
}

function refusal(cwd: string, ...args: string[]): string {
  const { status, stdout, stderr } = capped(args, cwd);
  expect({ status, stdout }, stderr).toEqual({ status: 2, stdout: "" });
  return stderr;
}

test.each([
  ["JSON", '{"benchmarks":['],
  ["CSV", table(9000)],
])("%s of 256 MiB and a byte is refused, and so is one of the size of a log", (_, head) => {
  for (const size of [256 * MIB + 1, 8192 * MIB])
    expect(refusal(sparse(head, size), "read", "input")).toContain("larger than 256 MiB");
});

test("a gzipped result file counts at its unpacked size", () => {
  const input = packed('{"values":[', table(200).replace(/\D+/g, ","), 257);
  expect(refusal(scratch({ input }), "read", "input")).toContain("larger than 256 MiB");
});

test("a result file of just 256 MiB is read", () => {
  const head = '[{"name":"a","unit":"ms","value":1}]'.padEnd(MIB);
  const { json } = capped(["read", "input", "--json"], scratch({ input: packed(head, " ", 255) }), 512);
  expect(json.measurements).toHaveLength(1);
});

test("a log may be larger, though it starts with JSON", () => {
  const head = '{"seed": 1}\nBenchmarkSort-8 \t 1000\t 150 ns/op\n';
  expect(capped(["read", "input", "--json"], sparse(head, 257 * MIB)).json.measurements).toHaveLength(1);
});

test.each([
  ["read", "starting\n"],
  ["ranks", TRACE],
])("`%s` refuses more than 8 GiB", (command, head) => {
  expect(refusal(sparse(head, 8192 * MIB + 1), command, "input")).toContain("larger than 8 GiB");
});

test.each([
  ["a log", "starting\n", ["read", "input"]],
  ["a table", "name,ms\na,1\n", ["read", "input"]],
  ["a trace", TRACE, ["ranks", "input"]],
  ["a golden file", '{"measurements":', ["accept", "input", "new.csv"]],
  ["a data.js", "window.BENCHMARK_DATA = {", ["import", "input", "--store", "store"]],
])("a gzip bomb is refused as %s", (_, head, args) => {
  const cwd = scratch({ input: packed(head, " ", 4096), "new.csv": table(1) });
  expect(refusal(cwd, ...args)).toMatch(/input.*(256|64) MiB/);
});

test("a gzip bomb as the stored run is damage, and no pass", () => {
  const { commit, files, dir, store } = project();
  commit(100);
  for (const file of files()) writeFileSync(file, packed('{"version":1', " ", 4096));
  commit();
  expect(refusal(dir, "check", results(100), "--base", "HEAD~", "--store", store)).toContain("is damaged");
});

test.each([10, 2 ** 32 - 2])("a zip bomb that claims %i bytes as the stored artifact is no pass", async (size) => {
  const [hub, { commit, dir }] = [await fakeGitHub(), project()];
  const bomb = Buffer.from(zipSync({ "runs/default/default/bomb.gz": new Uint8Array(8 * MIB) }));
  bomb.writeUInt32LE(size, bomb.indexOf("PK\x01\x02") + 24);
  hub.addArtifact(hub.addRun({ head_sha: commit() }).id, "perf", bomb);
  const { status, stderr } = await pacegateAsync(["check", results(100), "--store", "artifacts:perf"], dir, {
    GITHUB_API_URL: hub.api,
    GITHUB_REPOSITORY: hub.repository,
    GITHUB_TOKEN: hub.token,
    GITHUB_WORKFLOW_REF: "acme/app/.github/workflows/pacegate-record.yml@refs/heads/main",
  });
  expect(stderr).toContain("Delete artifact");
  expect(status).toBe(2);
});

test("JSON may nest 200 deep, and deeper JSON is refused before it is parsed", () => {
  const nested = (depth: number) => {
    const extra = "[".repeat(depth - 2) + "]".repeat(depth - 2);
    return scratch({ input: `[{"name":"\\"${"[".repeat(300)}","unit":"ms","value":1,"extra":${extra}}]` });
  };
  expect(capped(["read", "input"], nested(200)).status).toBe(0);
  for (const depth of [201, 9_000_000]) expect(refusal(nested(depth), "read", "input")).toContain("more than 200 deep");
});

test("a name may have 4,096 characters", () => {
  const named = (length: number) => scratch({ input: `name,ms\n${"n".repeat(length)},1\n` });
  expect(capped(["compare", "input", "input", "--out", "report.html"], named(4096)).status).toBe(0);
  expect(refusal(named(4097), "read", "input")).toContain("over 4,096 characters");
});
