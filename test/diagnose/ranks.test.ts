import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Intervals } from "../../src/diagnose/trace.js";
import { TraceScanner } from "../../src/formats/trace/scanner.js";
import { compare, read } from "../../src/index.js";
import { pacegate } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { event, gloo, job, kernel, launch, lockstep, range, step } from "../support/traces.js";

const run = (files: Parameters<typeof scratch>[0], ...flags: string[]) =>
  pacegate(["ranks", "job", ...flags], scratch(files));
const ranks = (files: Parameters<typeof scratch>[0], ...flags: string[]) => run(files, "--json", ...flags).json;
const micros = (rows: Record<string, number>[], key: string) => rows.map((row) => Math.round(row[key] * 1e6));
const nccl = (ts: number, dur: number, args = {}) => kernel("ncclDevKernel_AllReduce_Sum_f32_RING_LL", ts, dur, args);
const group = (name: string, members: number[]) => ({
  "Process Group Name": name,
  "Process Group Ranks": `[${members.join(", ")}]`,
});

describe("the straggler", () => {
  test.each([
    ["one slow rank of four", [1000, 1000, 3000, 1000], 2],
    ["one slow rank of two", [3000, 1000], 0],
    ["ranks in step", [1000, 1000, 1000], null],
    ["waiting that is negligible", [10_000, 10_200], null],
    ["one rank", [1000], null],
  ])("%s", (_, computes, straggler) => {
    expect(ranks(job(lockstep(computes))).straggler).toBe(straggler);
  });

  test.each([
    [[1000, 1000, 1000], "Cannot tell whether there is a straggler"],
    [[1000, 1000, 3000], "Rank 2 is the straggler among the traced ranks"],
  ])("with a rank missing, %j is not conclusive", (computes, headline) => {
    const files = job(lockstep(computes), { info: { world_size: 4 } });
    expect(run(files).stdout.split("\n")[0]).toBe(headline);
    expect(ranks(files)).toMatchObject({ conclusive: false, missing: 1 });
    expect(ranks(job(lockstep(computes)))).toMatchObject({ conclusive: true, missing: 0 });
  });

  test("one rank of two shows its communication, and no waiting", () => {
    const { stdout } = run(job(lockstep([1000]), { info: { world_size: 2 } }));
    expect(stdout).toMatch(/^Cannot tell/);
    expect(stdout).toMatch(/rank +communication .*\n +0 +300 µs {2}█+\n/);
  });

  test("there is none when the ranks take turns", () => {
    const turns = [
      [900, 100],
      [100, 700],
    ].map(([first, second]) => [nccl(0, first), nccl(1000, second)]);
    expect(ranks(job(turns))).toMatchObject({ straggler: null, reason: expect.stringContaining("half as long") });
  });
});

