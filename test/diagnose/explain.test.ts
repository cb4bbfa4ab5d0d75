import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openProject, render } from "../../src/index.js";
import { frameNamer } from "../../src/reports/explain/frame-names.js";
import { pacegate } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { type Call, job, lockstep, modelTrace, python } from "../support/traces.js";

type Side = string | string[];

const filesOf = (folder: string, side: Side) => [side].flat().map((content, at) => [`${folder}/${at + 1}`, content]);
const sides = (before: Side, after: Side) =>
  scratch(Object.fromEntries([...filesOf("before", before), ...filesOf("after", after)]));
const explain = (before: Side, after: Side, ...flags: string[]) =>
  pacegate(["explain", "before", "after", ...flags], sides(before, after));
const explained = (before: Side, after: Side) => explain(before, after, "--json").json;
const names = (before: Side, after: Side) => explained(before, after).causes.map(({ name }) => name);

const folded = (stacks: Record<string, number>, pace = 1) =>
  Object.entries(stacks)
    .map(([stack, count]) => `${stack} ${Math.round(count * pace)}\n`)
    .join("");

describe("sampled profiles", () => {
  const usual = { "main;parse": 1000, "main;check": 800, "main;print": 600, "main;store": 500 };

  test("the function that grew is the one cause, with its callers", () => {
    const { causes, unexplained } = explained(folded(usual), folded({ ...usual, "main;check": 2000 }));
    expect(causes).toMatchObject([{ name: "check", path: ["main", "check"], before: 800, after: 2000, share: 1 }]);
    expect(unexplained).toBe(0);
  });

  test.each([
    ["the same profile", folded(usual)],
    ["a machine that is slower throughout", folded(usual, 1.7)],
    ["a gain", folded({ ...usual, "main;check": 100 })],
  ])("%s has no cause", (_, after) => expect(names(folded(usual), after)).toEqual([]));

  test("a doubling within the sampling error has no cause", () => {
    const few = { "main;parse": 20, "main;check": 4, "main;print": 15 };
    expect(names(folded(few), folded({ ...few, "main;check": 9 }))).toEqual([]);
  });

  test("a growth that the repeats span has no cause, and one beyond them has", () => {
    const repeats = (...counts: number[]) => counts.map((count) => folded({ ...usual, "main;check": count }));
    expect(names(repeats(800, 1900, 900), repeats(1800, 2000, 1700))).toEqual([]);
    expect(names(repeats(800, 850, 900), repeats(1800, 2000, 1700))).toEqual(["check"]);
  });

  test("a slower machine does not hide a cause, and its part is unexplained", () => {
    const { causes, unexplained } = explained(folded(usual), folded({ ...usual, "main;check": 2000 }, 1.5));
    expect(causes).toMatchObject([{ name: "check" }]);
    expect(unexplained).toBeCloseTo(1450 / 3250);
  });

  test("a function with several callers is one cause", () => {
    const hashing = (count: number) => folded({ ...usual, "main;parse;hash": count, "main;store;hash": count });
    expect(explained(hashing(200), hashing(900)).causes).toMatchObject([{ name: "hash", before: 400, after: 1800 }]);
  });

  test("the user's function is named above the library's, although its line moved", () => {
    const base = { "main (app.py:1);load (app.py:20)": 900, "main (app.py:1);save (app.py:30)": 700 };
    const before = folded({ ...base, "main (app.py:1);admit (app.py:7)": 100 });
    const admit = "main (app.py:1);admit (app.py:9)";
    const after = folded({ ...base, [admit]: 100, [`${admit};deepcopy (/usr/lib/python3.12/copy.py:128)`]: 900 });
    expect(explain(before, after).stdout).toContain(
      "1. `admit` (app.py:9): new `deepcopy` (900 samples), 100% of the slowdown",
    );
  });

  test("a library's function that is slower under every caller is one cause", () => {
    const copying = (count: number) =>
      folded({ ...usual, "main;parse;memcpy": count, "main;check;memcpy": count, "main;store;memcpy": count });
    expect(explained(copying(100), copying(900)).causes).toMatchObject([
      { share: 1, changes: ["memcpy 300 samples → 2,700 samples", "counting its calls from 2 other functions"] },
    ]);
  });

  test("in a run of fixed length, the function that crowds out the others is the cause", () => {
    const before = { "main;valid;regexp.Match": 33, "main;order": 15, "main;join": 7 };
    const after = { "main;valid;regexp.Match": 4, "main;valid;regexp.Compile": 49, "main;order": 1, "main;join": 1 };
    expect(names(Array(3).fill(folded(before)), Array(3).fill(folded(after)))).toEqual(["valid"]);
  });

  test("the garbage collector follows from the cause, unless nothing else grew", () => {
    const collecting = (gc: number, check: number) =>
      folded({ ...usual, "main;check": check, "runtime.gcBgMarkWorker": gc });
    const { causes, remarks } = explained(collecting(100, 800), collecting(1100, 1800));
    expect([causes.length, remarks[0]]).toEqual([1, expect.stringMatching(/garbage collector.*50%/)]);
    expect(names(collecting(100, 800), collecting(1100, 800))).toEqual(["runtime.gcBgMarkWorker"]);
  });

  test("a repeat that is unlike the others is named", () => {
    expect(
      explain(
        folded(usual),
        [1, 1, 6].map((pace) => folded(usual, pace)),
      ).stderr,
    ).toMatch(/disagree.*after\/3/);
  });

  test("addresses, compilers' suffixes and template arguments may move", () => {
    const before = { "main;sort<int, 4>": 900, "main;app::run::h0123456789abcdef": 800, "main;fill.isra.0": 700 };
    const after = { "main;sort<int, 8>": 900, "main;app::run::hfedcba9876543210": 800, "main;fill.part.3": 700 };
    expect(explained(folded(before), folded(after))).toMatchObject({ causes: [], before: 2400, after: 2400 });
  });
});

