import { gzipSync } from "node:zlib";
import { Profile as Pprof, StringTable } from "pprof-format";
import { describe, expect, test } from "vitest";
import { readProfiles } from "../../src/formats/profiles/read.js";
import type { CallNode } from "../../src/model/profile.js";
import { scratch } from "../support/scratch.js";

const nodesOf = (nodes: CallNode[], above = ""): [string, CallNode][] =>
  nodes.flatMap((node) => {
    const path = above + node.frame.name;
    return [[path, node], ...nodesOf(node.children, `${path};`)];
  });

async function read(content: string | Uint8Array | object) {
  const isFile = typeof content === "string" || content instanceof Uint8Array;
  const [profile] = await readProfiles(["p"], { cwd: scratch({ p: isFile ? content : JSON.stringify(content) }) });
  if (!profile) throw new Error("no profile");
  const nodes = nodesOf(profile.roots);
  const costs = nodes.filter(([, { self }]) => self > 0).map(([path, { self }]) => [path, +self.toPrecision(12)]);
  const total = nodes.reduce((sum, [, { self }]) => sum + self, 0);
  return { ...profile, nodes: new Map(nodes), costs: Object.fromEntries(costs), total };
}

const DAMAGED = /^p(:\d+)?: the profile is damaged or cut short/;

function pprof({ heap = false, location = 1 } = {}): Uint8Array {
  const stringTable = new StringTable();
  const type = (name: string, unit: string) => ({ type: stringTable.dedup(name), unit: stringTable.dedup(unit) });
  const [first, last] = heap
    ? [type("alloc_space", "bytes"), type("inuse_space", "bytes")]
    : [type("samples", "count"), type("cpu", "nanoseconds")];
  const filename = stringTable.dedup("main.go");
  const line = (functionId: number) => ({ functionId, line: 10 * functionId });
  return new Pprof({
    stringTable,
    sampleType: [first, last],
    defaultSampleType: heap ? first.type : 0,
    periodType: last,
    period: 1e7,
    function: ["main", "parse", "peek"].map((name, at) => ({ id: at + 1, name: stringTable.dedup(name), filename })),
    location: [
      { id: 1, line: [line(1)] },
      { id: 2, line: [line(3), line(2)] },
    ],
    sample: [{ locationId: [2, location], value: [3, 3e7] }],
  }).encode();
}

describe("a side", () => {
  test("is a folder of repeats, in which other files are passed over", async () => {
    const cwd = scratch({
      "side/1.txt": "a;b 1\n",
      "side/2.gz": gzipSync("a;b 2\n"),
      "side/bench.test": Buffer.from("\x7fELF\x02\x01\x01\0\0\0"),
      "side/log.txt": "\nstarted; pid 12\nrequests 400\n",
      "side/result.json": '{"nodes": [1]}',
    });
    expect((await readProfiles(["side"], { cwd })).map(({ roots }) => roots[0]?.children[0]?.self)).toEqual([1, 2]);
  });

  test("is refused if one of its repeats is empty", async () => {
    const cwd = scratch({ "side/1.folded": "a;b 1\n", "side/2.folded": "" });
    await expect(readProfiles(["side"], { cwd })).rejects.toThrow(/2\.folded: the profile is empty.*too short/);
  });

  test("needs a profile with samples, in one unit", async () => {
    await expect(read("PASS\n")).rejects.toThrow("p: no profile was found");
    await expect(read("a;b 0\n")).rejects.toThrow("p: the profile holds no samples");
    const cwd = scratch({ "side/cpu": pprof(), "side/heap": pprof({ heap: true }) });
    await expect(readProfiles(["side"], { cwd })).rejects.toThrow("measure different things");
  });

  test("keeps the cost of a very deep stack, and cuts a long name", async () => {
    const { costs } = await read(`a;b 1\n${"f;".repeat(100_000)}${"n".repeat(5000)} 7\n`);
    expect(costs).toEqual({ "a;b": 1, [`${"f;".repeat(255)}${"n".repeat(4095)}…`]: 7 });
  });

  test("is refused with too many call paths", async () => {
    const stacks = Array.from({ length: 2600 }, (_, at) => `r${at}${";f".repeat(199)} 1\n`);
    await expect(read(stacks.join(""))).rejects.toThrow("more than 500,000 call paths");
  });
});

