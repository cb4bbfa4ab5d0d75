import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { pacegate } from "../support/cli.js";
import { statistics } from "../support/experts.js";
import { times } from "../support/random.js";
import { scratch } from "../support/scratch.js";

type Files = Parameters<typeof scratch>[0];
const RUN = statistics("e", {
  "0_2": [0, 0, 0, 0],
  "0_3": [30, 10, 5, 5],
  "1_2": [0, 0, 0, 0],
  "1_3": [20, 0, 15, 15],
});
const FILE = "num_slots: 6\ninitial_global_assignments:\n  3: [0, 1, 2, 0, 3, 3]\n";
const experts = (files: Files, flags: string) => pacegate(["experts", "e", ...flags.split(" ")], scratch(files));
const close = (value: number) => expect.closeTo(value, 9);

describe("a placement file", () => {
  const projected = (file: string, flags = "") => experts({ ...RUN, p: file }, `--placement p --json${flags}`).json;

  test("shares each expert's tokens among its replicas, in each iteration", () => {
    // The two ranks get 60 and 40 tokens, and then 50 and 50. Without it they get 80 and 20, and then 40 and 60.
    expect(projected(FILE)).toMatchObject({
      overall: { imbalance: close(0.4) },
      placement: { path: "p", slots: 6, ranks: 2, load: { overall: { mean: 50, imbalance: close(0.1) } } },
    });
    expect(projected(FILE, " --per_expert").placement.load.overall.imbalance).toBeCloseTo(0.8, 9);
    const { stdout } = experts({ ...RUN, p: FILE }, "--projection_eplb_config_path p");
    expect(stdout).toContain("Imbalance by rank 0.400 → 0.100 with p\nWith it: 6 slots on 2 ranks");
  });

  test("takes its ranks from the flag, else from the file, and may be inside a model's config", () => {
    expect(projected(`ep_size: 3\n${FILE}`)).toMatchObject({ ranks: 2, placement: { ranks: 3 } });
    const { json, stderr } = experts({ ...RUN, p: `ep_size: 3\n${FILE}` }, "--placement p --ranks 6 --json");
    expect([json.placement.ranks, stderr]).toEqual([6, expect.stringContaining("made for 3 ranks, but --ranks is 6")]);
    expect(projected(`moe_config:\n  load_balancer:\n${FILE.replace(/^/gm, "    ")}`)).toEqual(projected(FILE));
  });
});

describe("a proposal", () => {
  test("has only the keys that TensorRT-LLM accepts, and gives the same load when it is read back", () => {
    const folder = scratch(RUN);
    const run = (flags: string) => pacegate(["experts", "e", "--json", ...flags.split(" ")], folder).json.placement;
    const proposed = run("--slots 6 --ranks 3 --out p.yaml");
    const file = parse(readFileSync(join(folder, "p.yaml"), "utf8"), { mapAsMap: true });
    expect(Object.fromEntries(file)).toEqual({
      num_slots: 6,
      layer_updates_per_iter: 0,
      initial_global_assignments: new Map([2, 3].map((layer) => [layer, proposed.assignments[layer]])),
    });
    expect(new Set(proposed.assignments[2]).size).toBe(4);
    expect(run("--placement p.yaml")).toEqual({ ...proposed, path: "p.yaml" });
  });

  test("finds an even split that placing the heaviest first misses", () => {
    // Heaviest first gives 8 + 5 + 4 against 7 + 6 + 2.
    const { placement } = experts(statistics("e", { "0_0": [8, 7, 6, 5, 4, 2] }), "--slots 6 --json").json;
    expect(placement.load.overall.imbalance).toBe(0);
  });

  test("evens out 256 skewed experts on 36 ranks, and keeps every expert and its replicas apart", () => {
    const row = (layer: number) => times(256, (expert) => Math.round(1e5 / (1 + ((expert * 37 + layer * 91) % 256))));
    const files = { e: JSON.stringify({ logical_count: times(4, row) }) };
    const { ranks, overall, placement } = experts(files, "--slots 288 --ranks 36 --json").json;
    expect([ranks, overall.imbalance > 4, placement.load.overall.imbalance < 0.05]).toEqual([32, true, true]);
    for (const slots of Object.values<number[]>(placement.assignments)) {
      expect(new Set(slots)).toEqual(new Set(times(256, (expert) => expert)));
      expect(times(36, (rank) => new Set(slots.slice(rank * 8, rank * 8 + 8)).size)).toEqual(times(36, () => 8));
    }
  });
});

test.each([
  ["2 slots cannot hold 4 experts. Give --slots 4 or more", "--slots 2"],
  ["5 slots do not divide among 2 ranks. Give --slots 4 or 6", "--slots 5"],
  ["Give --slots 8 or fewer", "--slots 10"],
  ["at most 8,192 slots", "--slots 100000 --ranks 100000"],
  ["Give --slots to propose one", "--out p.yaml"],
  ["Give one of them", "--slots 4 --placement p"],
  ["6 slots do not divide among 4 ranks", "--placement p --ranks 4"],
  ["p: it does not place layer 3 of e", "--placement p", FILE.replace("3:", "4:")],
  ["layer 3 has no slot for expert 2", "--placement p", FILE.replace("2,", "1,")],
  ["layer 3 places expert 4, but e has 4 experts", "--placement p", FILE.replace("3]", "4]")],
  ["layer 3 is not a list of experts' numbers", "--placement p", FILE.replace("3]", "-1]")],
  ["layer 3 has 6 slots, but num_slots is 8", "--placement p", FILE.replace("6", "8")],
  ["num_slots must be", "--placement p", FILE.replace("6", "six")],
  ["ep_size must be", "--placement p", `ep_size: 0\n${FILE}`],
  ["is not a layer's number", "--placement p", FILE.replace("3:", "all:")],
  ["it has no initial_global_assignments", "--placement p", "num_slots: 6\nlayer_updates_per_iter: 2\n"],
  ["it only names the placement", "--placement p", "moe_config:\n  load_balancer: lb.yaml\n"],
  ["p: this is not valid YAML", "--placement p", FILE.slice(0, -5)],
] as [string, string, string?][])("a clear error: %s", (message, flags, file = FILE) => {
  const { status, stderr } = experts({ ...RUN, p: file }, flags);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});
