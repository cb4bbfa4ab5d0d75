// dist/cli.js. It starts the bundled command from the bytecode that the build kept, which halves the time of a
// small comparison. Another version of Node rejects that bytecode, and compiles the source as usual.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

/** The bundles that have been started, whose bytecode the build asks for. */
export const scripts = new Map<string, Script>();

/** Returns the bundle's exports. `shared` is what it must not have a copy of its own of. */
function startBundle(name: string, shared?: unknown): unknown {
  // This file is built as CommonJS, which has `__dirname` and `require`.
  const filename = join(__dirname, `${name}.js`);
  const bytecode = `${filename}.cache`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
  scripts.set(name, script);
  return script.runInThisContext()(require, pathToFileURL(filename).href, startBundle, shared);
}

startBundle(process.argv[2] === "compare" ? "compare" : "command");