describe("folded stacks", () => {
  test("have py-spy's files and lines, without its threads", async () => {
    const { costs, nodes, unit, period } = await read(
      "thread (71);run (C:\\app\\a.py:3);f(int) const 2\r\n 1\r\nthread (72);run (C:\\app\\a.py:3);f(int) const 3\r\n",
    );
    expect([costs, unit, period]).toEqual([{ "run;f(int) const": 5 }, "samples", 1]);
    expect(nodes.get("run")?.frame).toEqual({ name: "run", file: "C:\\app\\a.py", line: 3 });
  });

  test("are refused when cut", () => expect(read("a;b 1\na;c")).rejects.toThrow("p:2: the profile is damaged"));
});

describe("pprof", () => {
  test("has time, with inlined frames under their callers", async () => {
    const { costs, nodes, unit, period } = await read(gzipSync(pprof()));
    expect([costs, unit, period]).toEqual([{ "main;parse;peek": 0.03 }, "s", 0.01]);
    expect(nodes.get("main;parse")?.frame).toEqual({ name: "parse", file: "main.go", line: 20 });
  });

  test("is read by its default sample type", async () => {
    expect(await read(pprof({ heap: true }))).toMatchObject({ unit: "B", total: 3 });
  });

  test("is refused when damaged or cut", async () => {
    await expect(read(pprof({ location: 9 }))).rejects.toThrow("location 9 is missing");
    await expect(read(gzipSync(pprof()).subarray(0, 60))).rejects.toThrow("p: the gzip data is damaged");
    for (const end of [20, 50, 100, -2]) await expect(read(pprof().subarray(0, end))).rejects.toThrow(DAMAGED);
  });
});

describe("a V8 profile", () => {
  const node = (id: number, functionName: string, children: number[] = []) => ({
    id,
    callFrame: { functionName, url: "file:///my%20app/a.js", lineNumber: id },
    children,
  });
  const nodes = [node(1, "(root)", [2, 3]), node(2, "(idle)"), node(3, "", [4]), node(4, "sort")];
  const profile = { nodes, startTime: 1000, endTime: 5000, samples: [2, 4, 4, 3] };

  test("has time without idling, and lines that count from 1", async () => {
    const { costs, nodes, period } = await read(profile);
    expect([costs, period]).toEqual([{ "(anonymous)": 0.001, "(anonymous);sort": 0.002 }, 0.001]);
    expect(nodes.get("(anonymous);sort")?.frame).toEqual({ name: "sort", file: "/my app/a.js", line: 5 });
  });

  test.each([
    ["cut", JSON.stringify(profile).slice(0, -9)],
    ["a cycle", { ...profile, nodes: [...nodes.slice(0, 3), node(4, "sort", [3])] }],
    ["sampled in an unknown node", { ...profile, samples: [9] }],
  ])("is refused when %s", (_, content) => expect(read(content)).rejects.toThrow(DAMAGED));
});

describe("speedscope", () => {
  const file = (...profiles: object[]) => ({ shared: { frames: [{ name: "a" }, { name: "b" }] }, profiles });
  const sampled = { type: "sampled", unit: "seconds", samples: [[0, 1], [], [0]], weights: [2, 2, 2] };
  const evented = (text: string) => ({
    type: "evented",
    unit: "milliseconds",
    events: text.split(" ").map(([type, frame, at]) => ({ type, frame: Number(frame), at: Number(at) })),
  });

  test("adds up threads", async () => {
    const { costs, period } = await read(file(sampled, { ...sampled, unit: "milliseconds" }, { unit: "bytes" }));
    expect([costs, period]).toEqual([{ a: 2.002, "a;b": 2.002 }, 0.002]);
  });

  test("gives each event the time that its children leave", async () => {
    const { costs, period } = await read(file(evented("O00 O11 C14 C05 O08 C09")));
    expect([costs, period]).toEqual([{ a: 0.003, "a;b": 0.003 }, undefined]);
  });

  test.each([
    evented("O00 O11 C12"),
    evented("O00 O11 C02 C13"),
    evented("O05 C01"),
    evented("O70 C71"),
    { ...sampled, weights: [1] },
    { ...sampled, weights: [1, 1, -1] },
  ])("is refused when damaged: %#", (thread) => expect(read(file(thread))).rejects.toThrow(DAMAGED));
});

