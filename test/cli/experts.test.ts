import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { safetensors, statistics } from "../support/experts.js";
import { git, repository } from "../support/git.js";
import { times } from "../support/random.js";
import { scratch } from "../support/scratch.js";

const EVEN = [5, 5, 5, 5];
const IDLE = [0, 0, 0, 0];
const COUNTS = { "9_2": IDLE, "9_3": EVEN, "9_4": [0, 5, 5, 10], "10_2": IDLE, "10_3": EVEN, "10_4": [0, 2, 2, 16] };
const RUN = statistics("e", COUNTS);

type Files = Parameters<typeof scratch>[0];
const experts = (files: Files, ...args: string[]) => pacegate(["experts", ...args], scratch(files));
const figures = (files: Files, ...flags: string[]) => experts(files, "e", "--json", ...flags).json;
const close = (value: number) => expect.closeTo(value, 9);

describe("the figures", () => {
  test("are averaged over iterations, and then over the layers that are not idle", () => {
    // The ranks of layer 4 get 10 and 30 tokens, and then 4 and 36.
    const std = (20 + 32) / Math.SQRT2 / 2;
    expect(figures(RUN)).toMatchObject({
      by: "rank",
      overall: { mean: 20, std: close(std / 2), imbalance: close(0.325) },
      hottestRanks: [{ rank: 1, ratio: close(1.325) }],
      layers: [
        { layer: 2, idle: true, mean: 0, std: 0, imbalance: 0, hottestRank: null },
        { layer: 3, imbalance: 0, idleExperts: [] },
        { layer: 4, mean: 20, std: close(std), imbalance: close(0.65), hottestRank: 1, idleExperts: [0] },
      ],
    });
  });

  test.each([
    ["--by expert", 1.6],
    ["--per_expert", 1.6],
    ["--ranks 4", 1.6],
    ["--ranks 1", 0],
    ["--iterations 10-10", 0.8],
    ["--iter_start 10", 0.8],
    ["--iter_stop 10", 0.5],
  ])("follow %s", (flags, imbalance) => {
    expect(figures(RUN, ...flags.split(" ")).layers[2].imbalance).toBeCloseTo(imbalance, 9);
  });

  test.each([
    ["I8", 127],
    ["U8", 255],
    ["I16", 2 ** 15 - 1],
    ["U16", 2 ** 16 - 1],
    ["I32", 2 ** 31 - 1],
    ["U32", 2 ** 32 - 1],
    ["I64", 2 ** 40 + 2 ** 31],
    ["U64", 2 ** 40 + 2 ** 31],
  ])("come from %s", (dtype, most) => {
    expect(figures(statistics("e", { "0_0": [1, most] }, { dtype })).layers[0].expertLoad).toEqual([2, 2 * most]);
  });

  test("add up ranks whose files differ in order and type, and are larger than the reader's window", () => {
    const entries = times(600, (at): [string, number[]] => [`0_${at}`, times(256, (expert) => at + expert)]);
    const other = safetensors(Object.fromEntries(entries.toReversed()), "I16");
    const { layers } = figures({ ...statistics("e", Object.fromEntries(entries)), "e/rank1.safetensors": other });
    expect(layers.map((layer) => layer.expertLoad)).toEqual(entries.map(([, row]) => row.map((count) => 2 * count)));
  });

  test("of SGLang leave out idle steps and layers, and take the ranks from the flag", () => {
    const step = [IDLE, [0, 5, 5, 10]];
    for (const logical_count of [step, [[IDLE, IDLE], step]]) {
      const files = { e: JSON.stringify({ logical_count }) };
      expect(figures(files)).toMatchObject({ by: "expert", ranks: null, overall: { mean: 5, imbalance: 1 } });
      expect(figures(files, "--ranks", "2").overall).toMatchObject({ mean: 10, imbalance: 0.5 });
    }
  });

  test("are found below the path, and say when a range is only partly there", () => {
    const { json, stderr } = experts(RUN, "--expert_statistic_path", ".", "--iterations", "10-20", "--json");
    expect(json.iterations).toEqual({ first: 10, last: 10, count: 1 });
    expect(stderr).toContain("only iterations 10-10 were recorded");
  });
});