describe("PyTorch traces", () => {
  const op = (name: string, us: number, type = "float", length = 384): Call => ({
    name: `aten::${name}`,
    us,
    inputs: [type, [2, length]],
  });
  const model = ({ activate = [op("silu", 100)], length = 384, first = [] as Call[] } = {}) => [
    python(
      "model.py(70): forward",
      ...first,
      python("model.py(20): attend", op("bmm", length * 2, "float", length)),
      python("model.py(43): activate", ...activate),
      python("model.py(50): project", op("mm", length, "float", length)),
    ),
  ];
  const UPCAST = model({ activate: [op("to", 150), op("silu", 400, "double"), op("to", 150, "double")] });

  test("a cast is named with its calls and types, for one step of however many", () => {
    const { causes, perStep } = explained(modelTrace(model(), { steps: 3 }), modelTrace(UPCAST, { steps: 7 }));
    expect(perStep).toBe(true);
    expect(causes).toMatchObject([{ name: "activate", file: "model.py", line: 43, after: expect.closeTo(701e-6, 9) }]);
    expect(causes[0].changes).toEqual(
      expect.arrayContaining(["aten::silu float → double", "new aten::to (2 calls a step)"]),
    );
  });

  test("a longer sequence that flows through every function is one cause, where it began", () => {
    const padded = model({ length: 512, first: [python("model.py(9): prepare", op("pad", 2))] });
    expect(explained(modelTrace(model()), modelTrace(padded)).causes).toMatchObject([
      {
        path: expect.arrayContaining(["forward"]),
        changes: expect.arrayContaining([expect.stringMatching(/384.*512/)]),
      },
    ]);
  });

  test.each(["cuda", "hip"])("a kernel goes to its operator, and a synchronisation is named, with %s", (runtime) => {
    const gemm = { name: "aten::mm", gpu: ["gemm_kernel<float, 128>", 500] } as Call;
    const item = { name: "aten::item", calls: [{ name: `${runtime}StreamSynchronize`, us: 700 }] };
    const trace = (...more: Call[]) =>
      modelTrace([python("train.py(3): step", gemm), python("train.py(9): log", ...more)], { runtime });
    const copy = { name: "aten::copy_", gpu: ["Memcpy DtoH (Device -> Pageable)", 20] } as Call;
    const { causes, remarks } = explained(trace(), trace(copy, item));
    expect(causes).toMatchObject([{ name: "log" }]);
    expect(causes[0].changes.join()).toMatch(
      new RegExp(`${runtime}StreamSynchronize.*Memcpy DtoH.*waiting for the host`),
    );
    expect(remarks[0]).toMatch(/on the device 500 µs → 520 µs; waiting for the host 3 µs → 705 µs/);
  });

  test("other hardware is said, and its other kernels are no cause", () => {
    const trace = (gpu: string, kernel: string) =>
      modelTrace([python("train.py(3): step", { name: "aten::mm", gpu: [kernel, 500] })], { gpu });
    const { stderr, json } = explain(trace("A100", "ampere_sgemm"), trace("V100", "volta_sgemm"), "--json");
    expect([stderr, json.causes]).toEqual([expect.stringContaining("hardware differs: A100 before, V100 after"), []]);
  });

  test("a larger batch is blamed on the function that makes it", () => {
    const trace = (length: number) =>
      modelTrace([
        python(
          "train.py(9): step",
          python("data.py(3): load", op("normal_", 5, "float", length / 4)),
          ...model({ length }),
        ),
      ]);
    expect(explained(trace(384), trace(1152)).causes).toMatchObject([
      { name: "load", changes: ["aten::normal_ [2, 96] → [2, 288]"] },
    ]);
  });

  test("a kernel's other tile is shown if it is slower, and is no cause if it is not", () => {
    const trace = (tile: number, us: number) =>
      modelTrace([python("mlp.py(3): mlp", { name: "aten::mm", gpu: [`gemm<half, Tile<128, ${tile}>, 4>`, us] })]);
    expect(explained(trace(128, 500), trace(32, 1200)).causes).toMatchObject([
      { name: "mlp", changes: [expect.stringContaining("changed from Tile<128, 128> to Tile<128, 32>")] },
    ]);
    expect(names(trace(128, 500), trace(32, 500))).toEqual([]);
  });

  test("one trace a side convicts a time that makes the slowdown, and not one among noise", () => {
    const slower = (us: number, pace: number) => modelTrace(model({ activate: [op("silu", us)] }), { pace });
    expect(names(modelTrace(model()), slower(1000, 1))).toEqual(["activate"]);
    expect(explained(modelTrace(model()), slower(300, 1.4))).toMatchObject({
      causes: [],
      remarks: expect.arrayContaining([expect.stringContaining("Give folders of repeats")]),
    });
  });

  test("sides that were profiled in different ways are refused", () => {
    const { status, stderr } = explain(modelTrace(model()), modelTrace([op("mm", 100)]));
    expect([status, stderr]).toEqual([2, expect.stringContaining("without Python stacks")]);
  });

  test("a cut trace is an error that names its file", () => {
    const { status, stderr } = explain(modelTrace(model()), modelTrace(model()).slice(0, -50));
    expect([status, stderr]).toEqual([2, expect.stringMatching(/after\/1: the trace is cut short/)]);
  });

  describe("under compare and ranks", () => {
    const repeats = (calls: Call[], paces = [1, 1.02, 0.98]) => paces.map((pace) => modelTrace(calls, { pace }));

    test("a folder of repeats is not a job's ranks", () => {
      const folder = sides(repeats(model()), repeats(model(), [1, 3, 0.98]));
      const { status, stderr, json } = pacegate(["compare", "before", "after", "--json"], folder);
      expect([status, stderr, json.rows[0].change]).toEqual([0, "", 0]);
      const ranks = pacegate(["ranks", "after", "--baseline", "before", "--json"], folder).json;
      expect([ranks.ranks.length, ranks.causes]).toEqual([1, []]);
    });

    test("traces of an earlier run cannot outvote a slowdown", () => {
      const tenfold = sides(repeats(model()), repeats(model(), [1, 1, 10]));
      expect(pacegate(["compare", "before", "after"], tenfold).status).toBe(2);
      const double = sides(repeats(model()), repeats(model(), [1, 1, 2]));
      for (const name of ["1", "2"]) utimesSync(join(double, "after", name), 1e9, 1e9);
      expect(pacegate(["compare", "before", "after"], double).stderr).toContain("in the older after/1");
    });

    test("both name the cause", () => {
      const folder = sides(repeats(model()), repeats(UPCAST));
      const compared = pacegate(["compare", "before", "after"], folder);
      expect([compared.status, compared.stdout]).toEqual([1, expect.stringContaining("`activate` (model.py:43)")]);
      expect(pacegate(["ranks", "after", "--baseline", "before"], folder).stdout).toContain("1. `activate`");
    });

    test("of a job, the rank that keeps the others waiting is explained", () => {
      const folder = scratch({
        ...job(lockstep([1000, 1000, 1000]), { folder: "before" }),
        ...job(lockstep([1000, 3000, 1000]), { folder: "after/monday" }),
        ...job(lockstep([1000, 3100, 1000]), { folder: "after/tuesday" }),
      });
      expect(pacegate(["explain", "before", "after", "--json"], folder).json).toMatchObject({
        causes: [{ name: "aten::mm", after: expect.closeTo(0.00305, 9) }],
        remarks: [expect.stringContaining("rank 1"), expect.stringContaining("with_stack=True")],
      });
      expect(pacegate(["ranks", "after", "--json"], folder).json.straggler).toBe(1);
    });
  });
});