describe("perf script", () => {
  const text = `# captured on: today
my app 7/8 [001] 5.000001:     250000 cpu-clock:ppp:
\t    11b5 ns::f(int (*)(), char)+0x2e (/bin/app)
  f.cc:3
\t    2724a [unknown] (/lib/libc.so.6)
  :0

swapper 0 [000] 5.000002:     250000 cpu-clock:ppp:
\tffffffff8103ce3b default_idle+0x1 ([kernel.kallsyms])

`;

  test("has time, without offsets and the idle task", async () => {
    const { costs, nodes, unit, period } = await read(text);
    const path = "[libc.so.6];ns::f(int (*)(), char)";
    expect([costs, unit, period]).toEqual([{ [path]: 0.00025 }, "s", 0.00025]);
    expect(nodes.get(path)?.frame).toMatchObject({ file: "f.cc", line: 3 });
  });

  test("keeps one event, whichever fires first", async () => {
    const events = ["branch-misses:u", "cpu_core/cycles/u", "instructions:u", "cpu_atom/cycles/u"];
    const lines = events.map((event) => `     app 7 5.1:   100 ${event}:   11b5 f+0x2e (/bin/app)\n`);
    expect(await read(lines.join(""))).toMatchObject({ unit: "cycles", costs: { f: 200 }, period: 100 });
  });

  test("is refused when cut", () => expect(read(text.slice(0, -9))).rejects.toThrow(DAMAGED));
});

describe("callgrind", () => {
  const text = `# callgrind format
creator: callgrind-3.19.0
positions: instr line
events: Ir Dr
fl=(1) ./main.c
fn=(1) main
0x10 5 10 1
cfi=(2) sort.c
cfn=(2) sort
calls=2 0x40 20
+2 +1 100

fl=(2)
fn=(2)
0x40 +14 60
jump=1 +4 *
* *
cfn=(3) sort'2
calls=5 * *
* * 40
fn=(3)
* * 40
totals: 110
`;
  const calling = (name: string, callees: string[]) =>
    `fn=${name}\n1 1000\n${callees.map((callee) => `cfn=${callee}\ncalls=1 1\n1 1000\n`).join("")}`;

  test("has compressed names and positions, calls and recursion", async () => {
    const { costs, nodes, unit, period } = await read(text);
    expect([costs, unit, period]).toEqual([{ main: 10, "main;sort": 100 }, "instructions", undefined]);
    expect(nodes.get("main;sort")).toMatchObject({ calls: 7, frame: { file: "sort.c", line: 20 } });
  });

  test("divides a function among its callers, and counts a cycle once", async () => {
    const graph = calling("main", ["a", "c"]) + calling("a", ["c", "c", "c"]) + calling("c", ["d"]);
    const { costs, total } = await read(`events: Ir\n${graph}${calling("d", ["c", "main"])}`);
    expect(costs).toMatchObject({ "main;a;c": 750, "main;c": 250, "main;a;c;d": 750, "main;c;d": 250 });
    expect(total).toBe(4000);
  });

  test("keeps the total of a graph with 2^60 paths, and of a chain of 20,000 calls", async () => {
    const layer = (at: number) => ["a", "b"].map((name) => calling(name + at, [`a${at + 1}`, `b${at + 1}`])).join("");
    const lattice = await read(`events: Ir\n${Array.from({ length: 60 }, (_, at) => layer(at)).join("")}`);
    expect(lattice.total).toBe(120_000);
    expect(lattice.nodes.size).toBeLessThan(10_000);
    const chain = Array.from({ length: 20_000 }, (_, at) => calling(`f${at}`, [`f${at + 1}`]));
    expect((await read(`events: Ir\n${chain.join("")}`)).total).toBe(20_000_000);
  });

  test.each([
    ["cut", text.replace("totals: 110\n", "")],
    ["missing a line", text.replace("0x40 +14 60\n", "")],
    ["missing a name", text.replace("(2) sort\n", "(2)\n")],
  ])("is refused when %s", (_, content) => expect(read(content)).rejects.toThrow(DAMAGED));
});