describe("the reports", () => {
  test("name the layer and the rank, and draw the load without colour", () => {
    const { stdout } = experts(RUN, "e");
    expect(stdout).toContain(
      "Imbalance by rank 0.325: rank 1 is hot in 1 of its 2 layers, at 1.65x the mean\nImbalance is worst in layer 4 (0.650), where rank 1 is hottest",
    );
    expect(stdout).toContain("Idle experts: #0 in layer 4");
    expect(stdout).toContain("4  0000········▓▓▓▓");
    expect(stdout).not.toMatch(/NaN|\x1b/);
  });

  test("lead with the rank that is hot in nine layers, not the one that is worst in one, and draw it", () => {
    const steady = times(16, (rank) => (rank === 1 ? 145 : 97));
    const spike = times(16, (rank) => (rank === 3 ? 1000 : 40));
    const layers = Object.fromEntries(times(10, (layer) => [`0_${layer}`, layer === 4 ? spike : steady]));
    const folder = scratch(statistics("e", layers, { ranks: 16 }));
    const { stdout } = pacegate(["experts", "e", "--out", "r.svg"], folder);
    expect(stdout).toMatch(/^Imbalance by rank 1.305: rank 1 is hot in 9 of its 10 layers, at 1.45x the mean\n/);
    expect(stdout).toContain("worst in layer 4 (9.000), where rank 3 is hottest");
    // Both the map of ranks and the map of experts show an imbalance of 45%.
    expect(stdout.match(/^ +0 {2}····░░░░·{56}$/gm)).toHaveLength(2);
    expect(stdout).toMatch(/^ +1 {2}1.34x ■{34}$/m);
    const svg = readFileSync(join(folder, "r.svg"), "utf8");
    expect(svg).toContain("layer 0, rank 1: 1.45x");
    expect(svg).toContain("rank 1, all layers: 1.34x");
  });

  test("blame no rank if the hot one changes with each iteration", () => {
    const { stdout } = experts(statistics("e", { "0_0": [145, 55], "1_0": [55, 145] }), "e");
    expect(stdout).toContain("0.450: no rank stays hot, as the load shifts between iterations");
    expect(stdout).toContain("Summed over the iterations, each rank is near the mean in each layer.");
  });

  test("do not take uneven experts for a shifting load on the ranks", () => {
    const { stdout } = experts(statistics("e", { "0_0": [9, 1, 9, 1] }), "e", "--by", "expert", "--slots", "4");
    expect(stdout).toContain("Without it: 4 experts on 2 ranks; no rank is hot\n");
  });

  test("list as hottest only what is above the mean", () => {
    expect(figures(RUN).hottestExperts).toMatchObject([{ layer: 4, expert: 3 }]);
    const { stdout } = experts(statistics("e", { "0_0": EVEN }), "e");
    expect(stdout).toContain("Hottest ranks, over the mean load: none\nHottest experts: none");
  });

  test("name the layers that went idle or woke up", () => {
    const before = statistics("a", { "0_0": EVEN, "0_1": EVEN, "0_2": IDLE });
    const { stdout } = experts({ ...before, ...statistics("b", { "0_0": EVEN, "0_1": IDLE, "0_2": EVEN }) }, "a", "b");
    expect(stdout).toContain(
      "Layers that went idle: 1\nLayers that woke up: 2\nNo load moved within the other layers.",
    );
  });

  test("keep one hot expert among 256 in sight", () => {
    const { stdout } = experts(statistics("e", { "0_0": times(256, (at) => (at === 255 ? 50 : 10)) }), "e");
    expect(stdout).toContain(`0  ${"·".repeat(63)}█\n`);
  });

  test("show where the load moved, whatever the number of tokens", () => {
    const folder = scratch({ ...statistics("a", { "0_1": EVEN }), ...statistics("b", { "0_1": [2, 10, 10, 18] }) });
    const { stdout } = pacegate(["experts", "a", "b", "--out", "r.json", "--out", "r.svg"], folder);
    expect(stdout).toContain("Most moved in layer 1: 20% of its tokens, chiefly to rank 1");
    const { moves } = JSON.parse(readFileSync(join(folder, "r.json"), "utf8"));
    expect(moves).toMatchObject([{ imbalanceBefore: 0, imbalanceAfter: close(0.4), fromExpert: 0, toExpert: 3 }]);
    expect(readFileSync(join(folder, "r.svg"), "utf8")).toContain("layer 1, expert 3, rank 1: 0.80x");
    expect(pacegate(["experts", "a", "a"], folder).stdout).toContain("No load moved.");
  });
});

