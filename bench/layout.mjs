// layout.mjs [EDITS] [BUDGET]: how many harmless edits to a Go project turn `run --against` red, unaligned and aligned.
// It needs Go 1.25 or later on PATH.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { CLI, report, save, scratch, times } from "./measure.mjs";

const [edits, budget] = [Number(process.argv[2] ?? 13), process.argv[3] ?? "6x"];
const project = join(scratch, "project");
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.test", ...args], { cwd: project });

/** Each is the body of a function of `data []byte` that adds to `n`. */
const KERNELS = {
  Sum: "for _, c := range data { n += int(c) }",
  Count: "for _, c := range data { if c == 'e' { n++ } }",
  Hash: "for _, c := range data { n = (n ^ int(c)) * 16777619 }",
  Max: "for _, c := range data { n = max(n, int(c)) }",
  Words: "for i := 1; i < len(data); i++ { if data[i-1] == ' ' && data[i] != ' ' { n++ } }",
  Runes: "for _, r := range text { n += int(r) }",
  Histogram: "var seen [256]int; for _, c := range data { seen[c]++ }; n = seen['e']",
  Upper: "for i, c := range data { if c >= 'a' && c <= 'z' { c -= 32 }; spare[i] = c }",
  Reverse: "for i, j := 0, len(spare)-1; i < j; i, j = i+1, j-1 { spare[i], spare[j] = spare[j], spare[i] }",
  Bits: "for _, c := range data { for ; c != 0; c &= c - 1 { n++ } }",
  Digits: "for _, c := range data { if c >= '0' && c <= '9' { n = n*10 + int(c-'0') } }",
  Search:
    "for key := range data { for lo, hi := 0, 999; lo < hi; n++ { if mid := (lo + hi) / 2; mid < key { lo = mid + 1 } else { hi = mid } } }",
};

const forEachKernel = (make) => Object.entries(KERNELS).map(make).join("\n");

mkdirSync(project);
save("project/go.mod", "module example.test/layout\n\ngo 1.25\n");
save("project/.gitignore", ".pacegate\n*.test\n");
save(
  "project/kernels.go",
  `package layout
import "strings"
var text = strings.Repeat("the 12 quick brown foxes jumped ", 16)
var input, spare = []byte(text), []byte(text)
${forEachKernel(([name, body]) => `//go:noinline\nfunc ${name}(data []byte) (n int) { ${body}; return }`)}
`,
);
save(
  "project/kernels_test.go",
  `package layout
import "testing"
${forEachKernel(([name]) => `func Benchmark${name}(b *testing.B) { for b.Loop() { ${name}(input) } }`)}
`,
);

const suite = (flags) => ({
  setup: `go test -c -trimpath ${flags}`,
  command: ["./layout.test", "-test.bench=.", "-test.benchtime=20ms"],
  filter: "-test.bench={pattern}",
  results: "stdout",
});
save(
  "project/pacegate.yml",
  JSON.stringify({ suites: { plain: suite(""), aligned: suite("-ldflags=-funcalign=64") } }),
);

/** A function that runs once, at start-up. Its file sorts first, so the linker puts it ahead of the kernels. */
function commit(statements, comment = "") {
  const body = times(statements, (at) => `n = n*${2 * at + 3} + n>>${(at % 7) + 1}`).join("\n");
  const source = `package layout
var Setting = configure(len(text))
//go:noinline
func configure(n int) int {\n${body}\nreturn n\n}
// ${comment}\n`;
  save("project/config.go", source);
  git("add", ".");
  git("commit", "-qm", "edit");
}

const env = { ...process.env, GOPROXY: "off", GOTOOLCHAIN: "local", XDG_CACHE_HOME: join(scratch, "cache") };
env.GOCACHE = execFileSync("go", ["env", "GOCACHE"], { encoding: "utf8" }).trim();

/** The rows that regressed. */
function race(name) {
  const args = [CLI, "run", name, "--against", "base", "--budget", budget, "--json"];
  const run = spawnSync(process.execPath, args, { cwd: project, env, encoding: "utf8" });
  if (run.status > 1) throw new Error(run.stderr);
  const { rows } = JSON.parse(run.stdout);
  if (rows.some(({ verdict }) => verdict === "failed")) throw new Error(run.stdout);
  return rows.filter(({ verdict }) => verdict === "regressed");
}

git("init", "-q");
commit(0);
git("tag", "base");

// A changed comment builds the same code, and so shows how often the machine's noise alone is red.
const ARMS = [
  { name: "a comment", suite: "plain", edit: (at) => commit(0, `edit ${at}`), red: 0 },
  { name: "an edit, unaligned", suite: "plain", edit: (at) => commit(2 * at + 2), red: 0 },
  { name: "an edit, aligned", suite: "aligned", edit: () => {}, red: 0 },
];
for (let at = 0; at < edits; at++) {
  for (const arm of ARMS) {
    arm.edit(at);
    const blamed = race(arm.suite).map(({ benchmark, change }) => `${benchmark} +${(100 * change).toFixed(0)}%`);
    arm.red += Number(blamed.length > 0);
    console.error(`${at + 1}/${edits} ${arm.name}: ${blamed.join(", ") || "not red"}`);
  }
}
report(ARMS.map(({ name, red }) => ({ benchmark: name, metric: "red", unit: "edits", better: "lower", value: red })));
