// Runs the manual's examples, and follows its links.

import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { parseConfig } from "../src/config/parse.js";
import { pacegate, ROOT } from "./support/cli.js";
import { blocksOf, manualProject, PAGES, proseOf, textOf } from "./support/manual.js";
import { scratch } from "./support/scratch.js";

/** These have only their command and flags checked. Every other line is run. */
const NOT_RUN: Record<string, string> = {
  "pacegate report a.csv b.csv --out report.pdf --font NotoSansCJK-Regular.ttc": "needs a font of 20 MB",
};

const isOurs = (line: string) => /(^|\| |npx )pacegate /.test(line);

/** Lines of git set the scene for those of pacegate. */
function examplesOf(page: string): string[] {
  const all = blocksOf(page, "sh").flatMap((block) => block.split("\n").map((line) => line.replace(/\s+# .*/, "")));
  return all.filter((line) => isOurs(line) || line.startsWith("git fetch "));
}

test("the examples run, each page's in a fresh project", () => {
  const { dir, env } = manualProject();
  // The tutorial makes its own project, and has its own test.
  const ran = PAGES.filter((page) => page !== "docs/tutorial.md").flatMap((page) => {
    const examples = examplesOf(page).filter((line) => !NOT_RUN[line]);
    const cwd = scratch();
    if (examples.length > 0) cpSync(dir, cwd, { recursive: true });
    for (const line of examples) {
      const { status, stderr } = spawnSync("sh", ["-c", line], { cwd, env, encoding: "utf8" });
      expect.soft(isOurs(line) ? [0, 1] : [0], `${page}: ${line}\n${stderr}`).toContain(status);
      expect.soft(stderr, line).not.toMatch(/^\s+at .*:\d+/m);
      // `init` adds a store on GitHub to the config, but this project's history is in a folder.
      if (line.includes("pacegate init")) cpSync(join(dir, "pacegate.yml"), join(cwd, "pacegate.yml"));
    }
    return examples;
  });
  expect(ran.length).toBeGreaterThan(30);
});

test("the commands that are not run, and those in prose and workflows, exist with their flags", () => {
  expect(PAGES.flatMap(examplesOf)).toEqual(expect.arrayContaining(Object.keys(NOT_RUN)));
  const mentioned = PAGES.flatMap((page) => [...textOf(page).matchAll(/(?:`|npx )(pacegate [a-z][^`\n]*)/g)]);
  const helps = new Map<string, string>();
  // `pacegate barrier` is the name of a range in a profile, and the other that of a workflow's run.
  const commands = mentioned
    .map(([, line = ""]) => line)
    .filter((line) => !/^pacegate (barrier|command for)/.test(line));
  for (const line of [...Object.keys(NOT_RUN), ...commands]) {
    const [, name = "", second = ""] = line.split(" ");
    const grouped = name === "history" || name === "ci";
    const usual = name === "ci" ? "judge" : "list";
    const command = grouped ? `${name} ${/^[a-z]+$/.test(second) ? second : usual}` : name;
    const help = helps.get(command) ?? pacegate([...command.split(" "), "--help"], ROOT).stdout;
    helps.set(command, help);
    expect.soft(help, line).toContain(`Usage: pacegate ${command} `);
    for (const flag of line.match(/--[a-z][\w-]*/g) ?? []) expect.soft(help, line).toMatch(new RegExp(`${flag}[ ,\n]`));
  }
  expect(helps.size).toBeGreaterThan(12);
});

test("every config loads", () => {
  // The workflows are actionlint's to check.
  const isConfig = (block: string) => !/^jobs:|\.gitlab-ci\.yml/m.test(block);
  const configs = PAGES.flatMap((page) => blocksOf(page, "yaml").map((block) => ({ page, block })));
  const loaded = configs.filter(({ block }) => isConfig(block)).map(({ page, block }) => parseConfig(block, page));
  expect(loaded.length).toBeGreaterThan(8);
});

test("the README's program runs against the built package", () => {
  const dir = scratch({ "main.csv": "name,ms\nparse,10.5\n", "branch.csv": "name,ms\nparse,14.5\n" });
  mkdirSync(join(dir, "node_modules"));
  symlinkSync(ROOT, join(dir, "node_modules", "pacegate"), "junction");
  const source = `${blocksOf("README.md", "ts")[0]}console.log(judgement.exitCode);`;
  writeFileSync(join(dir, "example.mjs"), transformSync(source, { loader: "ts" }).code);
  const { stdout, stderr } = spawnSync(process.execPath, ["example.mjs"], { cwd: dir, encoding: "utf8" });
  expect(stdout + stderr).toMatch(/^### .*1 regressed.*\n1\n$/s);
});

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading = ""]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\p{L}\d _-]/gu, "").replaceAll(" ", "-"));
}

function linksOf(page: string) {
  const links = [...proseOf(page).matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g)];
  return links.map(([link, path, anchor]) => ({ link, target: path ? join(dirname(page), path) : page, anchor }));
}

test("every link and anchor resolves, and every page is linked to", () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(page)
      .filter(
        ({ target, anchor }) => !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
      )
      .map(({ link }) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
  const targets = new Set(PAGES.flatMap(linksOf).map(({ target }) => target));
  expect(PAGES.slice(1).filter((page) => !targets.has(join(page)))).toEqual([]);
});