/** A folder whose ranks recorded these tensors. */
const ofRanks = (folder: string, ...ranks: Record<string, number[]>[]) => ({
  [`${folder}/meta_info.json`]: JSON.stringify({ num_experts: 4, num_experts_per_token: 2 }),
  ...Object.fromEntries(ranks.map((tensors, rank) => [`${folder}/rank${rank}.safetensors`, safetensors(tensors)])),
});
const FRONT = { "0_0": EVEN, "0_1": EVEN };
const BACK = { "0_2": [1, 1, 9, 9] };

describe("a pipeline", () => {
  const PIPELINE = ofRanks("e", FRONT, FRONT, BACK, BACK);

  test("spreads each layer over the ranks of its own stage, and names them by their number in the job", () => {
    expect(figures(PIPELINE)).toMatchObject({
      ranks: 2,
      stages: 2,
      rankRatios: [1, 1, 0.2, 1.8],
      hotRank: { rank: 3, layers: [2] },
      layers: [{ imbalance: 0 }, { imbalance: 0 }, { firstRank: 2, hottestRank: 3, rankLoad: [4, 36] }],
    });
    const { stdout } = experts(PIPELINE, "e");
    expect(stdout).toContain("3 layers of 4 experts on 2 pipeline stages of 2 ranks");
    expect(stdout).toContain("1  ········\n     2          ----▒▒▒▒\n");
  });

  test("may begin with a stage of dense layers, and skip iterations", () => {
    const [front, back] = [
      { "0_1": EVEN, "2_1": EVEN },
      { "0_2": EVEN, "2_2": [1, 1, 9, 9] },
    ];
    const files = { ...ofRanks("e", {}, {}, front, front, back, back), "e/meta_info.json": "null" };
    expect(figures(files)).toMatchObject({ experts: 4, stages: 3, hotRank: { rank: 5 }, iterations: { count: 2 } });
  });

  test("is gated, and fails if it lost its last stage", () => {
    const even = ofRanks("even", FRONT, FRONT, { "0_2": EVEN }, { "0_2": EVEN });
    const folder = scratch({ ...PIPELINE, ...even, ...ofRanks("cut", FRONT, FRONT) });
    const statusOf = (path: string) => pacegate(["compare", "even", path, "--ranks", "2"], folder).status;
    expect(["even", "e", "cut"].map(statusOf)).toEqual([0, 1, 1]);
    expect(pacegate(["experts", "even", "e", "--json"], folder).json.moves[2]).toMatchObject({
      fromRank: 2,
      toRank: 3,
    });
  });
});

const whole = safetensors(COUNTS);
const rank1 = (content: Buffer | string) => ({ ...RUN, "e/rank1.safetensors": content });
const edited = (from: string, to: string) => rank1(safetensors(COUNTS, "I64", (header) => header.replace(from, to)));
const claiming = (bytes: bigint) =>
  rank1(Buffer.concat([Buffer.from(BigUint64Array.of(bytes).buffer), whole.subarray(8)]));
const meta = (fields: object) => ({ ...RUN, "e/meta_info.json": JSON.stringify(fields) });
const sglang = (logical_count: unknown) => ({ e: JSON.stringify({ logical_count }) });