describe("matching", () => {
  test("transfer is the shortest duration, and waiting the rest", () => {
    const result = ranks(job(lockstep([1000, 3000, 2500])));
    expect(micros(result.ranks, "transfer")).toEqual([300, 300, 300]);
    expect(micros(result.ranks, "waiting")).toEqual([6000, 0, 1500]);
    expect(result.warnings).toEqual([]);
  });

  test("each process group is matched by itself", () => {
    const traces = [0, 1, 2, 3].map((rank) => [
      nccl(0, [10, 30, 200, 250][rank], group(rank < 2 ? "1" : "2", rank < 2 ? [0, 1] : [2, 3])),
      nccl(1000, [500, 60, 100, 70][rank], group(rank % 2 ? "4" : "3", rank % 2 ? [1, 3] : [0, 2])),
    ]);
    expect(micros(ranks(job(traces)).ranks, "waiting")).toEqual([400, 20, 0, 60]);
  });

  test("sequence numbers line up traces that began at different calls", () => {
    const call = (Seq: number, dur: number) => nccl(Seq * 1000, dur, { ...group("0", [0, 1]), Seq });
    const result = ranks(
      job([
        [call(1, 7), call(2, 500)],
        [call(2, 100), call(3, 9)],
      ]),
    );
    expect([micros(result.ranks, "waiting"), micros(result.ranks, "unmatched")]).toEqual([
      [400, 0],
      [7, 9],
    ]);
  });

  test("a send goes with its recv", () => {
    const send = (dur: number, to: number) => nccl(1000, dur, { "Collective name": "send", "Dst Rank": to });
    const recv = (dur: number, from: number) => nccl(0, dur, { "Collective name": "recv", "Src Rank": from });
    const result = ranks(job([[send(10, 1)], [recv(300, 0), send(20, 2)], [recv(800, 1)]]));
    expect(micros(result.ranks, "waiting")).toEqual([0, 290, 780]);
    expect(micros(ranks(job([[gloo("send", 0, 10)], [gloo("recv", 0, 90)]])).ranks, "waiting")).toEqual([0, 80]);
    expect(ranks(job([[gloo("send", 0, 10)], [gloo("recv", 0, 90)], [step(1, 0, 9)]])).warnings.join()).toContain(
      "no peer",
    );
  });

  test("a lost collective spoils only its own step, and is reported", () => {
    const [first, second] = lockstep([1000, 3000]);
    const result = ranks(job([first, second.filter((_, at) => at !== 2)]));
    expect([micros(result.ranks, "waiting"), micros(result.ranks, "unmatched")]).toEqual([
      [4000, 0],
      [2100, 0],
    ]);
    expect(result.warnings[0]).toContain("do not line up across the ranks: all_reduce (3 on rank 0; 2 on rank 1");
    expect(result.straggler).toBe(null);
  });

  test("missing ranks and unnamed groups are reported", () => {
    const { stderr } = run(job(lockstep([1000, 3000]), { info: { world_size: 4, pg_config: [{ pg_size: 2 }] } }));
    expect(stderr).toContain("ranks 2 and 3 are missing, of 4");
    expect(stderr).toContain("several process groups");
  });

  test.each([
    [
      "gloo",
      (wait: number) => [range("pacegate barrier", 0, 900), gloo("all_reduce", 5, wait), gloo("all_reduce", 1000, 50)],
    ],
    [
      "NCCL, whose kernels run after the range",
      (wait: number) => [
        range("pacegate barrier", 0, 10),
        launch(5, 1),
        launch(20, 2),
        nccl(100, wait, { correlation: 1 }),
        nccl(1000, 50, { correlation: 2 }),
      ],
    ],
  ])("the probe's barrier is counted apart: %s", (_, trace) => {
    const { collectives } = ranks(job([trace(810), trace(10)]));
    expect(collectives.map(({ kind }) => kind)).toEqual(["barrier", "all_reduce"]);
    expect(micros(collectives, "waiting")).toEqual([400, 0]);
  });

  test("a kernel takes its kind and its step from its launch", () => {
    const trace = [
      step(1, 0, 100),
      step(2, 100, 100),
      range("nccl:all_to_all", 10, 9),
      launch(12, 5),
      kernel("rccl_main_kernel", 150, 30, { correlation: 5 }),
    ];
    const { collectives, steps } = ranks(job([trace, trace]));
    expect([collectives[0].kind, micros(steps, "transfer")]).toEqual(["all_to_all", [30, 0]]);
  });
});

