// One side of a race, and which files are its own.

import { existsSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { realPath } from "../../disk/paths.js";
import { PacegateError } from "../../model/error.js";
import type { Case } from "../../model/suite.js";

export interface Side {
  /** The top of the user's checkout. */
  checkout: string;
  /** The top of this side's files: the checkout itself for the head. */
  tree: string;
  /** This side's own folder outside both, kept between runs. */
  folder: string;
}

/** The sides cannot be kept apart. `run --against` exits 2 with it, and `run --check` falls back on the history. */
export class NotSeparable extends PacegateError {}

export function refusal({ suiteName }: Case, cause: string, advice: string): NotSeparable {
  return new NotSeparable(`the two commits cannot be kept apart in ${suiteName}: ${cause}. ${advice}`);
}

/** The way from a folder down to an absolute path, or undefined if the path is not in the folder. */
function below(folder: string, path: string): string | undefined {
  if (!isAbsolute(path)) return undefined;
  const way = relative(realPath(folder), realPath(path));
  return way.split(sep)[0] === ".." || isAbsolute(way) ? undefined : way;
}

export const isIn = (folder: string, path: string) => below(folder, path) !== undefined;

export const isHead = ({ tree, checkout }: Side) => isIn(tree, checkout);

export const isOwn = ({ tree, folder }: Side, path: string) => isIn(tree, path) || isIn(folder, path);

/** Whether a path is part of the project. A Python environment or node_modules in the checkout is not. */
export function isProjectPath(checkout: string, path: string): boolean {
  const steps = below(checkout, path)?.split(sep);
  if (!steps || steps.includes("node_modules")) return false;
  const folders = steps.filter(Boolean).map((_, at) => join(checkout, ...steps.slice(0, at + 1)));
  return !folders.some((folder) => ["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(folder, mark))));
}

/** Whether a path is part of the user's copy of the project, and this side has a copy of its own. */
export function isForeign(side: Side, path: string): boolean {
  return isProjectPath(side.checkout, path) && !isOwn(side, path);
}

/** The same place in this side's tree, for a path in the checkout. Any other path is returned as it is. */
export function counterpart(side: Side, path: string): string {
  const way = below(side.checkout, path);
  return way === undefined || isOwn(side, path) ? path : join(side.tree, way);
}
