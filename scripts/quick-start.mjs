// A small comparison spends most of its time in loading code. These three steps of the build cut that by a third.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { transformSync } from "esbuild";

/** What every comparison needs. */
const CORE = ["gate/compare", "gate/project", "reports/registry"];

/**
 * esbuild makes a chunk for each set of entry points that share a module, which would cut the core into sixty files.
 * Here each module that is loaded on demand imports the whole core, so that it stays in one.
 */
export const keepCoreWhole = {
  name: "keep-core-whole",
  setup(plugin) {
    plugin.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" && !resolveDir.includes("node_modules")
        ? { path: relative(".", join(resolveDir, path)), namespace: "on-demand" }
        : undefined,
    );
    plugin.onLoad({ filter: /^/, namespace: "on-demand" }, ({ path }) => {
      const core = path.startsWith(join("src", "cli")) ? ["cli/program"] : CORE;
      const imports = core.map((name) => `import "./src/${name}.js";`).join("");
      return { contents: `${imports} export * from ${JSON.stringify(`./${path}`)};`, resolveDir: "." };
    });
  },
};

/** commander and git's caller import child_process, which loads Node's network stack. Here it loads at its first use. */
export const lazyChildProcess = {
  name: "lazy-child-process",
  setup(plugin) {
    plugin.onResolve({ filter: /^node:child_process$/ }, ({ path }) => ({ path, namespace: "lazy" }));
    plugin.onLoad({ filter: /^/, namespace: "lazy" }, ({ path }) => ({
      contents: `module.exports = Object.create(new Proxy({}, { get: (_, key) => process.getBuiltinModule("${path}")[key] }));`,
    }));
  },
};

/** esbuild can split only ES modules, and Node loads CommonJS sooner. */
export function toCommonJs(folder) {
  const define = {
    "import.meta.filename": "__filename",
    "import.meta.dirname": "__dirname",
    "import.meta.url": "__url",
  };
  const options = { format: "cjs", platform: "node", minify: !process.env.READABLE, lineLimit: 200, define };
  for (const name of readdirSync(folder).filter((entry) => entry.endsWith(".js"))) {
    // Only the chunks are required. A user's plugin may be an ES module that needs `import()`.
    const text = readFileSync(join(folder, name), "utf8").replace(
      /\bimport\(\s*("\.\/[^"]+")\s*\)/g,
      "Promise.resolve($1).then(require)",
    );
    const banner = text.includes("import.meta.url")
      ? '"use strict";const __url = require("node:url").pathToFileURL(__filename).href;'
      : "";
    writeFileSync(join(folder, name), transformSync(text, { ...options, banner, logLevel: "warning" }).code);
  }
  // This manifest hides the package's own from the chunks, so it repeats where the fonts are.
  const manifest = { type: "commonjs", imports: { "#assets/*": "./assets/*" } };
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest)}\n`);
}
