// The files that a command names, such as its script or its program. They show what else it depends on.

import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Params } from "../model/names.js";
import { type CommandLine, fill } from "../model/suite.js";
import { fileAt } from "./files.js";

const MAX_SCRIPT = 2 ** 20;
const SCRIPT = /\.(sh|bash|py|[cm]?js)$/;

const wordsIn = (text: string) => text.split(/[\s"'`;&|=(),]+/).filter(Boolean);

export const wordsOf = (command: CommandLine, params: Params) =>
  [command].flat().flatMap((text) => wordsIn(fill(text, params)));

/** The text of the small files that a command names, and of the scripts that its scripts name. */
export function scriptsOf(command: CommandLine, params: Params, cwd: string): string[] {
  const paths = new Set(wordsOf(command, params).map((word) => resolve(cwd, word)));
  const texts: string[] = [];
  for (const path of paths) {
    if ((fileAt(path)?.size ?? Number.POSITIVE_INFINITY) > MAX_SCRIPT) continue;
    let text: string;
    try {
      text = readFileSync(path, "latin1");
    } catch {
      continue;
    }
    texts.push(text);
    if (!SCRIPT.test(path) && !text.startsWith("#!")) continue;
    // A script often finds its neighbour through a variable, as in "$HERE/serve.sh".
    for (const word of wordsIn(text).filter((one) => SCRIPT.test(one)))
      paths.add(resolve(cwd, word)).add(resolve(dirname(path), basename(word)));
  }
  return texts;
}
