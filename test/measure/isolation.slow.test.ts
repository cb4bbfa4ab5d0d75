import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratch } from "../support/scratch.js";
import { twoCommits, writeFiles } from "../support/two-commits.js";

const onPath = (folder: string) => ({ PATH: `${folder}${delimiter}${process.env.PATH}` });

const project = () =>
  twoCommits((ms) => ({
    ".gitignore": "build\ndata\nnode_modules\n.venv\n",
    "bin/work": `#!/bin/sh\nprintf 'name,ms\\nwork,${ms}\\n'\n`,
    "lib/cost.js": `module.exports = ${ms};\n`,
    "package.json": JSON.stringify({ name: "work", version: "1.0.0", main: "lib/cost.js", bin: { work: "bin/work" } }),
  }));

const printRequired = (name: string) => ["node", "-p", `"name,ms\\nwork," + require("${name}")`];

describe("a variable that points into the checkout", () => {
  test("points into the base's tree for the base", () => {
    const { dir, expectApart } = project();
    expectApart({ command: "work" }, onPath(join(dir, "bin")));
    expectApart({ command: printRequired("cost") }, { NODE_PATH: join(dir, "lib") });
    expectApart({ command: '"$GITHUB_WORKSPACE/bin/work"', env: { GITHUB_WORKSPACE: dir } });
  });

  test("is recognised through a link to the checkout", () => {
    const { dir, expectApart } = project();
    const link = join(scratch(), "link");
    symlinkSync(dir, link);
    expectApart({ command: "work" }, onPath(join(link, "bin")));
  });

  test("to a build needs a set-up that makes the base's own", () => {
    const { dir, expectApart, expectRefused } = project();
    writeFiles(dir, { "build/work": readFileSync(join(dir, "bin/work"), "utf8") });
    const [suite, env] = [{ command: '"$LD_LIBRARY_PATH/work"' }, { LD_LIBRARY_PATH: join(dir, "build") }];
    expectRefused(suite, `LD_LIBRARY_PATH names ${dir}/build`, env);
    expectApart({ ...suite, setup: "mkdir -p build && cp bin/work build" }, env);
  });

  test("to the set-up's output does not let the base write in the checkout", () => {
    const { dir, expectApart } = project();
    const suite = { setup: 'mkdir -p build && cp bin/work "$OUT"', command: '"$OUT/work"' };
    expectApart(suite, { OUT: join(dir, "build") });
  });

  test("still finds ignored data, tools and packages", () => {
    const { dir, expectApart } = project();
    writeFiles(dir, {
      "data/input.txt": "1\n",
      ".venv/pyvenv.cfg": "",
      ".venv/bin/first": '#!/bin/sh\nexec "$@"\n',
      "node_modules/.bin/second": '#!/bin/sh\nexec "$@"\n',
    });
    const env = { ...onPath(`${dir}/.venv/bin:${dir}/node_modules/.bin`), DATA_PATH: join(dir, "data") };
    const command = `test -f "$DATA_PATH/input.txt" -a -f ${dir}/data/input.txt; ${dir}/.venv/bin/first first second bin/work`;
    expectApart({ command }, env);
  });
});

describe("a link into the checkout", () => {
  test("on PATH is refused", () => {
    const [{ dir, expectRefused }, bin] = [project(), scratch()];
    symlinkSync(join(dir, "bin/work"), join(bin, "work"));
    expectRefused({ command: "nice -n 5 work" }, `leads to ${dir}/bin/work`, onPath(bin));
  });

  test("among shared packages is refused", () => {
    const { dir, expectRefused } = project();
    mkdirSync(join(dir, "node_modules/@team"), { recursive: true });
    symlinkSync("../../lib", join(dir, "node_modules/@team/lib"));
    const env = { NODE_PATH: join(dir, "node_modules") };
    expectRefused({ command: printRequired("@team/lib/cost") }, `leads to ${dir}/lib`, env);
  });
});

