// What a Python interpreter has installed, and where it would import from.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Workspace } from "../../model/workspace.js";
import { namesIn, startOf } from "../files.js";

export interface Interpreter {
  executable: string;
  version: string;
  /** `sys.path`, without the current folder. */
  path: string[];
  /** Its folders of packages, in the order in which they are searched. */
  sites: string[];
  /** Where it installs packages. */
  target: string;
  /** Its folders of console scripts. */
  scripts: string[];
  /** For each module that was asked about, the file or folders that it would be imported from. */
  origins: Record<string, string[]>;
}

interface Distribution {
  name: string;
  site: string;
  /** Its .dist-info or .egg-info. */
  info: string;
  /** The folder or archive on this machine that it was installed from. */
  source?: string;
  editable: boolean;
}

const PROBE = `
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import importlib.util, json, os, site, sysconfig
def origin(name):
    try:
        spec = importlib.util.find_spec(name)
        return [os.path.abspath(path) for path in spec.submodule_search_locations or [spec.origin]]
    except Exception:
        return []
sites = site.getsitepackages() + [site.getusersitepackages()]
folder = "Scripts" if os.name == "nt" else "bin"
prefixes = [site.getuserbase()] * bool(site.ENABLE_USER_SITE) + site.PREFIXES
print("\\n" + json.dumps(dict(
    executable=sys.executable, version=sys.version, path=sys.path, target=sysconfig.get_path("purelib"),
    sites=[entry for entry in sys.path if entry in sites],
    scripts=[sysconfig.get_path("scripts")] + [os.path.join(prefix, folder) for prefix in prefixes],
    origins={name: origin(name) for name in sys.argv[1:]},
)))`;

export async function runPython(python: string, args: string[], { cwd, env }: Workspace): Promise<string> {
  return (await promisify(execFile)(python, args, { cwd, env, timeout: 120_000 })).stdout;
}

/** Undefined if the interpreter does not start, in which case no benchmark can use it either. */
export async function probe(python: string, at: Workspace, modules: string[] = []): Promise<Interpreter | undefined> {
  try {
    return JSON.parse(/^\{"executable".*/m.exec(await runPython(python, ["-c", PROBE, ...modules], at))?.[0] ?? "");
  } catch {
    return undefined;
  }
}

/** Packaging treats case, dashes, dots and underscores in a name alike. */
export const normalName = (name: string) => name.toLowerCase().replace(/[-_.]+/g, "_");

function sourceOf(info: string): Pick<Distribution, "source" | "editable"> {
  try {
    const { url, dir_info } = JSON.parse(startOf(join(info, "direct_url.json")));
    return { source: fileURLToPath(url), editable: dir_info?.editable === true };
  } catch {
    return { editable: false };
  }
}

export function distributionsIn(sites: string[]): Distribution[] {
  return sites.flatMap((site) =>
    namesIn(site)
      .filter((entry) => /\.(dist-info|egg-info|egg)$/.test(entry))
      .map((entry) => {
        const [name, info] = [normalName(entry.replace(/-\d.*|\.[\w-]+$/, "")), join(site, entry)];
        return { name, site, info, ...sourceOf(info) };
      }),
  );
}

/** The files that a distribution installed, as paths from its site. */
export function filesOf({ info }: Distribution): string[] {
  return startOf(join(info, "RECORD"), 2 ** 26).match(/^[^,\r\n]+(?=,)/gm) ?? [];
}

/** The top-level modules of a distribution. Many packages install a stray `tests`, so that tells nothing. */
export function modulesOf(distribution: Distribution): string[] {
  const listed = startOf(join(distribution.info, "top_level.txt")).split(/\s+/);
  const recorded = distribution.editable ? [] : filesOf(distribution).filter((file) => /\.(py|so|pyd)$/.test(file));
  const names = new Set([distribution.name, ...listed, ...recorded.map((file) => file.replace(/[/.].*/, ""))]);
  return [...names].filter((name) => /^(?!__|(tests?|docs|examples|benchmarks)$)\w+$/.test(name));
}