test.each([
  ["rank2.safetensors is missing", { ...RUN, "e/rank3.safetensors": whole }],
  ["rank2.safetensors is missing", meta({ num_experts: 4, world_size: 3 })],
  ["Check that rank3.safetensors and later files are not missing", statistics("e", COUNTS, { ranks: 3 })],
  ["4 experts do not divide among 3 ranks, but do among 2 and 4", RUN, "--ranks", "3"],
  ["the pipeline stages differ in size: they have 2 and 1 ranks", ofRanks("e", FRONT, FRONT, BACK)],
  ["layer 0 is in two pipeline stages, the second at rank 2", ofRanks("e", FRONT, BACK, FRONT, BACK)],
  ["rank0.safetensors: iteration 0 has no counts for layer 0", ofRanks("e", {}, FRONT)],
  ["rank3.safetensors: iteration 0 has no counts for layer 2", ofRanks("e", FRONT, FRONT, BACK, {})],
  ["gap in the iterations: 3 follows 1", statistics("e", { "1_0": EVEN, "3_0": EVEN })],
  ["rank1.safetensors: iteration 9 has no counts for layer 3", rank1(safetensors({ "9_2": IDLE }))],
  ["rank1.safetensors: the file is cut short", rank1(whole.subarray(0, -1))],
  ["rank1.safetensors: the file is cut short", rank1("")],
  ["it is cut or damaged", rank1(whole.subarray(0, 30))],
  ["it is cut or damaged", claiming(2n ** 63n)],
  ["the header claims 5 bytes, but does not end there", claiming(5n)],
  ["4,000,000,000,000 values of I64 in 32 bytes", edited("[4]", "[4000000000000]")],
  ["overlap or leave a hole", edited("[32,64]", "[0,32]")],
  ["Save counts as integers", edited("I64", "F64")],
  ["not named ITERATION_LAYER", edited("9_2", "weight")],
  ["negative count", rank1(safetensors({ ...COUNTS, "9_2": [0, -1, 0, 0] }))],
  ["the run has 1,000,000,000,000 experts", meta({ num_experts: 1e12 })],
  ["meta_info.json: this file is missing", { "e/rank0.safetensors": whole }],
  ["no expert got a token", statistics("e", { "0_0": IDLE })],
  ["Choose within 9-10", RUN, "--iterations", "1-2"],
  ["Write the first and the last iteration", RUN, "--iterations", "2-1"],
  ["Use one of .html, .svg, .json", RUN, "--out", "r.gif"],
  ["logical_count[1] is not 4 counts", sglang([EVEN, [1, 2]])],
  ["Give --ranks", sglang([EVEN]), "--by", "rank"],
  ["no expert statistics found", { e: "name,ms\na,1\n" }],
  ["Compare two runs of one model", { ...RUN, ...statistics("b", { "0_3": [1, 1] }) }, "b"],
] as [string, Files, ...string[]][])("a clear error: %s", (message, files, ...flags) => {
  const { status, stderr } = experts(files, "e", ...flags);
  expect(stderr).toContain(message);
  expect(status).toBe(2);
});

