import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { figures, lines } from "../support/results.js";
import { scratch } from "../support/scratch.js";

const TABLE = lines("op,token,us,kernelName1", "gemm,32,130.5,wide", "conv,64,2500,tall");

test("shows the role of each column, and the figures", () => {
  const { status, stdout } = pacegate(["read", "a.csv"], scratch({ "a.csv": TABLE }));
  expect(status).toBe(0);
  expect(stdout).toMatch(/identity: op, token\n.*metrics: us .*lower is better.*\n.*notes: kernelName1/);
  expect(stdout).toMatch(/conv +64 +time +2\.5 ms/);
});

test("prints JSON that is itself a result file", () => {
  const folder = scratch({ "a.csv": TABLE });
  const first = pacegate(["read", "a.csv", "--json", "--env", "gpu=H100"], folder);
  const { json } = pacegate(["read", "-", "--json"], folder, { input: first.stdout });
  expect(json).toMatchObject({ version: 1, environment: { gpu: "H100" }, warnings: [] });
  expect(json.measurements).toEqual(first.json.measurements);
});

test("reads gzipped standard input, with flags and the config together", () => {
  const folder = scratch({ "pacegate.yml": "key: token\nunit: { us: ms }" });
  const { json } = pacegate(["read", "-", "--json", "--key", "op"], folder, { input: gzipSync(TABLE) });
  expect(figures(json)).toEqual({ "op=gemm: time": 0.1305, "op=conv: time": 2.5 });
});

test("empty standard input is no result", () => {
  const { status, stderr } = pacegate(["read", "-"], scratch());
  expect([status, stderr]).toEqual([2, expect.stringMatching(/empty/)]);
});

test("the built command expands a glob", () => {
  const { json } = pacegate(
    ["read", "*.csv", "--json"],
    scratch({ "a.csv": "name,ms\na,1\n", "b.csv": "name,ms\nb,2\n" }),
  );
  expect(json.measurements.map((m) => m.benchmark)).toEqual(["a", "b"]);
});
