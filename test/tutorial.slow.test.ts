// Follows the tutorial as a reader does: block by block, with a real shell, git, npm and benchmark.

import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ENV, ROOT } from "./support/cli.js";
import { blocksOf, textOf, withoutMeasurements } from "./support/manual.js";
import { scratch } from "./support/scratch.js";

const PAGE = "docs/tutorial.md";

/** Each shell block, with the output that the page shows before the next one. */
function steps() {
  const [, ...parts] = textOf(PAGE).split(/^```sh\n/m);
  return parts.map((part) => ({
    script: part.slice(0, part.indexOf("```")),
    shown: /^```text\n(.*?)^```/ms.exec(part)?.[1] ?? "",
  }));
}

/** A package of the built command, which npm installs with no network and no second build. */
function builtPackage(): string {
  const folder = scratch({
    "package.json": JSON.stringify({ name: "pacegate", version: "0.0.0", bin: "dist/cli.js" }),
  });
  symlinkSync(join(ROOT, "dist"), join(folder, "dist"));
  return folder;
}

test("the tutorial prints what it says", { timeout: 400_000 }, () => {
  const home = scratch({ gitconfig: "[user]\nname = Your Name\nemail = you@example.com\n" });
  const project = join(home, "words");
  const env = {
    // The variables of the npm that runs the tests would point this one at pacegate's own folder.
    ...Object.fromEntries(Object.entries(ENV).filter(([name]) => !/^npm_/i.test(name))),
    GIT_CONFIG_GLOBAL: join(home, "gitconfig"),
    npm_config_offline: "true",
    npm_config_audit: "false",
  };
  const address = builtPackage();
  const statuses = steps().map(({ script, shown }, at) => {
    const options = { cwd: at === 0 ? home : project, env, encoding: "utf8" } as const;
    const { status, stdout, stderr } = spawnSync("sh", ["-ec", script.replace("GIT-URL", address)], options);
    expect(withoutMeasurements(stdout), script + stderr).toContain(withoutMeasurements(shown));
    const isRed = stdout.startsWith("FAIL");
    expect(status, script + stdout + stderr).toBe(isRed ? 1 : 0);
    return status;
  });
  expect(statuses.filter((status) => status === 1)).toHaveLength(2);

  const read = (path: string) => readFileSync(join(project, path), "utf8");
  expect(read("race.html")).toContain("plainWord");
  expect(read("dashboard.html")).toContain("search must ignore accents");
  expect(read(".github/workflows/pacegate.yml")).toBe(blocksOf(PAGE, "yaml")[0]);
});
