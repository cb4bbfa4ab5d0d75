import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { codeOf, messageOf, PacegateError } from "../model/error.js";
import { decodeText } from "../model/text/encoding.js";
import type { Config } from "./parse.js";

export type { Config };

export const CONFIG_NAMES = ["pacegate.yml", "pacegate.yaml"];

/** The nearest config, from this folder up to the repository's root. */
function findConfig(start: string): string | undefined {
  for (let folder = start; ; folder = dirname(folder)) {
    const [file, other] = CONFIG_NAMES.map((name) => join(folder, name))
      .filter(existsSync)
      .map((path) => relative(start, path));
    if (other !== undefined) throw new PacegateError(`${other} is a second config. Merge the two into one.`, { file });
    if (file !== undefined) return file;
    if (existsSync(join(folder, ".git")) || dirname(folder) === folder) return undefined;
  }
}

function readConfig(cwd: string, file: string): Uint8Array {
  try {
    return readFileSync(resolve(cwd, file));
  } catch (error) {
    const causes: Record<string, string> = {
      ENOENT: "no such config file. Check the path given to --config.",
      EISDIR: "this is a folder. Give --config the YAML file itself.",
    };
    const cause = causes[codeOf(error) ?? ""];
    throw new PacegateError(cause ?? `cannot read the config (${messageOf(error)}). Check its path and permissions.`, {
      file,
    });
  }
}

/**
 * `given` is the config's path, or an object with the keys of pacegate.yml.
 * Without it, this loads the nearest pacegate.yml, and if there is none the config is empty.
 */
export async function loadConfig(
  cwd: string,
  given: string | object | false | undefined = findConfig(cwd),
): Promise<Config> {
  if (given === undefined || given === false) return { policy: {}, read: {}, ruleLines: [] };
  // zod and yaml take longer to load than a small comparison takes to run.
  const { parseConfig } = await import("./parse.js");
  if (typeof given === "string") return parseConfig(decodeText(readConfig(cwd, given)), given);
  // JSON is YAML, so an object gets the same checks as a file.
  return { ...parseConfig(JSON.stringify(given), "config"), ruleLines: [] };
}

/** The config's `ci.check`, as far as it can be made out in a file that may have mistakes. */
export async function checkNameIn(cwd: string, given?: string): Promise<string | undefined> {
  const { valueAt } = await import("./yaml.js");
  try {
    const name = valueAt(decodeText(readConfig(cwd, given ?? findConfig(cwd) ?? "")), ["ci", "check"]);
    return typeof name === "string" ? name : undefined;
  } catch {
    return undefined;
  }
}
