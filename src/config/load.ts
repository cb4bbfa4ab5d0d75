import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { decodeText } from "../model/encoding.js";
import { codeOf, messageOf, PacegateError } from "../model/error.js";
import type { ReadOptions } from "../model/options.js";
import type { Policy } from "../model/policy.js";
import type { CiSettings, Suite } from "../model/suite.js";

/** Keys that the file does not set are absent, so that `policy` and `read` can be spread under flags. */
export interface Config {
  file?: string;
  policy: Policy;
  read: ReadOptions;
  /** The line of each of `policy.rules`. */
  ruleLines: number[];
  store?: string;
  suite?: string;
  base?: string;
  window?: number;
  requireBaseline?: boolean;
  suites?: Record<string, Suite>;
  ci?: CiSettings;
}

const NAMES = ["pacegate.yml", "pacegate.yaml"];

/** The nearest config, from the current folder up to the repository's root. */
function findConfig(): string | undefined {
  const start = process.cwd();
  for (let folder = start; ; folder = dirname(folder)) {
    const [file, twin] = NAMES.map((name) => relative(start, join(folder, name))).filter((path) => existsSync(path));
    if (twin !== undefined) throw new PacegateError(`${twin} is a second config. Merge the two into one.`, { file });
    if (file !== undefined) return file;
    if (existsSync(join(folder, ".git")) || dirname(folder) === folder) return undefined;
  }
}

function readConfig(file: string): Uint8Array {
  try {
    return readFileSync(file);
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

/** Loads the config at `path`, or else the nearest pacegate.yml. With neither, the config is empty. */
export async function loadConfig(path?: string): Promise<Config> {
  const file = path ?? findConfig();
  if (file === undefined) return { policy: {}, read: {}, ruleLines: [] };
  const source = decodeText(readConfig(file));
  // zod and yaml take longer to load than a small comparison takes to run.
  const { parseConfig } = await import("./parse.js");
  return parseConfig(source, file);
}
