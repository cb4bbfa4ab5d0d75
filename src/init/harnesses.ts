// How to recognise each harness, and how to run it.

import { platform } from "node:os";
import { posix } from "node:path";
import { ALIGN } from "../model/alignment.js";
import type { Suite } from "../model/suite.js";
import type { ProjectFiles } from "./project-files.js";

export interface Step {
  uses?: string;
  with?: Record<string, string | boolean>;
  run?: string;
}

interface Recipe {
  suite: Pick<Suite, "cwd" | "env" | "setup" | "command" | "filter" | "profile" | "results">;
  /** None restores a cache: a pull request's code could have written it. */
  toolchain: Step[];
  /** Installs the toolchain in a Debian image that has Node. Absent if Debian lacks it. */
  debian?: string[];
}

export interface Harness extends Recipe {
  name: string;
}

/** `run` removes its own results, and git is told to ignore the build. */
const BUILD = ".pacegate/build";
const OUT = "pacegate-results.json";
/** On Windows a command is read by cmd.exe, which cannot run the shell that aligns Go and CMake builds. */
const POSIX_SHELL = platform() !== "win32";

export const NODE: Step = {
  uses: "actions/setup-node@v6",
  with: { "node-version": "24", "package-manager-cache": false },
};
const apt = (packages: string) => `apt-get update && apt-get install -y ${packages}`;
const RUST: Step = { run: "rustup toolchain install stable --profile minimal" };

/**
 * Runs pytest under a sampler that needs nothing installed, and writes folded stacks of what pytest-benchmark calls.
 * Python handles no signal during a call into C, so each sample counts for the ticks since the one before.
 */
const PYTEST_SAMPLER = `python -c '
import collections, os, signal, sys, time, pytest
stacks, last = collections.Counter(), 0
def sample(_, frame):
    global last
    stack, now = [], time.monotonic_ns() // 2_000_000
    ticks, last = now - last, now
    while frame and not frame.f_globals.get("__name__", "").startswith("pytest_benchmark"):
        stack.insert(0, "%s (%s:%d)" % (frame.f_code.co_name, frame.f_code.co_filename, frame.f_code.co_firstlineno))
        frame = frame.f_back
    if frame and stack and frame.f_code.co_name in ("runner", "_raw", "_raw_pedantic"): stacks[";".join(stack)] += ticks
signal.signal(signal.SIGALRM, sample); signal.setitimer(signal.ITIMER_REAL, 0.002, 0.002)
status = pytest.main(); signal.setitimer(signal.ITIMER_REAL, 0)
with open(os.environ["PACEGATE_PROFILE_DIR"] + "/cpu.folded", "w") as out: out.writelines("%s %d\\n" % one for one in stacks.items())
sys.exit(status)
'`;

function pytest(project: ProjectFiles): Recipe | undefined {
  const file =
    project.find(
      /(^|\/)(pyproject\.toml|setup\.(py|cfg)|tox\.ini|[^/]*requirements[^/]*\.txt)$/,
      /pytest[-_]benchmark/,
    ) ?? project.find(/(^|\/)(test_[^/]*|[^/]*_test)\.py$/, /def test\w*\([^)]*\bbenchmark\b/);
  if (!file) return undefined;
  const [cwd = "."] = project.around(file, "pyproject.toml", "setup.py", "requirements.txt");
  const lists = ["requirements.txt", "requirements-dev.txt"].filter((name) => project.has(cwd, name));
  const installable =
    project.has(cwd, "setup.py") || /^\[(project|build-system)\]/m.test(project.text(`${cwd}/pyproject.toml`));
  const packages = [...lists.map((name) => `-r ${name}`), ...(installable ? ["-e ."] : []), "pytest-benchmark"];
  const flags = "--benchmark-only --benchmark-storage .pacegate/benchmarks";
  return {
    suite: {
      cwd,
      env: { PYTHONDONTWRITEBYTECODE: "1" },
      setup: `python -m pip install ${packages.join(" ")}`,
      command: `python -m pytest ${flags} --benchmark-json ${OUT}`,
      filter: "{names}",
      ...(POSIX_SHELL && { profile: `${PYTEST_SAMPLER} ${flags}` }),
      results: OUT,
    },
    toolchain: [{ uses: "actions/setup-python@v6", with: { "python-version": "3.13" } }],
    debian: [apt("python3-venv"), "python3 -m venv /opt/venv && . /opt/venv/bin/activate"],
  };
}

