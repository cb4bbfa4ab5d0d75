// Races real Go and Vitest projects that `init` has set up. Their benchmarks sleep, which is steady on shared cores.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Comparison } from "../../src/model/comparison.js";
import { ENV, ROOT } from "../support/cli.js";
import { pacegateProcess } from "../support/cli-async.js";
import { git } from "../support/git.js";
import { program } from "../support/programs.js";
import { scratch } from "../support/scratch.js";
import { initialised } from "../support/workflows.js";

interface Project {
  /** Each benchmark adds a line to the file RAN when it runs: "victim", or a line that starts with "other". */
  files: Record<string, string>;
  env(): Record<string, string>;
  /** The file whose 20 is the victim's milliseconds, and the victim's name. */
  source: string;
  victim: string;
}

const goPackage = (name: string, body: string) => `package ${name}

import (
	"os"
	"testing"
	"time"
)

func note(line string) {
	file, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_WRONLY, 0)
	defer file.Close()
	file.WriteString(line + "\\n")
}

func nap(line string, ms time.Duration) func(*testing.B) {
	return func(b *testing.B) {
		note(line)
		b.ResetTimer()
		for i := 0; i < b.N; i++ {
			time.Sleep(ms * time.Millisecond)
		}
		b.StopTimer()
	}
}

${body}
`;

const GO: Project = {
  files: {
    "go.mod": "module example.test/shop\n\ngo 1.21\n",
    "cart/cart.go": "package cart\n\nconst Delay = 20\n",
    "cart/cart_test.go": goPackage(
      "cart",
      `func BenchmarkTotal(b *testing.B) {
	b.Run("items=[1]", nap("other", 20))
	b.Run("it's (big) $HOME", nap("victim", Delay))
}`,
    ),
    "stock/stock_test.go": goPackage(
      "stock",
      `func init() { note("other package") }

func BenchmarkCount(b *testing.B) { nap("other", 20)(b) }`,
    ),
  },
  env: () => ({
    PATH: dirname(program("go")) + delimiter + process.env.PATH,
    // The usual build cache is kept, since compiling the standard library again would take most of the test's time.
    GOCACHE: execFileSync(program("go"), ["env", "GOCACHE"], { env: ENV, encoding: "utf8" }).trim(),
    // The test is quick only if the aligned build keeps the user's own flags.
    GOFLAGS: "-benchtime=1x",
    GOPROXY: "off",
    GOTOOLCHAIN: "local",
  }),
  source: "cart/cart.go",
  victim: "BenchmarkTotal/it's_(big)_$HOME",
};

const VITEST: Project = {
  files: {
    "package.json": JSON.stringify({
      type: "module",
      devDependencies: { vitest: `file:${join(ROOT, "node_modules/vitest")}` },
    }),
    ".gitignore": "node_modules\npackage-lock.json\n",
    "delay.js": "export const DELAY = 20;\n",
    "nap.js": `import { appendFileSync } from "node:fs";
      export const nap = (line, ms) => [
        () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms),
        {
          time: 0, iterations: 7, warmupTime: 0, warmupIterations: 0,
          setup: (_, mode) => mode === "run" && appendFileSync(process.env.RAN, line + "\\n"),
        },
      ];`,
    "cart.bench.js": `import { bench, describe } from "vitest";
      import { DELAY } from "./delay.js";
      import { nap } from "./nap.js";
      describe("total", () => {
        bench("items=[1]", ...nap("other", 20));
        bench("it's (big) $HOME", ...nap("victim", DELAY));
      });`,
    "stock.bench.js": `import { bench } from "vitest";
      import { nap } from "./nap.js";
      bench("count", ...nap("other", 20));`,
  },
  env: () => ({ npm_config_offline: "true", npm_config_audit: "false", npm_config_update_notifier: "false" }),
  source: "delay.js",
  victim: "cart.bench.js > total > it's (big) $HOME",
};

/** Commits an edit on a branch, and checks it with no history. */
async function checkBranch({ files, env }: Project, path: string, edit: (text: string) => string) {
  const folder = initialised({ ...files, "README.md": "A shop.\n" });
  git(folder, "add", ".");
  git(folder, "commit", "-qm", "base");
  git(folder, "checkout", "-qb", "topic");
  writeFileSync(join(folder, path), edit(readFileSync(join(folder, path), "utf8")));
  git(folder, "commit", "-qam", "head");
  const log = join(scratch({ ran: "" }), "ran");
  const variables = { ...env(), RAN: log, XDG_CACHE_HOME: scratch() };
  // The store that init writes is on GitHub.
  const args = ["run", "--check", "--store", scratch(), "--json"];
  const { status, stdout, stderr } = await pacegateProcess(args, folder, variables);
  expect(stdout, stderr).toMatch(/^\{/);
  const { rows, outcome }: Comparison = JSON.parse(stdout);
  return { status, outcome, rows, stderr, ran: readFileSync(log, "utf8").trim().split("\n") };
}

describe.each([
  ["Go", GO],
  ["Vitest", VITEST],
])("a %s project", { timeout: 300_000 }, (_, project) => {
  test("is red for +30%, and the later pairs run only the slower benchmark", async () => {
    const { status, rows, stderr, ran } = await checkBranch(project, project.source, (text) =>
      text.replace("20", "26"),
    );
    expect(status, stderr).toBe(1);
    expect(rows.filter(({ verdict, metric }) => verdict === "regressed" && metric === "time")).toMatchObject([
      { benchmark: expect.stringContaining(project.victim), method: "paired", change: expect.closeTo(0.3, 0.7) },
    ]);
    // A whole run has two other benchmarks for each victim.
    const victims = ran.filter((line) => line === "victim").length;
    expect(ran.length - victims).toBeLessThan(1.5 * victims);
  });

  test("is green for a change to the README", async () => {
    const { status, outcome, rows, stderr } = await checkBranch(project, "README.md", (text) => `${text}It is fast.\n`);
    expect([status, outcome], stderr).toEqual([0, "pass"]);
    expect(rows.filter(({ metric }) => metric === "time").map(({ method }) => method)).toEqual(Array(3).fill("paired"));
  });
});
