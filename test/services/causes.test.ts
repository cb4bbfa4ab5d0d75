// From a planted commit in a real project, through the workflow that `init` writes, to a comment that names the function.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { hosted } from "../support/actions/hosted.js";
import { ENV, pacegate, ROOT } from "../support/cli.js";
import { git } from "../support/git.js";
import { program } from "../support/programs.js";
import { scratch } from "../support/scratch.js";
import { OFFLINE, writeFiles } from "../support/two-commits.js";
import { gateFiles, initialised } from "../support/workflows.js";

const LONG = { timeout: 400_000 };
const pathWith = (name: string) => dirname(program(name)) + delimiter + process.env.PATH;

async function commentOn(files: Record<string, string>, planted: Record<string, string>, env: Record<string, string>) {
  const hub = await hosted({ files: { ...files, ...gateFiles(files) }, env });
  const pull = await hub.openPull({ files: planted });
  const { log } = pull.runs[0];
  expect(pull.status("pacegate"), log).toBe("failure");
  return { comment: pull.comments()[0], log };
}

test("Go: a regular expression that is compiled in a loop", LONG, async () => {
  const keys = (pattern: string) => `package store

import "regexp"

var key = regexp.MustCompile("^[a-z]+[0-9]*$")

func validKey(text string) bool {
	return ${pattern}.MatchString(text)
}
`;
  const files = {
    "go.mod": "module example.test/store\n\ngo 1.21\n",
    "store/keys.go": keys("key"),
    "store/store_test.go": `package store

import "testing"

var sink uint64

func checksum() {
	for i := uint64(0); i < 500; i++ {
		sink = sink*31 + i
	}
}

func BenchmarkIngest(b *testing.B) {
	for i := 0; i < b.N; i++ {
		validKey("shelf42")
		checksum()
	}
}

func BenchmarkChecksum(b *testing.B) {
	for i := 0; i < b.N; i++ {
		checksum()
	}
}
`,
  };
  const { comment, log } = await commentOn(
    files,
    { "store/keys.go": keys("regexp.MustCompile(key.String())") },
    {
      PATH: pathWith("go"),
      GOCACHE: execFileSync(program("go"), ["env", "GOCACHE"], { env: ENV, encoding: "utf8" }).trim(),
      GOFLAGS: "-benchtime=300ms",
    },
  );
  expect(comment, log).toMatch(
    /Ingest[^`]*` is slower\*\*\n\n- `\S*validKey` \(store\/keys\.go:.?8\): new `regexp\.MustCompile`/,
  );
  expect(log).toMatch(/::warning file=store\/keys\.go,line=8,/);
});

test("PyTorch: attention that falls off the fused kernel", LONG, async () => {
  const model = (inputs: string) => `import torch.nn.functional as F


def attend(q):
    q = ${inputs}
    return F.scaled_dot_product_attention(q, q, q)


def forward(q):
    return F.silu(attend(q))
`;
  const suite = { command: "python bench.py", profile: "python bench.py", results: "stdout", paired: "always" };
  const files = {
    "pacegate.yml": JSON.stringify({ store: "artifacts:history", suites: { model: suite } }),
    "pacegate_probe.py": readFileSync(join(ROOT, "probe/pacegate_probe.py"), "utf8"),
    "model.py": model("q"),
    "bench.py": `import torch
from model import forward
from pacegate_probe import measure, report

torch.set_num_threads(1)
q = torch.randn(2, 4, 1024, 8)
report(measure("forward", lambda: forward(q), warmup=2, iterations=7))
`,
  };
  const env = { PATH: pathWith("mypy"), PYTHONDONTWRITEBYTECODE: "1" };
  const { comment, log } = await commentOn(files, { "model.py": model("q.flatten(0, 1)") }, env);
  expect(comment, log).toMatch(/is slower\*\*\n\n- `attend` \(model\.py:.?4\): .*_scaled_dot_product_attention_math/);
});

const VITEST = {
  "package.json": JSON.stringify({
    type: "module",
    devDependencies: { vitest: `file:${join(ROOT, "node_modules/vitest")}` },
  }),
  ".gitignore": "node_modules\n",
  "terms.bench.js": `import { bench } from "vitest";
import { unique } from "./terms.js";
const words = Array.from({ length: 3000 }, (_, at) => "w" + at);
bench("index", () => void unique(words), { time: 300 });
`,
};
const PYTEST = {
  "requirements.txt": "",
  "pytest.ini": "[pytest]\naddopts = --benchmark-max-time=0.3\n",
  "test_terms.py": `from terms import unique

def test_index(benchmark):
    benchmark(unique, [f"w{at}" for at in range(1000)])
`,
};

test.each([
  [
    "Vitest",
    VITEST,
    "terms.js",
    ["[...new Set(words)]", "words.filter((word, at) => words.indexOf(word) === at)"].map(
      (body) => `export function unique(words) {\n  return ${body};\n}\n`,
    ),
  ],
  [
    "pytest-benchmark",
    PYTEST,
    "terms.py",
    ["list(dict.fromkeys(words))", "[word for at, word in enumerate(words) if words.index(word) == at]"].map(
      (body) => `def unique(words):\n    return ${body}\n`,
    ),
  ],
])("the profiler that init writes for %s names a quadratic search", LONG, (_, files, source, [fast, slow]) => {
  const folder = initialised({ ...files, [source]: fast });
  // The tools' Python has pytest-benchmark, and the test must not install into it.
  const config = parse(readFileSync(join(folder, "pacegate.yml"), "utf8"));
  delete config.suites["pytest-benchmark"]?.setup;
  writeFiles(folder, { "pacegate.yml": JSON.stringify(config) });
  git(folder, "add", ".");
  git(folder, "commit", "-qm", "base");
  writeFiles(folder, { [source]: slow });
  const env = { ...OFFLINE, PATH: pathWith("pytest"), XDG_CACHE_HOME: scratch() };
  const { status, json, stderr } = pacegate(["run", "--against", "HEAD", "--json"], folder, { env });
  expect([status, json.explanations?.[0]?.causes[0]], stderr).toMatchObject([1, { name: "unique", file: source }]);
});