function cargo(project: ProjectFiles, file: string | undefined, filter: string, channel = ""): Recipe | undefined {
  const [cwd] = file ? project.around(file, "Cargo.toml") : [];
  if (!cwd) return undefined;
  const command = `cargo ${channel && `+${channel} `}bench --workspace`;
  // Cargo adds this to the flags of the project's .cargo/config.toml, which RUSTFLAGS would replace.
  const env = { CARGO_BUILD_RUSTFLAGS: ALIGN.rust };
  return {
    suite: { cwd, env, setup: `${command} --no-run`, command, filter, results: "stdout" },
    toolchain: [channel ? { run: `rustup toolchain install ${channel} --profile minimal` } : RUST],
    debian: [apt("rustup"), `rustup default ${channel || "stable"}`],
  };
}

function criterion(project: ProjectFiles): Recipe | undefined {
  return cargo(project, project.find(/(^|\/)Cargo\.toml$/, /^(\[[\w.-]*dependencies\.)?criterion\b/m), "-- {pattern}");
}

function libtest(project: ProjectFiles): Recipe | undefined {
  if (criterion(project)) return undefined;
  return cargo(project, project.find(/\.rs$/, /^[ \t]*#\[bench\]/m), "-- --exact {names}", "nightly");
}

/** A linker before Go 1.25 refuses the flag, so it is asked first. The user's own GOFLAGS come last, and so win. */
const ALIGN_GO = `if go tool link -funcalign=64 -V >/dev/null 2>&1; then export GOFLAGS="${ALIGN.go} $(go env GOFLAGS)"; fi\n`;

function go(project: ProjectFiles): Recipe | undefined {
  const file = project.find(/_test\.go$/, /^func Benchmark/m);
  const cwd = file && project.around(file, "go.mod").at(-1);
  if (!cwd) return undefined;
  // Compiling first keeps the build out of the first run's time, of which a race's budget is a multiple.
  const setup = "go test -run '^$' ./...";
  const command = `${POSIX_SHELL ? ALIGN_GO : ""}go test -run '^$' -bench . -benchmem -count 5 ./...`;
  // -cpuprofile takes one package, which the filter puts in place of ./... It also keeps the test binary, which -o hides.
  const profile = `go test -run '^$' -o ${BUILD}/profile.test -cpuprofile {profile_dir}/cpu.pprof ./...`;
  return {
    suite: { cwd, setup, command, filter: "-bench={pattern}", profile, results: "stdout" },
    toolchain: [{ uses: "actions/setup-go@v6", with: { "go-version-file": posix.join(cwd, "go.mod"), cache: false } }],
    debian: [apt("golang-go"), "export GOTOOLCHAIN=auto"],
  };
}

function googleBenchmark(project: ProjectFiles): Recipe | undefined {
  const linked = /target_link_libraries\s*\(\s*([^\s)]+)[^)]*\bbenchmark::benchmark/i;
  const file = project.find(/(^|\/)CMakeLists\.txt$/, linked);
  if (!file) return undefined;
  const [cwd = "."] = project.around(file, "CMakeLists.txt");
  const text = project.text(file);
  const target = /^[\w.+-]+$/.exec(linked.exec(text)?.[1] ?? "")?.[0] ?? "YOUR_BENCHMARK";
  const program = posix.join(BUILD, posix.relative(cwd, posix.dirname(file)), target);
  const installed = project.find(/(^|\/)CMakeLists\.txt$/, /find_package\s*\(\s*benchmark\b/i);
  // CMake reads CXXFLAGS only when it first configures a folder, so a build that is already there would stay unaligned.
  const aligned = POSIX_SHELL ? ` -DCMAKE_C_FLAGS="${ALIGN.c} $CFLAGS" -DCMAKE_CXX_FLAGS="${ALIGN.c} $CXXFLAGS"` : "";
  return {
    suite: {
      cwd,
      setup: `cmake -S . -B ${BUILD} -DCMAKE_BUILD_TYPE=Release${aligned} && cmake --build ${BUILD} --parallel 4`,
      command: [program, "--benchmark_repetitions=5", `--benchmark_out=${OUT}`],
      filter: "--benchmark_filter={pattern}",
      results: OUT,
    },
    toolchain: installed ? [{ run: "sudo apt-get update && sudo apt-get install -y libbenchmark-dev" }] : [],
    debian: [apt("cmake libbenchmark-dev")],
  };
}

function jmh(project: ProjectFiles): Recipe | undefined {
  const toolchain = [{ uses: "actions/setup-java@v5", with: { distribution: "temurin", "java-version": "21" } }];
  const gradle = project.find(/(^|\/)build\.gradle(\.kts)?$/, /me\.champeau\.(gradle\.)?jmh/);
  const pom = project.find(/(^|\/)pom\.xml$/, /jmh-core/);
  const file = gradle ?? pom;
  if (!file) return undefined;
  const [cwd = "."] = project.around(file, "gradlew", "settings.gradle", "settings.gradle.kts", posix.basename(file));
  const module = posix.relative(cwd, posix.dirname(file));
  const setup = gradle
    ? `${project.has(cwd, "gradlew") ? "./gradlew" : "gradle"} --no-daemon jmhJar`
    : "mvn -B -DskipTests package";
  const jar = posix.join(module, gradle ? "build/libs/*-jmh.jar" : "target/benchmarks.jar");
  return {
    suite: {
      cwd,
      setup,
      command: `java -jar ${jar} -f 1 -foe true -rf json -rff ${OUT}`,
      filter: "{names}",
      results: OUT,
    },
    toolchain,
    debian: [apt("default-jdk-headless maven")],
  };
}

function benchmarkDotNet(project: ProjectFiles): Recipe | undefined {
  const file = project.find(/\.(cs|fs|vb)proj$/, /Include="BenchmarkDotNet"/i);
  if (!file) return undefined;
  const version = /<TargetFrameworks?>net(\d+\.\d+)/.exec(project.text(file))?.[1] ?? "10.0";
  return {
    suite: {
      cwd: posix.dirname(file),
      command: "dotnet run -c Release -- --filter '*' --exporters json --artifacts pacegate-results",
      filter: "--filter {names}",
      results: "pacegate-results/results/*.json",
    },
    toolchain: [{ uses: "actions/setup-dotnet@v5", with: { "dotnet-version": `${version}.x` } }],
  };
}

const INSTALLERS = [
  ["pnpm-lock.yaml", "corepack pnpm install --frozen-lockfile"],
  ["yarn.lock", "corepack yarn install"],
  ["package-lock.json", "npm ci"],
] as const;

function vitest(project: ProjectFiles): Recipe | undefined {
  const file = project.find(/\.bench(mark)?\.[cm]?[jt]sx?$/, /["']vitest["']/);
  if (!file) return undefined;
  const packages = project.around(file, "package.json");
  const versionIn = (folder: string) => /"vitest":\s*"[^\d"/]*(\d*)/.exec(project.text(`${folder}/package.json`))?.[1];
  const cwd = packages.findLast((folder) => versionIn(folder) !== undefined) ?? packages[0] ?? ".";
  const setup =
    INSTALLERS.find(([lock]) => project.around(file, lock).length > 0)?.[1] ?? "npm install --no-package-lock";
  const output = Number(versionIn(cwd)) >= 5 ? `--reporter=json --outputFile=${OUT}` : `--outputJson ${OUT}`;
  const filter = "--testNamePattern={pattern} {names}";
  // Only the workers are profiled, since Vitest's own process does nothing but wait for them.
  const toNode = Number(versionIn(cwd) || 4) >= 4 ? "--execArgv" : "--poolOptions.threads.execArgv";
  // Vitest kills a forked worker, at times before Node has written its profile, but it waits for a thread to end.
  const profile = `npx vitest bench --run --pool=threads ${toNode}=--cpu-prof ${toNode}=--cpu-prof-dir={profile_dir}`;
  return {
    suite: { cwd, setup, command: `npx vitest bench --run ${output}`, filter, profile, results: OUT },
    toolchain: [NODE],
    debian: [],
  };
}

function julia(project: ProjectFiles): Recipe | undefined {
  const file = project.find(/(^|\/)benchmark\/benchmarks\.jl$/, /BenchmarkTools/);
  if (!file) return undefined;
  const prepare = 'using Pkg; Pkg.develop(path="."); Pkg.add("BenchmarkTools"); Pkg.instantiate()';
  const cwd = posix.dirname(posix.dirname(file));
  const environment = project.has(cwd, "benchmark/Project.toml") ? "benchmark" : ".pacegate/julia";
  const measure = `include("benchmark/benchmarks.jl"); tune!(SUITE); BenchmarkTools.save("${OUT}", run(SUITE))`;
  return {
    suite: {
      cwd,
      setup: `julia --project=${environment} -e '${prepare}'`,
      command: `julia --project=${environment} -e '${measure}'`,
      results: OUT,
    },
    toolchain: [{ uses: "julia-actions/setup-julia@v3" }],
  };
}

/** By the name of the suite that each becomes. */
const HARNESSES: Record<string, (project: ProjectFiles) => Recipe | undefined> = {
  "pytest-benchmark": pytest,
  criterion,
  libtest,
  go,
  "google-benchmark": googleBenchmark,
  jmh,
  benchmarkdotnet: benchmarkDotNet,
  vitest,
  julia,
};

export function harnessesOf(project: ProjectFiles): Harness[] {
  return Object.entries(HARNESSES).flatMap(([name, recognise]) => {
    const recipe = recognise(project);
    return recipe ? [{ name, ...recipe }] : [];
  });
}