describe("the reports", () => {
  const HOSTILE = "::error::<img src=x> @octocat `[a](b)`\u001b[2J";
  const [before, after] = [300, 3000].map((count) =>
    folded({ "main;a": 900, "main;b": 800, [`main;${HOSTILE}`]: count }),
  );

  test("keep a frame's name as text", () => {
    const folder = sides(before, after);
    const outs = ["md", "svg", "html"].flatMap((kind) => ["--out", `why.${kind}`]);
    const { status, stdout } = pacegate(["explain", "before", "after", ...outs], folder);
    expect([status, stdout.includes("\u001b"), /^\s*::/m.test(stdout)]).toEqual([0, false, false]);
    const saved = (kind: string) => readFileSync(join(folder, `why.${kind}`), "utf8");
    expect(saved("md")).toMatch(/1\. `` ?::error::<img src=x> @octocat `\[a\]\(b\)`.* ?``: 100%/);
    expect(saved("svg") + saved("html")).not.toContain("<img");
  });

  test("are the library's too", async () => {
    const project = await openProject({ cwd: sides(before, after), config: false });
    expect(await render(await project.explain("before", "after"), "json")).toBe(
      explain(before, after, "--json").stdout,
    );
  });

  test("shorten long kernel names so that no two look alike", () => {
    const kernel = (functor: string, width: number) =>
      `void at::native::vectorized_elementwise_kernel<4, at::detail::Array<char*, 3>, at::detail::Array<char*, 3>, ${functor}<float>, ${width}, at::detail::Array<char*, 3>>(int, at::detail::Array<char*, 3>)`;
    const whole = [kernel("AddFunctor", 2), kernel("MulFunctor", 2), kernel("MulFunctor", 8)];
    const short = whole.map(frameNamer(whole));
    expect(new Set(short).size).toBe(3);
    expect(short[0]).toMatch(/^vectorized_elementwise_kernel.{0,60}AddFunctor.{0,5}$/);
  });
});
