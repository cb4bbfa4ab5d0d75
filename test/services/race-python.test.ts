import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { ENV, pacegate, ROOT } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { scratch } from "../support/scratch.js";
import { OFFLINE, twoCommits, writeFiles } from "../support/two-commits.js";

const PYTHON = join(ROOT, ".tools/python/bin/python");
const IGNORED = "__pycache__\n*.egg-info\nbuild\n.venv\n*.so\n";
const PYPROJECT = `[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"

[project]
name = "Slow-Work"
version = "1.0"
dependencies = ["torch"]
`;
/** With a package beside other folders, setuptools installs a finder. With one in src/, it writes a path. */
const FLAT = `${PYPROJECT}[tool.setuptools]\npackages = ["work"]\n`;

/** The user's environment: a scratch one that sees the packages of .tools/python. */
function userEnvironment(folder = scratch()) {
  execFileSync(PYTHON, ["-m", "venv", "--system-site-packages", "--without-pip", folder]);
  const env = { ...OFFLINE, VIRTUAL_ENV: folder, PATH: `${folder}/bin${delimiter}${process.env.PATH}` };
  const python = (cwd: string, ...args: string[]) =>
    execFileSync("python", args, { cwd, env: { ...ENV, ...env }, encoding: "utf8", stdio: "pipe" });
  const contents = () =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => !name.includes("__pycache__") && lstatSync(join(folder, name)).isFile())
      .map(
        (name) =>
          `${name} ${createHash("sha256")
            .update(readFileSync(join(folder, name)))
            .digest("hex")}`,
      );
  return {
    folder,
    env,
    contents,
    python,
    install: (cwd: string, ...args: string[]) => python(cwd, "-m", "pip", "install", ...args),
  };
}

test("a project made by init is red for +30% and green for its README", { timeout: 400_000 }, () => {
  const source = (ms: number) => ({
    "src/work/__init__.py": `import time\ndef run():\n    time.sleep(${ms / 1000})\n`,
  });
  const dir = repository({
    ".gitignore": IGNORED,
    "pyproject.toml": `${PYPROJECT}[tool.pytest.ini_options]\naddopts = "--benchmark-max-time=0.2"\n`,
    "tests/test_work.py": "import work\ndef test_run(benchmark):\n    benchmark(work.run)\n",
    ...source(20),
  });
  const user = userEnvironment();
  // conda-forge's pytest-benchmark has a dependency under another name, which pip would try to download.
  const env = { ...user.env, XDG_CACHE_HOME: scratch(), PIP_NO_DEPS: "1" };
  const commit = (files: Record<string, string>) => {
    writeFiles(dir, files);
    git(dir, "add", ".");
    git(dir, "commit", "-q", "-m", "change");
  };
  commit({ "README.md": "Work.\n" });
  expect(pacegate(["init"], dir, { env }).status).toBe(0);
  expect(readFileSync(join(dir, "pacegate.yml"), "utf8")).toContain("pip install -e .");
  commit({});
  user.install(dir, "-e", ".");
  const before = user.contents();
  const check = (branch: string, files: Record<string, string>) => {
    git(dir, "checkout", "-q", "-b", branch, "main");
    commit(files);
    const { status, json, stderr } = pacegate(["run", "--check", "--json"], dir, { env });
    expect(user.contents()).toEqual(before);
    return {
      status,
      stderr,
      outcome: json.outcome,
      row: json.rows.find(({ verdict }: { verdict: string }) => verdict !== "ungated"),
    };
  };
  expect(check("slower", source(26))).toMatchObject({ status: 1, row: { verdict: "regressed", method: "paired" } });
  expect(check("words", { "README.md": "More work.\n" })).toMatchObject({
    status: 0,
    outcome: "pass",
    row: { verdict: "unchanged", method: "paired" },
  });
  expect(user.python(scratch(), "-c", "import work; print(work.__file__)")).toContain(dir);
});

const BENCH = `import importlib.util, sys, work
assert sys.base_prefix in importlib.util.find_spec("torch").origin
print(f"name,ms\\nwork,{work.MS}")
`;
const INSTALLERS = {
  Makefile: "PIP = pip\ndevelop:\n\t@$(PIP) install -e .\n",
  "prepare.py": 'import subprocess, sys\nsubprocess.check_call([sys.executable, "-m", "pip", "install", "-e", "."])\n',
};
const command = "python bench/run.py";

const project = (layout: "src" | "flat" = "src", more: Record<string, string> = {}) =>
  twoCommits((ms) => ({
    ".gitignore": IGNORED,
    "pyproject.toml": layout === "src" ? PYPROJECT : FLAT,
    [`${layout === "src" ? "src/" : ""}work/__init__.py`]: `MS = ${ms}\n`,
    "bench/run.py": BENCH,
    ...more,
  }));

