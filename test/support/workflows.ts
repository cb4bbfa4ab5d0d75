import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { pacegate, ROOT } from "./cli.js";
import { repository } from "./git.js";

/** The least that makes a project of each harness. */
export const PROJECTS: Record<string, Record<string, string>> = {
  "pytest-benchmark": { "pyproject.toml": '[project]\ndependencies = ["pytest-benchmark"]' },
  criterion: { "Cargo.toml": '[dev-dependencies]\ncriterion = "0.7"' },
  libtest: { "Cargo.toml": "[package]", "benches/a.rs": "#[bench]\nfn a(b: &mut Bencher) {}" },
  go: { "server/go.mod": "module a", "server/a/a_test.go": "func BenchmarkA(b *testing.B) {}" },
  "google-benchmark": {
    "CMakeLists.txt": "find_package(benchmark REQUIRED)",
    "perf/CMakeLists.txt": "target_link_libraries(sorting PRIVATE benchmark::benchmark_main)",
  },
  jmh: { "pom.xml": "<artifactId>jmh-core</artifactId>" },
  benchmarkdotnet: { "perf/Perf.csproj": '<PackageReference Include="BenchmarkDotNet" />' },
  vitest: { "package.json": '{"devDependencies":{"vitest":"^4.0.0"}}', "a.bench.ts": 'import { bench } from "vitest"' },
  julia: { "benchmark/benchmarks.jl": "using BenchmarkTools" },
};

export const STORES = ["artifacts:history", "git:gh-pages", "s3://bucket/runs", "hf://datasets/o/n", "/srv/history"];

export function initialised(files: Record<string, string>, ...flags: string[]): string {
  const folder = repository(files);
  expect(pacegate(["init", ...flags], folder)).toMatchObject({ status: 0, stderr: "" });
  return folder;
}

/** The config and the workflow's files, as `init` leaves them in a project. */
export function gateFiles(files: Record<string, string>, ...flags: string[]): Record<string, string> {
  const folder = initialised(files, ...flags);
  const names = readdirSync(join(folder, ".github"), { recursive: true }).map((name) => `.github/${name}`);
  const paths = ["pacegate.yml", ...names].filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

export function ownFile(path: string): string {
  return readFileSync(join(ROOT, path), "utf8");
}

/** Their text, by their file's name. */
export function workflowsIn(root: string): Record<string, string> {
  const folder = join(root, ".github/workflows");
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}
