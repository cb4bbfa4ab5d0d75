// dist/cli.js. It starts the bundled command from the bytecode that the build kept, which halves the time of a
// small comparison. Another version of Node rejects that bytecode, and compiles the source as usual.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

// This file is built as CommonJS, which has `__dirname` and `require`.
const filename = join(__dirname, process.argv[2] === "compare" ? "compare.js" : "command.js");
const bytecode = `${filename}.cache`;
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;

export const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
script.runInThisContext()(require, pathToFileURL(filename).href);