describe("each side has its own", () => {
  test("build folder, and the head keeps the user's", () => {
    const [{ expectApart }, target] = [project(), scratch()];
    const setup = 'mkdir -p "$CARGO_TARGET_DIR" && cp bin/work "$CARGO_TARGET_DIR"';
    expectApart({ setup, command: '"$CARGO_TARGET_DIR/work"' }, { CARGO_TARGET_DIR: target });
    expect(readFileSync(join(target, "work"), "utf8")).toContain("200");
  });

  test.each([
    ["go", "$GOBIN"],
    ["cargo", "$CARGO_INSTALL_ROOT/bin"],
    ["pipx", "$PIPX_BIN_DIR"],
  ])("place for `%s install`, even from a script", (tool, place) => {
    const [{ expectApart }, shared] = [twoCommitsWith(`${tool} install .`), scratch()];
    const tools = scratch();
    writeFiles(tools, { [tool]: `#!/bin/sh\nmkdir -p "${place}" && cp work.sh "${place}/work"\n` });
    const env = { ...onPath(tools), GOBIN: shared, CARGO_INSTALL_ROOT: shared, PIPX_BIN_DIR: shared };
    expectApart({ setup: "./setup", command: "work" }, env);
    expect(readdirSync(shared)).toEqual([]);
  });

  test("place for `npm link`", () => {
    const [{ expectApart }, prefix] = [project(), scratch()];
    expectApart({ setup: "npm link", command: "work" }, { npm_config_prefix: prefix });
    expect(readdirSync(prefix)).toEqual([]);
  });
});

function twoCommitsWith(setup: string) {
  return twoCommits((ms) => ({
    setup: `#!/bin/sh\n${setup}\n`,
    "work.sh": `#!/bin/sh\nprintf 'name,ms\\nwork,${ms}\\n'\n`,
  }));
}

test("what cannot be kept apart is refused before anything runs", () => {
  const [{ dir, expectRefused }, shared] = [project(), scratch()];
  writeFiles(dir, { "build/work": "#!/bin/sh\n" });
  const refused: [{ setup?: string; [key: string]: unknown }, string][] = [
    [{ command: `sh ${dir}/bin/work` }, "Write a relative path"],
    [{ command: `${dir}/build/work` }, "is in your checkout"],
    [{ command: `cd ${dir} && bin/work` }, "is in your checkout"],
    [{ command: `LD_LIBRARY_PATH=/usr/lib:${dir}/build bin/work` }, "is in your checkout"],
    [{ command: `sh -c 'cd "${dir}/bin"; ./work'` }, "is in your checkout"],
    [{ cwd: shared }, "its `cwd`"],
    [{ results: `${shared}/out.csv` }, "its `results`"],
    [{ setup: `cmake -S . -B ${shared}` }, "builds both in one folder"],
    [{ setup: 'cmake -S . -B "$SHARED/build"' }, "builds both in one folder"],
    [{ setup: "cargo build --target-dir ~/target" }, "builds both in one folder"],
    [{ setup: `CARGO_TARGET_DIR=${shared} cargo build` }, "move it to the suite's `env`"],
    [{ command: `${shared}/release/work`, env: { CARGO_TARGET_DIR: shared } }, "Start the path with $CARGO_TARGET_DIR"],
    [{ setup: `cc -o ${shared}/work work.c`, command: `${shared}/work` }, "the setup commands of both would write"],
    [{ setup: "cmake -B ../build", command: "../build/work" }, "outside the repository"],
    [{ setup: "make -j2 && make install" }, 'PREFIX="$PWD/install"'],
    [{ setup: `make install PREFIX=${shared}` }, "installs both in one place"],
    [{ setup: "cmake --install build" }, "installs both in one place"],
    [{ setup: `${shared}/bin/python -m pip install -e .` }, "one Python environment"],
    [{ setup: `${shared}/bin/pip install .` }, "one Python environment"],
    [{ setup: `. ${shared}/bin/activate; pip install .` }, "one Python environment"],
    [{ setup: "pip install --user -e ." }, "Leave out sudo, --user and --system"],
    [{ setup: `pip install --target ${shared} .` }, "Leave the absolute path out"],
    [{ setup: "go install ./cmd/work", command: '"$(go env GOPATH)/bin/work"' }, "by its name alone"],
    [{ setup: "yarn link" }, "Write `npm link`"],
    [{ setup: "docker build -t work ." }, "--iidfile"],
  ];
  for (const [suite, message] of refused) {
    // If a refusal were missed, `exit` would keep the real installers from running.
    const setup = `touch ${shared}/ran; exit 1; ${suite.setup ?? ""}`;
    expectRefused({ command: "bin/work", ...suite, setup }, message, { SHARED: shared });
  }
  expect(existsSync(join(shared, "ran"))).toBe(false);
});

test("data, scratch files, system programs and installs in the tree are not refused", () => {
  const [{ expectApart }, shared] = [project(), scratch()];
  const setup = [
    `echo 1 > ${shared}/input.txt 2> /dev/null # make install`,
    'if false; then cmake -S . -B "$PWD/build" -DDATA=/srv/data; make install PREFIX="$PWD/install"; fi',
    "if false; then sudo apt-get install -y make; fi",
  ].join("\n");
  expectApart({ setup, command: `cp ${shared}/input.txt ${shared}/scratch; /bin/sh bin/work --data=${shared}` });
});
