// Builds dist/: the command, the library and its types, the config's JSON Schema, the probe, and the licences.

import { execFileSync } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { version, dependencies = {} } = JSON.parse(readFileSync("package.json", "utf8"));

const pageInputs = [];

/** `import text from "inline:NAME"` gives src/page/NAME, bundled for a browser. */
const inlinePage = {
  name: "inline-page",
  setup(plugin) {
    plugin.onResolve({ filter: /^inline:/ }, ({ path }) => ({ path: path.slice("inline:".length), namespace: "page" }));
    plugin.onLoad({ filter: /^/, namespace: "page" }, async ({ path }) => {
      const options = {
        bundle: true,
        minify: true,
        write: false,
        metafile: true,
        target: "es2022",
        legalComments: "none",
      };
      const { outputFiles, metafile } = await build({ ...options, entryPoints: [`src/page/${path}`] });
      pageInputs.push(...Object.keys(metafile.inputs));
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};

const forNode = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  logLevel: "warning",
  metafile: true,
  plugins: [inlinePage],
  // jsonc-parser's CommonJS build requires files in a way that cannot be bundled.
  mainFields: ["module", "main"],
  // Packages that cannot be bundled are `dependencies`; the bundled ones are `devDependencies`.
  external: Object.keys(dependencies),
  define: { VERSION: JSON.stringify(version) },
};
const asModule = {
  ...forNode,
  format: "esm",
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
};

/** commander loads child_process, and with it the network stack, for a feature that is not used here. */
const lazyChildProcess = {
  name: "lazy-child-process",
  setup(plugin) {
    plugin.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      importer.includes("commander") ? { path: "child_process", namespace: "lazy" } : undefined,
    );
    plugin.onLoad({ filter: /^/, namespace: "lazy" }, () => ({
      contents: 'exports.spawn = (...args) => process.getBuiltinModule("child_process").spawn(...args);',
    }));
  },
};

function buildLibrary() {
  return build({
    ...forNode,
    format: "cjs",
    entryPoints: ["src/index.ts"],
    outfile: "dist/index.js",
    banner: { js: '"use strict"; const moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
    define: { ...forNode.define, "import.meta.url": "moduleUrl" },
  });
}

function buildLauncher() {
  const banner = { js: "#!/usr/bin/env node" };
  return build({ ...forNode, format: "cjs", entryPoints: ["src/cli/launch.ts"], outfile: "dist/cli.js", banner });
}

/** `compare` is run most, on small files, and so has a bundle without the other commands. */
const onlyCompare = {
  name: "only-compare",
  setup(plugin) {
    plugin.onResolve({ filter: /^\.\/commands\// }, ({ path }) =>
      path.endsWith("/compare.js") ? undefined : { path, external: true },
    );
  },
};

/** The config's parser, with yaml and zod, is a bundle of its own, which only a project with a config pays for. */
const configApart = {
  name: "config-apart",
  setup(plugin) {
    plugin.onLoad({ filter: /config[\\/]parse\.ts$/ }, () => ({
      contents: `import * as errors from "../model/error.js";
        export const { parseConfig } = startBundle("config", errors);`,
    }));
  },
};

/** Or else the command would not know the parser's errors for its own. */
const sharedErrors = {
  name: "shared-errors",
  setup(plugin) {
    plugin.onLoad({ filter: /model[\\/]error\.ts$/ }, () => ({
      contents: "export const { PacegateError, located, messageOf } = shared;",
    }));
  },
};

/** One function, which src/cli/launch.ts compiles and calls. */
async function buildBundle(name, entry, plugins) {
  const bundle = await build({
    ...forNode,
    format: "cjs",
    entryPoints: [entry],
    write: false,
    banner: { js: '(function (require, moduleUrl, startBundle, shared) { "use strict"; const module = {};' },
    footer: { js: "return module.exports; })" },
    define: { ...forNode.define, "import.meta.url": "moduleUrl" },
    supported: { "dynamic-import": false },
    minifyWhitespace: true,
    legalComments: "none",
    lineLimit: 200,
    plugins: [inlinePage, lazyChildProcess, ...plugins],
  });
  // ASCII is read without decoding, and esbuild leaves regular expressions as they are.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  mkdirSync("dist", { recursive: true });
  writeFileSync(`dist/${name}.js`, bundle.outputFiles[0].text.replace(/[^\0-\x7f]/g, escaped));
  return bundle;
}

/** Runs a command, and keeps the bytecode of every function of one bundle that it compiled. */
function writeBytecode(name, args, cwd) {
  const warmUp = `
    process.argv = ${JSON.stringify(["node", "pacegate", ...args])};
    const { scripts } = require("./cli.js");
    process.on("exit", () => process.getBuiltinModule("fs").writeFileSync(${JSON.stringify(resolve(`dist/${name}.js.cache`))}, scripts.get("${name}").createCachedData()));`;
  writeFileSync("dist/warm-up.js", warmUp);
  execFileSync(process.execPath, [resolve("dist/warm-up.js")], { cwd, stdio: ["ignore", "ignore", "inherit"] });
  rmSync("dist/warm-up.js");
}

function warmUp() {
  const [baseline, current] = ["baseline", "current"].map((side) => resolve(`examples/kernels/${side}.csv`));
  const folder = mkdtempSync(join(tmpdir(), "pacegate-build-"));
  writeBytecode("compare", ["compare", baseline, current, "--fail-on", "none"], folder);
  writeBytecode("command", ["read", current], folder);
  writeBytecode("config", ["read", current, "--config", resolve("examples/moe/pacegate.yml")], folder);
  rmSync(folder, { recursive: true });
}

function writeLicences(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
  });
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join("\n----\n\n"));
}

async function writeSchema() {
  const outfile = "dist/schema.tmp.mjs";
  await build({ ...asModule, entryPoints: ["src/config/schema.ts"], outfile });
  const { jsonSchema } = await import(pathToFileURL(outfile));
  writeFileSync("dist/pacegate.schema.json", `${JSON.stringify(jsonSchema(), null, 2)}\n`);
  rmSync(outfile);
}

function writeTypes() {
  const manifest = createRequire(import.meta.url).resolve("typescript/package.json");
  const tsc = join(dirname(manifest), JSON.parse(readFileSync(manifest, "utf8")).bin.tsc);
  execFileSync(process.execPath, [tsc, "-p", "tsconfig.types.json"], { stdio: "inherit" });
}

rmSync("dist", { recursive: true, force: true });
const bundles = await Promise.all([
  buildLibrary(),
  buildLauncher(),
  buildBundle("command", "src/cli/main.ts", [configApart]),
  buildBundle("compare", "src/cli/main.ts", [configApart, onlyCompare]),
  buildBundle("config", "src/config/parse.ts", [sharedErrors]),
]);
chmodSync("dist/cli.js", 0o755);
// Node's loader of ES modules takes an eighth of a small comparison's time. The library can be imported either way.
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
writeLicences([...pageInputs, ...bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))]);
warmUp();
await writeSchema();
copyFileSync("probe/pacegate_probe.py", "dist/pacegate_probe.py");
writeTypes();