describe("as a format", () => {
  const withImbalance = (folder: string, percent: number) =>
    statistics(folder, { "0_1": [100 + percent, 100 - percent] });
  const RUNS = { ...withImbalance("even", 0), ...withImbalance("near", 8), ...withImbalance("skewed", 60) };
  const names = (folder: string, ...paths: string[]) =>
    pacegate(["read", ...paths, "--json"], folder).json.measurements.flatMap(({ benchmark, metric }) =>
      metric === "ranks" ? [] : benchmark,
    );

  test("a skew fails, and a large relative change near zero does not", () => {
    const folder = scratch(RUNS);
    const statusOf = (...paths: string[]) => pacegate(["compare", ...paths], folder).status;
    expect([statusOf("even", "near"), statusOf("near", "skewed"), statusOf("skewed", "near")]).toEqual([0, 1, 0]);
  });

  test.each([2, 1])("a run that kept %i of 4 rank files never passes", (ranks) => {
    const counts = { "0_1": [0, 5, 5, 10] };
    const folder = scratch({ ...statistics("a", counts, { ranks: 4 }), ...statistics("b", counts, { ranks }) });
    const lost = pacegate(["compare", "a", "b", "--json"], folder);
    expect(lost.status).toBe(1);
    expect(lost.json.rows.find(({ metric }) => metric === "ranks")).toMatchObject({
      verdict: "regressed",
      current: ranks,
    });
    const { status, stderr } = pacegate(["compare", "a", "b", "--ranks", "4"], folder);
    expect([status, stderr]).toEqual([2, expect.stringContaining("but --ranks is 4")]);
  });

  test("SGLang is gated by rank with the flag or the config key", () => {
    // The experts are as uneven in both, but the two hot ones come to share a rank.
    const [a, b] = [
      [9, 1, 9, 1],
      [9, 9, 1, 1],
    ].map((row) => JSON.stringify({ logical_count: [row] }));
    const folder = repository({ a, b, "two.yml": "ranks: 2\n", "none.yml": "ranks: 0\n" });
    const statusOf = (line: string) => pacegate(line.split(" "), folder).status;
    const flags = ["", " --ranks 2", " --config two.yml", " --ranks 3", " --ranks 0", " --config none.yml"];
    expect(flags.map((flag) => statusOf(`compare a b${flag}`))).toEqual([0, 1, 1, 2, 2, 2]);
    git(folder, "commit", "--allow-empty", "-m", "even");
    expect(statusOf("record a --ranks 2")).toBe(0);
    git(folder, "commit", "--allow-empty", "-m", "next");
    expect(statusOf("check b --ranks 2")).toBe(1);
  });

  test("that holds against a history too", () => {
    const folder = repository(RUNS);
    git(folder, "commit", "--allow-empty", "-m", "even");
    expect(pacegate(["record", "even"], folder).status).toBe(0);
    git(folder, "commit", "--allow-empty", "-m", "next");
    const statusOf = (path: string) => pacegate(["check", path], folder).status;
    expect([statusOf("near"), statusOf("skewed")]).toEqual([0, 1]);
  });

  test("folders stay apart, keep their names when one goes, and are read with the results beside them", () => {
    const folder = scratch({
      ...withImbalance("out/a/experts", 1),
      ...withImbalance("out/b/experts", 2),
      "out/time.csv": "name,ms\nstep,1\n",
    });
    const of = (name: string) => [`${name} layer=all`, `${name} layer=1`];
    expect(names(folder, "out")).toEqual([...of("a/experts"), ...of("b/experts"), "step"]);
    expect(names(folder, "out/a", "out/b")).toEqual([...of("a/experts"), ...of("b/experts")]);
    expect(names(folder, "out/a")).toEqual(names(folder, "out/b/experts"));
    rmSync(join(folder, "out/b"), { recursive: true });
    expect(names(folder, "out")).toEqual([...of("a/experts"), "step"]);
  });

  test("folders keep their names when one name begins with the other", () => {
    const folder = scratch({ ...withImbalance("ep1", 1), ...withImbalance("ep16", 2) });
    expect(names(folder, "ep1", "ep16")).toEqual(["ep1 layer=all", "ep1 layer=1", "ep16 layer=all", "ep16 layer=1"]);
  });

  test("a model's weights are left alone, and half a run is refused", () => {
    const time = { "out/time.csv": "name,ms\nstep,1\n" };
    expect(names(scratch({ ...time, "out/rank0.safetensors": safetensors({ weight: EVEN }) }), "out")).toEqual([
      "step",
    ]);
    const { stderr } = pacegate(["read", "out"], scratch({ ...time, ...statistics("out", COUNTS, { ranks: 0 }) }));
    expect(stderr).toContain("rank0.safetensors is missing");
  });
});
