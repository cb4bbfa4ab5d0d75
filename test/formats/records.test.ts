// The files that a team's own script writes, and the files that only look like them.

import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { read } from "../../src/index.js";
import { runReport } from "../../src/reports/run.js";
import { scratch } from "../support/scratch.js";

const readText = (text, options = {}) => read([join(scratch({ out: text }), "out")], options);
const brief = ({ benchmark, metric, value, unit, better, failure }) =>
  `${benchmark}: ${metric} ${failure ? "failed" : `${Number(value?.toPrecision(6))} ${unit} ${better}`}`;
const gated = async (text, options = {}) =>
  (await readText(text, options)).measurements.filter((m) => !m.side).map(brief);
const table = (caption, ms) => `**${caption}**\n\n| name | ms |\n|---|---|\n| scan | ${ms} |\n\n`;

test.each([
  ["a rate without per", "name,rows_sec\na,50.5", ["a: rows/s 50.5 rows/s higher"]],
  ["a rate in megabytes", "name,throughput_mb\na,5.5", ["a: throughput 5500000 B/s higher"]],
  ["picoseconds", "name,Mean (ps)\na,48200", ["a: mean 4.82e-8 s lower"]],
  ["a self-tuned count", "name,iters,ms\na,111,2.5", ["a: time 0.0025 s lower"]],
  [
    "a count that a sweep sets",
    "name,iters,s_total,ms\na,10,x,2\na,100,x,20",
    ["a iters=10 s_total=x: time 0.002 s lower", "a iters=100 s_total=x: time 0.02 s lower"],
  ],
  ["a repeat number", "name,trial_num,ms\na,1,2\na,2,4", ["a: time 0.003 s lower"]],
  ["a remark", "name,bandwidth\na,90 GB/s (RDMA)", ["a: bandwidth 90000000000 B/s higher"]],
  ["a unit before a statistic", "name,tok/s (p50)\na,43.05 (43.58)", ["a: tok/s_p50 43.05 tokens/s higher"]],
  [
    "a long table",
    "name,metric_name,metric_unit,y_value_50,y_value_80\na,speed,ms,2.5,2.75",
    ["a: speed 0.0025 s lower"],
  ],
  [
    "blanks for as above",
    "name,w,ms\na,x,1\n,y,2\nb,x,3\n,y,4",
    [
      "a w=x: time 0.001 s lower",
      "a w=y: time 0.002 s lower",
      "b w=x: time 0.003 s lower",
      "b w=y: time 0.004 s lower",
    ],
  ],
  [
    "captions",
    table("Laptop", 4) + table("Server", 1),
    ["scan caption=Laptop: time 0.004 s lower", "scan caption=Server: time 0.001 s lower"],
  ],
  ["captions of repeats", table("Run 1", 4) + table("Run 2", 2), ["scan: time 0.003 s lower"]],
  [
    "records with an error",
    '{"name":"a","ms":1.25}\n{"name":"b","error":"boom"}',
    ["a: time 0.00125 s lower", "b: time failed"],
  ],
  [
    "columns of arrays",
    '{"size":[1,2],"ms":[0.25,0.5]}',
    ["size=1: time 0.00025 s lower", "size=2: time 0.0005 s lower"],
  ],
  ["an object for each benchmark", '{"results":{"a":{"times_ms":[1.5,2.5],"hits":37}}}', ["a: times 0.002 s lower"]],
  [
    "settings beside results",
    '{"model":"m","version":"3","config":{"timeout_ms":50},"results":[{"conc":4,"tput_per_gpu":23.5}]}',
    ["conc=4 model=m: tput_per_gpu 23.5  higher"],
  ],
  [
    "a rate within an object of latencies",
    '{"throughput_and_latency":{"throughput_req_sec":156.5}}',
    ["run: throughput_and_latency_throughput 156.5 req/s higher"],
  ],
  [
    "entries of one name",
    '[{"name":"a","unit":"ms","value":1.5,"size":1},{"name":"a","unit":"ms","value":9.5,"size":2}]',
    ["a size=1: time 0.0015 s lower", "a size=2: time 0.0095 s lower"],
  ],
  [
    "a box after a line with commas",
    "a, b, c\n+------+-----+\n| name | ms |\n+======+=====+\n| a | 1.5 |\n| b | 2.5 |\n+------+-----+\ndone\n",
    ["a: time 0.0015 s lower", "b: time 0.0025 s lower"],
  ],
  ["pandas", "   name  latency_ms\n0  gelu       0.215\n", ["gelu: latency 0.000215 s lower"]],
  [
    "two header rows",
    "      time_ms      \n         mean   std\nname               \ngelu     1.25  0.11\n",
    ["gelu: time_ms_mean 0.00125 s lower"],
  ],
  [
    "rich",
    "┃ Name ┃ Status ┃ Time (ms) ┃\n┡━━━━━━╇━━━━━━━━╇━━━━━━━━━━━┩\n│ a │ ✅ done │ 2.15 │\n",
    ["a: time 0.00215 s lower"],
  ],
  [
    "lines under captions",
    "For: x\nRounds: 5\nembed: 1.5 ms\n\nFor: y\nRounds: 5\nembed: 2.5 s\n",
    ['embed caption="For: x": time 0.0015 s lower', 'embed caption="For: y": time 2.5 s lower'],
  ],
])("%s", async (_, text, expected) => {
  expect(await gated(text)).toEqual(expected);
});

