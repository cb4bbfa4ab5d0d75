// What a change touches: the config, and the suites' `paths`.

import { Ancestry, type AncestryOptions } from "../git/ancestry.js";
import { Git } from "../git/git.js";
import { PacegateError } from "../model/error.js";
import { quoted } from "../model/text/words.js";
import type { Project } from "./project.js";

const isExclusion = (path: string) => path.startsWith("!");
/** A glob that matches a folder stands for all that is in it. */
function pathspecsOf(path: string): string[] {
  const [magic, glob] = isExclusion(path) ? [":(glob,exclude)", path.slice(1)] : [":(glob)", path];
  return [magic + glob, `${magic}${glob.replace(/\/$/, "")}/**`];
}

/** The two ends of the change, fetched if the checkout lacks them. Undefined if there is no change to look at. */
async function endsOf(git: Git, options: AncestryOptions): Promise<string[] | undefined> {
  const { head = "HEAD" } = options;
  const { mergeBase, onBase } = await Ancestry.find(git, options);
  if (onBase) return undefined;
  for (const from of [mergeBase, head]) await Ancestry.find(git, { from });
  return [mergeBase, head];
}

/** The lines of the config that a change edits, with a few around them. Empty if it cannot be told. */
export async function configEdits(project: Project, change: AncestryOptions): Promise<string[]> {
  const [git, { file }] = [project.git, project.config];
  const ends = file && (await endsOf(git, change).catch(() => undefined));
  const flags = ["--no-ext-diff", "--no-color", "--diff-filter=M", "--unified=2"];
  const diff = ends && (await git.ask(["diff", ...flags, ...ends, "--", `:(literal)${project.path(file)}`]));
  const lines = diff ? diff.split("\n") : [];
  return lines.slice(lines.findIndex((line) => line.startsWith("@@")) + 1);
}

/** Whatever cannot be told counts as touched, and so does a change of the config. */
export async function untouchedSuites(project: Project, names: string[], change: AncestryOptions): Promise<string[]> {
  const limited = names.filter((name) => project.suite(name).definition?.paths?.length);
  if (limited.length === 0) return [];
  const [git, { file }] = [new Git(project.root, project.git.env), project.config];
  try {
    const ends = await endsOf(git, change);
    if (!ends) return [];
    const diff = ["diff", "--name-only", "--no-renames", "--ignore-submodules=none", ...ends, "--"];
    const touches = async (pathspecs: string[]) => (await git.output([...diff, ...pathspecs])) !== "";
    if (file && (await touches([`:(literal)${project.path(file)}`]))) return [];
    const untouched: string[] = [];
    for (const name of limited) {
      const paths = project.suite(name).definition?.paths ?? [];
      if (await touches(paths.flatMap(pathspecsOf))) continue;
      // A misspelt path would otherwise pass every change to the folder that was meant.
      const dead: string[] = [];
      for (const path of paths.filter((one) => !isExclusion(one)))
        if (!(await git.ask(["ls-files", "--", ...pathspecsOf(path)]))) dead.push(path);
      project.warn(dead.map((path) => `${name} is measured, since no file matches ${quoted(path)} of its paths.`));
      if (dead.length === 0) untouched.push(name);
    }
    return untouched;
  } catch (error) {
    if (!(error instanceof PacegateError)) throw error;
    project.warn([`every suite is measured, since it is not known which paths changed: ${error.message}`]);
    return [];
  }
}
