// Stand-ins for nvidia-smi and amd-smi print what the benchmark has written into their folder.

import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { project } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { twoCommits, writeFiles } from "../support/two-commits.js";

const NVIDIA = `#!/bin/sh
cd "$SMI"
case "$1" in
  --query-gpu=name*) printf 'NVIDIA H100, 580.1, GPU-a\\nNVIDIA H100, 580.1, GPU-b\\n' ;;
  --query-gpu=*) . ./readings ;;
  --query-compute-apps=*) cat apps; [ ! -e running ] || cat own ;;
  *) echo '| NVIDIA-SMI 580.1    Driver Version: 580.1    CUDA Version: 13.0 |' ;;
esac
[ "$1" = "\${1#--query-gpu=uuid}" ] || touch sampled
`;
const reading = (cells: string, gpu = "GPU-a") => `echo '${gpu}, ${cells}'`;
const WELL = reading("99, 1980, 1980, 2619, 60, 0x0000000000000000");
const HOT_CELLS = "99, 1200, 1980, 2619, 91, 0x0000000000000048";
const HOT = reading(HOT_CELLS);
const HOT_FAULT = "GPU 0 was throttled from 1980 to 1200 MHz (thermal slowdown, 91 °C)";

/** Uses the GPU until it has been sampled. */
const onGpu = (own = "GPU-a, $$, python") =>
  `(cd "$SMI"; printf "${own}\\n" > own; rm -f sampled; touch running; until [ -e sampled ]; do sleep 0.05; done; sleep 0.3; rm running)`;

function machine(files: Record<string, string>) {
  const SMI = scratch();
  writeFiles(SMI, { "nvidia-smi": NVIDIA, python: "#!/bin/sh\necho 2.11.0+cu130\n", apps: "", ...files });
  return { SMI, PATH: SMI + delimiter + process.env.PATH };
}

function measured(files: Record<string, string>, suite: object = {}, more = {}) {
  const cwd = scratch({ "pacegate.yml": JSON.stringify({ suites: { s: { command: onGpu(), ...suite } } }) });
  const { status, json, stderr } = pacegate(["run", "--json"], cwd, { env: { ...machine(files), ...more } });
  expect(status, stderr).toBe(0);
  return { ...json, gpu: json.measurements[0].gpu, cwd };
}

