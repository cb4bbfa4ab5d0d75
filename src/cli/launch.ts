// dist/cli.js. It starts the bundled command from the bytecode that the build kept, which halves the time of a
// small comparison. Another version of Node rejects that bytecode, and compiles the source as usual.

// Importing a built-in module evaluates all of its lazy exports, which costs as much again.
const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { fileURLToPath } = process.getBuiltinModule("node:url");
const { Script } = process.getBuiltinModule("node:vm");

const filename = fileURLToPath(new URL(process.argv[2] === "compare" ? "compare.js" : "command.js", import.meta.url));
const bytecode = `${filename}.cache`;
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;

export const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
script.runInThisContext()(createRequire(filename), import.meta.url);