describe("a set-up that installs the project", () => {
  test.each([
    ["pip install -e .", "src"],
    ["python -m pip install -e .", "flat"],
    ["pip install .", "src"],
    ["make develop", "src"],
    ["python prepare.py", "src"],
  ] as const)("with `%s` (%s) wins over the user's copy, and leaves it alone", (setup, layout) => {
    const { dir, expectApart } = project(layout, INSTALLERS);
    const user = userEnvironment();
    user.install(dir, ".");
    const before = user.contents();
    expectApart({ setup, command }, user.env);
    expect(user.contents()).toEqual(before);
  });

  test("runs the user's console scripts under the side's interpreter, in a folder with spaces", () => {
    const { expectApart } = project("src", { "bench/test_run.py": `${BENCH}def test(): pass\n` });
    const user = userEnvironment(join(scratch(), "my env"));
    const env = { ...user.env, XDG_CACHE_HOME: join(scratch(), "my cache") };
    expectApart({ setup: "pip install -e .", command: "pytest -qs bench/test_run.py | grep ," }, env);
  });

  test("in a wheel of the same version is installed again in the next race", () => {
    const [{ dir, call, expectApart }, { env }] = [project(), userEnvironment()];
    const suite = { setup: "pip wheel --no-deps -w build/wheels . && pip install build/wheels/*.whl", command };
    writeFiles(dir, { "src/work/__init__.py": "MS = 100 + 0\n" });
    expect(call(["run", "--against", "HEAD^"], suite, env).status).toBe(0);
    git(dir, "checkout", "src");
    expectApart(suite, env);
  });

  test("with uv shows it the user's packages, for as long as the set-up runs", () => {
    const [{ expectApart }, user, tools] = [project(), userEnvironment(), scratch()];
    // Like uv, this stand-in looks for torch only in the environment that it installs to.
    const found = 'ls -d "$VIRTUAL_ENV"/lib/*/site-packages/torch-*.dist-info';
    writeFiles(tools, { uv: `#!/bin/sh\n${found} && exec "$@"\n` });
    const env = { ...user.env, PATH: `${tools}${delimiter}${user.env.PATH}` };
    expectApart({ setup: "uv pip install -e .", command: `! ${found} 2> /dev/null && ${command}` }, env);
  });

  test("past the side's environment is refused", () => {
    const [{ expectRefused }, user] = [
      project("src", { "setup.sh": '"$OWN_PYTHON" -m pip install -e .\n' }),
      userEnvironment(),
    ];
    const env = { ...user.env, OWN_PYTHON: join(user.folder, "bin/python") };
    expectRefused({ setup: "sh setup.sh", command }, "a setup command has installed slow_work", env);
  });

  test("is done for each commit that bisect tries", () => {
    const [{ dir, call }, user] = [project(), userEnvironment()];
    const slower = git(dir, "rev-parse", "HEAD");
    git(dir, "commit", "-q", "--allow-empty", "-m", "nothing");
    user.install(dir, "-e", ".");
    const { json } = call(["bisect", "HEAD~2", "HEAD"], { setup: "pip install .", command }, user.env);
    expect(json.commit).toBe(slower);
  });
});

describe("with no set-up", () => {
  test.each(["src", "flat"] as const)("an editable install (%s) in an environment in the checkout works", (layout) => {
    const { dir, expectApart, expectRefused } = project(layout);
    const user = userEnvironment(join(dir, ".venv"));
    user.install(dir, "-e", ".");
    const before = user.contents();
    expectApart({ command }, user.env);
    expectRefused({ command: `${dir}/.venv/bin/${command}` }, `imports from ${dir}/`, user.env);
    expect(user.contents()).toEqual(before);
  });

  test("an egg-link and PYTHONPATH lead to the base's tree", () => {
    const [{ dir, expectApart }, user] = [project(), userEnvironment()];
    expectApart({ command }, { ...user.env, PYTHONPATH: join(dir, "src") });
    const site = user.python(dir, "-c", "import site; print(site.getsitepackages()[0])").trim();
    writeFiles(site, { "Slow-Work.egg-link": `${dir}/src\n../`, "easy-install.pth": `${dir}/src\n` });
    expectApart({ command }, user.env);
  });

  test("a plain install is refused, unless PYTHONPATH comes before it", () => {
    const [{ dir, expectApart, expectRefused }, user] = [project(), userEnvironment()];
    user.install(dir, ".");
    expectRefused({ command }, `both would import work from ${user.folder}`, user.env);
    expectRefused({ setup: "pip install torch", command }, "both would import work", user.env);
    expectApart({ command, env: { PYTHONPATH: "src" } }, user.env);
  });

  test("an install of another clone is refused", () => {
    const [{ expectRefused }, other, user] = [project(), project().dir, userEnvironment()];
    user.install(other, "-e", ".");
    expectRefused({ command }, `both would import work from ${other}`, user.env);
  });

  test("an extension that only the checkout has built is refused", () => {
    const [{ dir, expectRefused }, user] = [project(), userEnvironment()];
    user.install(dir, "-e", ".");
    writeFiles(dir, { "src/work/fast.so": "" });
    expectRefused({ command }, "fast.so is built only in your checkout", user.env);
  });
});