describe("nvidia-smi", () => {
  test("a healthy GPU gives its clocks and versions", () => {
    const { gpu, environment, warnings, cwd } = measured({ readings: WELL });
    expect([gpu, warnings]).toEqual([{ clock: 1980, memoryClock: 2619 }, []]);
    expect(environment).toMatchObject({ driver: "580.1", cuda: "13.0", pytorch: "2.11.0+cu130" });
    expect(readFileSync(join(cwd, ".pacegate/logs/s/s/gpu.txt"), "utf8")).toMatch(
      /GPU 0: 99% busy, 1980 MHz.*60 °C.*own/,
    );
  });

  test("a throttled one is named, under either name of the field", () => {
    const { gpu, warnings } = measured({ readings: `case "$1" in *throttle*) exit 2;; esac; ${HOT}` });
    expect([gpu, warnings]).toEqual([{ fault: HOT_FAULT, slowdown: 0.65 }, [`s: ${HOT_FAULT}. Measure it again.`]]);
  });

  test.each([
    ["idle", { readings: reading("0, 345, 1980, 2619, 30, 0x0000000000000021") }, {}],
    ["at its power cap", { readings: reading("100, 1300, 1980, 2619, 70, 0x0000000000000004") }, {}],
    ["silent on everything", { readings: reading("[N/A], [N/A], [N/A], [N/A], [N/A], [N/A]") }, {}],
    ["out of the command's sight", { readings: HOT }, { CUDA_VISIBLE_DEVICES: "1" }],
    [
      "not the one in use",
      { readings: `${reading("0, 345, 1980, 2619, 30, 0x1")}; ${reading(HOT_CELLS, "GPU-b")}` },
      {},
    ],
  ])("a GPU that is %s is not sick", (_, files, env) => {
    expect(measured(files, {}, env).gpu).toBeUndefined();
  });

  test.each([
    ["an earlier process", "GPU-a, 4999999, /usr/bin/miner\n", "GPU-a, $$, python", '1 other process ("miner")'],
    ["a latecomer", "", "GPU-a, $$, python\\nGPU-a, 4999999, miner", '1 other process ("miner")'],
    [
      "an earlier one, in a container",
      "GPU-a, 4999999, [Not Found]\n",
      "GPU-a, 4999998, [Not Found]",
      "1 other process",
    ],
    ["its own workers, in a container", "", "GPU-a, 4999998, [Not Found]\\nGPU-a, 4999997, [Not Found]", undefined],
    ["a process of another GPU", "GPU-b, 4999999, miner\n", "GPU-a, $$, python", undefined],
    ["work on the CPU beside a process", "GPU-a, 4999999, miner\n", "", undefined],
  ])("sharing: %s", (_, apps, own, shared) => {
    const { gpu } = measured({ readings: WELL, apps }, { command: onGpu(own) });
    expect(gpu?.fault).toBe(shared && `GPU 0 was shared with ${shared}`);
  });

  test("the server's workers are the benchmark's own, even without their variables", () => {
    const server = { command: 'env -i sleep 60 & echo "GPU-a, $!, worker" > "$SMI/apps"; echo up; wait', ready: "up" };
    expect(measured({ readings: WELL }, { server }).gpu).toEqual({ clock: 1980, memoryClock: 2619 });
  });

  test("one that keeps failing is given up, with a warning", () => {
    const command = 'until [ "$(cat "$SMI/tries" | wc -l)" -ge 6 ]; do sleep 0.1; done; sleep 1';
    const { warnings } = measured({ readings: "echo >> tries; exit 9", tries: "" }, { command });
    expect(warnings).toEqual([expect.stringContaining("nvidia-smi keeps failing")]);
  });

  test.each(["exec sleep 300", "exit 9", "echo Unable to determine the device handle"])(
    "one that does `%s` does not hold up the run",
    (readings) => {
      const { gpu, measurements } = measured({ readings }, { command: "sleep 0.6" });
      expect([gpu, measurements[0].value < 9]).toEqual([undefined, true]);
    },
  );
});

test.each([
  ["ACTIVE", "GPU 0 was throttled from 2100 to 1400 MHz (thermal slowdown, 100 °C)"],
  ["NOT ACTIVE", undefined],
])("amd-smi, with a thermal violation that is %s", (status, fault) => {
  const of = (value: number, unit: string) => ({ value, unit });
  const metric = {
    gpu: 0,
    usage: { gfx_activity: of(100, "%") },
    power: { throttle_status: "THROTTLED" },
    clock: { gfx_0: { clk: of(1400, "MHz"), max_clk: of(2100, "MHz") }, mem_0: { clk: of(1300, "MHz") } },
    temperature: { edge: "N/A", hotspot: of(100, "C") },
    throttle: { ppt_violation_status: "ACTIVE", socket_thermal_violation_status: status },
  };
  const { gpu, environment } = measured({
    "nvidia-smi": "#!/bin/sh\nexit 9\n",
    "amd-smi": '#!/bin/sh\ncd "$SMI"; cat "$1"; [ "$1" != metric ] || touch sampled\n',
    static: JSON.stringify([{ gpu: 0, asic: { market_name: "MI300X" }, driver: { version: "6.10.5" } }]),
    version: "AMDSMI Tool: 24.7.1 | AMDSMI Library version: 24.7.1.0 | ROCm version: 6.3.1\n",
    metric: JSON.stringify({ gpu_data: [metric] }),
    process: JSON.stringify([{ gpu: 0, process_list: [{ process_info: "No running processes detected" }] }]),
  });
  expect([gpu?.fault, environment.rocm]).toEqual([fault, "6.3.1"]);
});

