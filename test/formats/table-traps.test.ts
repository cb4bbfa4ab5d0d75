// Tables whose plain reading would pass a slowdown or fail a speed-up.

import { join } from "node:path";
import { expect, test } from "vitest";
import { compare, read } from "../../src/index.js";
import { scratch } from "../support/scratch.js";

async function judge(header, before, after, currentHeader = header) {
  const lines = (top, rows) => `${[top, ...rows.split(" | ")].join("\n")}\n`;
  const folder = scratch({ "a.csv": lines(header, before), "b.csv": lines(currentHeader, after) });
  return compare({ baseline: [await read([join(folder, "a.csv")])], current: [await read([join(folder, "b.csv")])] });
}

test.each([
  ["name,tokens_per_sec_per_gpu", "a,1000", "a,500", "regressed"],
  ["model,qps,p99_ms", "a,10,10.5 | a,100,20.5", "a,10,10.5 | a,100,220.5", "unchanged regressed"],
  ["name,qps,p99_ms", "a,1200,10.5 | b,100,20.5", "a,600,10.5 | b,100,20.5", "regressed unchanged unchanged unchanged"],
  ["name,ms,status", "a,10.5,ok | b,2.5,ok", "a,0.5,segfault | b,2.5,PASSED", "failed unchanged"],
  ["name,ms,error", "a,10.5, | b,20.5,", "a,10.5, | b,0.5,CUDA out of memory", "unchanged failed"],
  ["name,ms,passed", "a,10.5,True", "a,2.5,False", "failed"],
  ["name,ms,exit_code", "a,10.5,0", "a,2.5,139", "failed"],
  ["name,state,ms", "a,warm,1.5 | a,cold,9.5", "a,warm,1.5 | a,cold,9.5", "unchanged unchanged"],
  ["name,ms", "a,10.5 | a,10.6", "a,20.5 | a,0", "failed"],
  ["name,ms", "a,10.5 | a,10.6", "a,-1 | a,-1 | a,30.4", "failed"],
  ["name,ratio,us", "a,1.234,12.5", "a,1.301,12.5", "ungated unchanged"],
  ["name,us", "a,12.5", "a,CUDA error 700", "failed"],
  ["name,samples,ms,Error (99.9%)", "a,5,12.5,0.2", "a,6,22.5,0.3", "regressed ungated"],
  ["name,Failures/s", "a,0.5", "a,50.5", "regressed"],
  ["name,instructions_per_cycle,bytes/cycle", "a,2.51,8.12", "a,1.21,4.01", "regressed regressed"],
  ["name,elapsed", "a,0:01:30", "a,0:05:30", "regressed"],
  ["name,time", "a,1m30s | b,45s", "a,1m31s | b,1m5s", "unchanged regressed"],
  ["name,time,ms", "a,10:00:01,5.5", "a,11:30:00,5.5", "unchanged"],
  ["name,ops/s", "a,1.2M", "a,900K", "regressed"],
  ["name,ns/op,B/op,allocs/op", "a,100,64,1", "a,900,4096,1", "regressed regressed unchanged"],
  ["model,accuracy,latency_ms", "a,0.85,20.5", "a,0.86,60.5", "unchanged regressed"],
  ["name,size_mb,time_s", "a,10.51,1.5", "a,80.52,1.5", "regressed unchanged"],
  ["size (bytes),time_s", "1024,1.5 | 2048,2.5", "1024,1.5 | 2048,5.5", "unchanged regressed"],
  ["description,ms", "small,10.5 | big,90.5", "small,10.5 | big,290.5", "unchanged regressed"],
  ["name,mean_ms,p99", "a,10.5,20.5", "a,10.5,90.5", "unchanged regressed"],
  ["name,mean_ms,95%", "a,10.5,20.5", "a,10.5,90.5", "unchanged regressed"],
  ["Time (%),Total Time (ns),Name", "20.0,2000,norm", "50.0,2000,norm", "ungated unchanged"],
  ["name,stat,latency_ms", "a,mean,10.5 | a,std,0.1", "a,mean,10.5 | a,std,0.3", "unchanged ungated"],
  ["name,ms,free_memory_mb", "a,10.5,1000", "a,10.5,4000", "unchanged ungated"],
  ["name,start_time,ms", "a,1700000000.12,10.5", "a,1700090000.12,10.5", "unchanged"],
  ["command,median,user,system", "x,1.011,0.991,0.0021", "x,1.511,0.991,0.0032", "regressed ungated ungated"],
  ["metric,bert", "latency_ms,20.52 | throughput,200.5", "latency_ms,40.52 | throughput,400.5", "regressed improved"],
])("%s: %s against %s", async (header, before, after, verdicts) => {
  const { rows } = await judge(header, before, after);
  expect(rows.map((row) => row.verdict).join(" ")).toBe(verdicts);
});

test("bit rates are converted", async () => {
  const { rows } = await judge("name,bw (Gbps)", "a,100", "a,10000", "name,bw (Mbps)");
  expect(rows).toMatchObject([{ baseline: 12.5e9, current: 1.25e9, unit: "B/s", verdict: "regressed" }]);
});

test("a column that orphans the row that changed is named", async () => {
  const { warnings } = await judge("M,kernel,us", "1,k1,10.5 | 2,k1,20.5", "1,k1,10.5 | 2,k2,60.5");
  expect(warnings).toEqual([expect.stringContaining("`note: kernel`"), expect.stringContaining("rename:")]);
});

test("a parameter that tells rows apart is not blamed", async () => {
  const { warnings } = await judge("op,token,us", "gemm,1,10.5 | gemm,2,20.5", "gemm,1,10.5 | gemm,4,60.5");
  expect(warnings).toEqual([]);
});

test("a renamed figure is named", async () => {
  const { warnings } = await judge("name,latency_ms,mem_mb", "a,10.5,100", "a,90.5,100", "name,time_ms,mem_mb");
  expect(warnings).toEqual([expect.stringMatching(/"latency" is gone and "time" is new/)]);
});

test("a unit that went missing is the cause of no verdict", async () => {
  const { noVerdict } = await judge("name,latency (ms)", "a,10.5", "a,90.5", "name,latency");
  expect(noVerdict).toMatch(/unit changed.*`unit`/);
});