describe("compute, exposed communication and idle time", () => {
  const parts = (trace) => ["compute", "exposed", "idle"].flatMap((key) => micros(ranks(job([trace])).ranks, key));

  test("on a GPU, streams overlap and operators do not count", () => {
    const work = [kernel("a", 100, 300), kernel("b", 200, 300), nccl(400, 300), event("cpu_op", "aten::mm", 0, 1000)];
    expect(parts([step(1, 0, 1000), ...work, event("gpu_user_annotation", "nccl:all_reduce", 0, 1000)])).toEqual([
      400, 200, 400,
    ]);
  });

  test("on a CPU, an autograd function that blocks in a collective is not compute", () => {
    const events = [
      event("cpu_op", "aten::mm", 0, 100),
      event("cpu_op", "AllToAll", 100, 900),
      event("user_annotation", "gloo:all_to_all", 100, 900),
    ];
    const rows = ranks(job([events])).ranks;
    expect([micros(rows, "compute"), micros(rows, "exposed")]).toEqual([[100], [900]]);
  });

  test("on a CPU, operators nest", () => {
    const work = [
      event("cpu_op", "aten::linear", 0, 300),
      event("cpu_op", "aten::mm", 50, 200),
      event("cpu_op", "c10d::allreduce_", 300, 50),
    ];
    expect(parts([step(1, 0, 1000), ...work, gloo("all_reduce", 320, 500)])).toEqual([300, 500, 200]);
  });

  test("a union covers what counting each unit covers", () => {
    const spans = fc.array(fc.tuple(fc.nat(50_000), fc.nat(20)), { maxLength: 5000, size: "max" });
    const property = fc.property(spans, (pairs) => {
      const union = new Intervals();
      for (const [start, length] of pairs) union.add(start, start + length);
      const units = new Set(pairs.flatMap(([start, length]) => Array.from({ length }, (_, at) => start + at)));
      expect(union.covered()).toBe(units.size);
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });
});

describe("reading", () => {
  const files = job(lockstep([1000, 3000]));
  const text = files["job/rank1.json"];

  test("the events do not depend on where the chunks end", () => {
    const traceEvents = [{ name: 'a"]}\\', args: { list: [[1], {}] } }, { name: "µ[{" }, {}];
    const bytes = Buffer.from(
      JSON.stringify({ before: [{ traceEvents: [1] }], traceEvents, after: [{ a: "]" }] }, null, 1),
    );
    for (let size = 1; size <= bytes.length; size++) {
      const seen = [];
      const scanner = new TraceScanner("trace", (one) => seen.push(one));
      for (let at = 0; at < bytes.length; at += size) scanner.push(bytes.subarray(at, at + size));
      expect([scanner.end().after, seen]).toEqual([[{ a: "]" }], traceEvents]);
    }
  });

  test("gzip is told by content, and other files in the folder are passed over", () => {
    expect(ranks({ ...files, "job/rank1.json": gzipSync(text), "job/notes.txt": "hello" })).toEqual(ranks(files));
  });

  test.each([
    ["cut", text.slice(0, -300), "the trace is cut short"],
    ["cut gzip", gzipSync(text).subarray(0, -20), "damaged or cut short"],
    ["broken", text.replace('"ada"', "ada"), "not valid JSON"],
    ["deep", text.replace('"ada"', "[".repeat(300)), "200 deep"],
    ["empty", '{"schemaVersion": 1, "traceEvents": []}', "holds no kernels"],
    ["repeated", files["job/rank0.json"], "this is rank 0, and so is"],
    ["foreign", text.replace('"world_size":2', '"world_size":8'), "traces of one job"],
  ])("a %s trace is refused", (_, content, message) => {
    const { status, stderr } = run({ ...files, "job/rank1.json": content });
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).not.toContain("ada");
  });

  test("what is no trace is refused", () => {
    const folder = scratch({ "job/a.json": '{"a": [1]}' });
    expect(pacegate(["ranks", "job"], folder).stderr).toContain("no PyTorch profiler trace in job");
    expect(pacegate(["ranks", "job/a.json"], folder).stderr).toContain("not a PyTorch profiler trace");
  });
});

describe("the report", () => {
  test("draws the ranks, and names no user or host", () => {
    const { stdout } = run(job(lockstep([1000, 3000])));
    expect(stdout).toMatch(/^Rank 1 is the straggler\n/);
    expect(stdout).toMatch(/ 0 +300 µs +6 ms {2}█+░+\n +→ 1 +300 µs +0 s {2}█+\n/);
    expect(stdout + run(job(lockstep([1000, 3000])), "--json").stdout).not.toMatch(/ada|node-7/);
  });

  test("ranks the kernels by their change in one step, however many steps were traced", () => {
    const trace = (steps: number, times: Record<string, number>) =>
      Array.from({ length: steps }, (_, at) => [
        step(at, at * 1000, 999),
        ...Object.entries(times).map(([name, dur]) => kernel(name, at * 1000, dur)),
      ]).flat();
    const before = trace(2, { same: 500, gemm: 100, old: 30 });
    const files = {
      ...job([before, before], { folder: "main" }),
      ...job([trace(4, { same: 500, gemm: 100 }), trace(4, { same: 500, gemm: 300 })]),
    };
    const { kernels, baselineStep } = ranks(files, "--baseline", "main");
    expect(baselineStep).toBeCloseTo(999e-6, 9);
    expect(kernels).toMatchObject([
      { name: "gemm", rank: 1 },
      { name: "old", current: 0 },
    ]);
    expect(micros(kernels, "difference")).toEqual([100, -30]);
  });
});

describe("as a format", () => {
  const runOf = (traces) => read([join(scratch(job(traces)), "job")]);
  const verdicts = async (before: number[], after: number[]) => {
    const { rows } = compare({ baseline: [await runOf(lockstep(before))], current: [await runOf(lockstep(after))] });
    return Object.fromEntries(rows.map(({ metric, verdict }) => [metric, verdict]));
  };

  test("a slow rank fails step time and waiting, and not transfer", async () => {
    expect(await verdicts([1000, 1000], [1000, 3000])).toEqual({
      step_time: "regressed",
      waiting: "regressed",
      transfer: "unchanged",
    });
  });

  test.each([
    [
      [10_000, 10_010],
      [10_000, 10_200],
    ],
    [
      [10_000, 10_200],
      [10_000, 10_000],
    ],
  ])("waiting near zero may change by any factor", async (before, after) => {
    expect((await verdicts(before, after)).waiting).toBe("unchanged");
  });

  test("with a rank missing there is no split, and a warning says why", () => {
    const folder = scratch(job(lockstep([1000, 3000]), { info: { world_size: 3 } }));
    const { json, stderr } = pacegate(["read", "job", "--json"], folder);
    expect(json.measurements).toMatchObject([{ metric: "step_time" }, { metric: "communication" }]);
    expect(stderr).toContain("rank 2 is missing");
  });

  test("one trace gives step time and communication, without the stub of a last step", async () => {
    const { measurements } = await runOf([[...lockstep([900], 2)[0], step(3, 2000, 5)]]);
    expect(measurements).toMatchObject([
      { metric: "step_time", samples: [0.001, 0.001] },
      { metric: "communication", value: 0.0001 },
    ]);
  });
});