describe("measuring again", () => {
  /** Its first runs are on a hot GPU, and take 160 ms in place of 100. */
  const hotFor = (runs: number) =>
    `echo >> "$SMI/runs"; if [ $(wc -l < "$SMI/runs") -le ${runs} ]; then ms=160 state=hot; else ms=100 state=well; fi
    cp "$SMI/$state" "$SMI/readings"; ${onGpu()}; printf 'name,ms\\nrender,%s\\n' $ms`;
  const states = { hot: HOT, well: WELL };

  test.each([
    [1, 0],
    [9, 2],
  ])("--check, with a GPU that is hot for %d runs, exits with %d", (runs, exit) => {
    const { dir, store, commit, config } = project();
    commit(100, "--suite", "s");
    commit();
    config(JSON.stringify({ suites: { s: { command: hotFor(runs), paired: "never" } } }));
    const flags = ["--check", "--method", "fixed", "--store", store];
    const { status, stdout, stderr } = pacegate(["run", ...flags], dir, { env: machine(states) });
    expect([status, stdout + stderr]).toEqual([exit, expect.stringContaining(HOT_FAULT)]);
  });

  test("a golden file's red row is measured again too", () => {
    const golden = { golden: true, measurements: [{ benchmark: "render", value: 0.1, unit: "s", limit: "10%" }] };
    const suites = { s: { command: hotFor(1), golden: "gold.json" } };
    const cwd = scratch({ "gold.json": JSON.stringify(golden), "pacegate.yml": JSON.stringify({ suites }) });
    const { status, json } = pacegate(["run", "--check", "--json"], cwd, { env: machine(states) });
    expect([status, json.rows]).toMatchObject([0, [{ method: "golden", current: 0.1 }]]);
    expect(json.warnings).toContain(`a run does not count, because ${HOT_FAULT}.`);
  });

  test("a race does not count a pair whose base was throttled", () => {
    const { call } = twoCommits((ms) => ({ note: String(ms) }));
    const { json } = call(["run", "--against", "HEAD^", "--budget", "1x"], { command: hotFor(1) }, machine(states));
    expect(json.rows).toMatchObject([{ baseline: 0.1, current: 0.1 }]);
    expect(json.warnings).toContain(`a pair of s was measured again, because ${HOT_FAULT}.`);
  });
});

describe("the user's own keys in --env", () => {
  test("are stored and shown, with secrets masked", () => {
    const { commit, check } = project();
    commit(100, "--env", "nccl=2.21", "--env", "hub_token=abc", "--env", "mirror=https://ada:pw@example.test");
    commit();
    const { json } = check(100, "--env", "nccl=2.22", "--env", "hub_token=xyz", "--env", "mirror=none");
    expect(json.environment).toEqual([
      { name: "nccl", baseline: "2.21", current: "2.22" },
      { name: "mirror", baseline: "https://***@example.test", current: "none" },
    ]);
  });

  test("are masked by `run` too, and survive the files that it saves", () => {
    const cwd = scratch();
    const given = ["--env", "API_KEY=abc", "--env", "GPU=T4", "--env", "nccl=2.21"];
    const { json } = pacegate(["run", "--json", "--out", "out.json", ...given, "--", "true"], cwd);
    const facts = { API_KEY: "***", gpu: "T4", nccl: "2.21" };
    expect(json.environment).toMatchObject(facts);
    for (const file of ["out.json", ".pacegate/logs/*/results.json"])
      expect(pacegate(["read", file, "--json"], cwd).json).toMatchObject({
        environment: facts,
        ownKeys: ["API_KEY", "nccl"],
      });
  });

  test("come from a result file only if it lists them", () => {
    const environment = { USER: "ada", nccl: "2.21", hub_token: "abc", "a b": "c" };
    const read = (ownKeys?: string[]) => {
      const document = { measurements: [{ benchmark: "a", value: 1, unit: "s" }], environment, ownKeys };
      return pacegate(["read", "r.json", "--json"], scratch({ "r.json": JSON.stringify(document) }));
    };
    expect(read().json.environment ?? {}).toEqual({});
    expect(read(["nccl", "hub_token"]).json.environment).toEqual({ nccl: "2.21", hub_token: "***" });
    expect(read(["a b"]).stderr).toContain('"ownKeys" cannot be read');
  });
});