test.each(["throughput_ms", "widgets_sec", "GFLOPs"])("%s has no direction until it is given one", async (header) => {
  const text = `model,${header}\na,2.125\n`;
  const { measurements, warnings } = await readText(text);
  expect(measurements[0].better).toBe("unknown");
  expect(warnings.join()).toContain(`--better "${header}=higher"`);
  expect((await readText(text, { better: `${header}=higher` })).measurements[0].better).toBe("higher");
});

test.each([
  '{"name":"app","version":"1.2.0","private":true}',
  '{"poll_ms":500,"timeout_s":2.5}',
  '{"commit":"0a1b2c3","duration_s":123.4}',
  '{"gpus":[{"name":"H100","memory_used_mb":12},{"name":"H100","memory_used_mb":431}]}',
  '{"level":"info","msg":"served","duration_ms":12.25}',
  "Filesystem   Size  Used  Avail\n/dev/sda1    50G   12G   38G\n",
  "       total   used\nMem:   24102    364\nSwap:      0      0\n",
  "setup: 1.25 s\nTests: 3 passed\n",
  "[INFO] Total time:  3.215 s\n",
])("no results in %j", async (text) => {
  await expect(readText(text)).rejects.toThrow(/no benchmark results|no column holds/);
});

test("a parameter keeps rows apart in a table that is longer than the sample", async () => {
  const rows = Array.from({ length: 1000 }, (_, at) => ({ name: `k${at >> 1}`, ms: 1.25, iters: at % 2 ? 10 : 100 }));
  const csv = `name,ms,iters\n${rows.map((row) => Object.values(row).join()).join("\n")}\n`;
  for (const text of [csv, JSON.stringify(rows)]) expect((await readText(text)).measurements).toHaveLength(1000);
});

test("a damaged row of a box is reported, and the others are read", async () => {
  const { measurements, warnings } = await readText("│ name │ ms │\n├──────┼────┤\n│ a │ b │ 1.5 │\n│ c │ 2.5 │\n");
  expect(measurements.map(brief)).toEqual(["c: time 0.0025 s lower"]);
  expect(warnings.join()).toContain("cannot be read");
});

test("a cell of prose leaves the rest of the document to be read", async () => {
  const { measurements, warnings } = await readText(`${table("A", 4).trim()}\n| sort | no arm64 wheel |\n`);
  expect(measurements.map(({ value }) => value)).toEqual([0.004, null]);
  expect(warnings.join()).toContain("no arm64 wheel");
});

test("a log is passed over beside a result file, unless it is named", async () => {
  const cwd = scratch({ "a.csv": "name,ms\na,1\n", "job.log": "load: 12.25 s\n" });
  expect((await read(["."], { cwd })).measurements).toHaveLength(1);
  expect((await read(["a.csv", "job.log"], { cwd })).measurements).toHaveLength(2);
});

test.each([
  "name,Seq len,iters,time (ms),score\na,8,111,2.5,0.913\n",
  '[{"op":"a","latency_ms":{"p50":1.25,"std":0.11},"rows_sec":12.5,"hits":37}]',
  `${table("A", 4)}| op | GB/s |\n|---|---|\n| copy | 9.5 |\n`,
])("the config that read prints gives the same reading of %j", async (text) => {
  const run = await readText(text);
  const { unit, better, ...lists } = parse((await runReport(run)).split("pacegate.yml:\n")[1]);
  const pairs = (map) => Object.entries(map).map((pair) => pair.join("="));
  const pinned = await readText(text, { ...lists, unit: pairs(unit), better: pairs(better) });
  expect(pinned.measurements).toEqual(run.measurements);
});

test.each([
  ["a clock in seconds", "name,wall_s\na,2.5", ["a: wall_s 2.5  lower"]],
  ["a margin in a column of its own", "name,ms,ci\na,2.5,±0.3", ["a: time 0.0025 s lower"]],
  [
    "a rate that ends like a phase in seconds",
    "name,throughput_decode_s\na,2.5",
    ["a: throughput_decode_s 2.5  higher"],
  ],
  ["a line whose label is its unit", "Tokens/sec: 41.25\n", ["Tokens/sec: tokens/s 41.25 tokens/s higher"]],
  ["a line with a self-tuned count", "sort (731 loops): 2.5 ms\n", ["sort: time 0.0025 s lower"]],
  [
    "lines that only their counts tell apart",
    "sort (10 loops): 2.5 ms\nsort (100 loops): 25.5 ms\n",
    ["sort (10 loops): time 0.0025 s lower", "sort (100 loops): time 0.0255 s lower"],
  ],
])("reads %s", async (_, text, expected) => {
  expect(await gated(text)).toEqual(expected);
});

test.each([
  ["name,nodes_expanded,ms", ["nodes_expanded"]],
  ["name,num_gc,ms", ["num_gc"]],
  ["name,ms,output_tokens", ["output_tokens"]],
  ["name,ms,rank", ["rank"]],
  ["name,output_tokens,ms", undefined],
  ["name,num_heads,ms", undefined],
  ["name,ms,seq", undefined],
])("of %s, the keys that may have been measured are %j", async (header, guessed) => {
  const { measurements } = await readText(`${header}\na,413,17\nb,377,13\n`);
  expect(measurements[0]?.guessed).toEqual(guessed);
});
