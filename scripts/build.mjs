// Builds dist/: the command, the library and its types, the config's JSON Schema, the probe, the built action, and the licences.

import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { manifests } from "./built-action.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { version, dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

const CORE = ["gate/compare", "gate/project", "reports/registry"];

/** Every file that went into dist/, from which the list of licences is made. */
const bundled = [];

async function bundle(options) {
  const { metafile, outputFiles } = await build({ bundle: true, metafile: true, logLevel: "warning", ...options });
  bundled.push(...Object.keys(metafile.inputs));
  return outputFiles?.[0].text;
}

/** `import text from "inline:NAME"` gives src/page/NAME, bundled for a browser. */
const inlinePage = {
  name: "inline-page",
  setup(plugin) {
    const forBrowser = { minify: true, write: false, target: "es2022", legalComments: "none" };
    plugin.onResolve({ filter: /^inline:/ }, ({ path }) => ({ path: path.slice("inline:".length), namespace: "page" }));
    plugin.onLoad({ filter: /^/, namespace: "page" }, async ({ path }) => ({
      contents: await bundle({ ...forBrowser, entryPoints: [`src/page/${path}`] }),
      loader: "text",
    }));
  },
};

/**
 * esbuild makes a chunk for each set of entry points that share a module, which would cut what every comparison needs
 * into sixty files. Here each module that is loaded on demand imports all of that code, so it stays in one quick file.
 */
const keepCoreWhole = {
  name: "keep-core-whole",
  setup(plugin) {
    plugin.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" ? { path: relative(".", join(resolveDir, path)), namespace: "on-demand" } : undefined,
    );
    plugin.onLoad({ filter: /^/, namespace: "on-demand" }, ({ path }) => {
      const core = path.startsWith(join("src", "cli")) ? ["cli/program"] : CORE;
      const imports = core.map((name) => `import "./src/${name}.js";`).join("");
      return { contents: `${imports} export * from ${JSON.stringify(`./${path}`)};`, resolveDir: "." };
    });
  },
};

/** Importing these modules of Node's loads its streams and network stack. Here they load when they are first used. */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup(plugin) {
    plugin.onResolve({ filter: /^node:(fs|util|child_process)$/ }, ({ path }) => ({ path, namespace: "lazy" }));
    plugin.onLoad({ filter: /^/, namespace: "lazy" }, ({ path }) => ({
      contents: `module.exports = Object.create(new Proxy({}, { get: (_, key) => process.getBuiltinModule("${path}")[key] }));`,
    }));
  },
};

async function writeSchema() {
  const source = await bundle({ entryPoints: ["src/config/schema.ts"], format: "esm", platform: "node", write: false });
  const { jsonSchema } = await import(`data:text/javascript,${encodeURIComponent(source)}`);
  writeFileSync("dist/pacegate.schema.json", `${JSON.stringify(jsonSchema(), null, 2)}\n`);
}

function writeLicences(into) {
  const folders = new Set(bundled.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
  });
  writeFileSync(join(into, "THIRD-PARTY-LICENSES.txt"), notices.join("\n----\n\n"));
}

const FOR_NODE = {
  // No module may use top-level await, or else `require("pacegate")` fails.
  format: "esm",
  platform: "node",
  target: "node20.19",
  // jsonc-parser's CommonJS build requires files in a way that cannot be bundled.
  mainFields: ["module", "main"],
  // Bundled CommonJS packages still read `__filename`, and call `require` for Node's own modules.
  define: { VERSION: JSON.stringify(version), __filename: "import.meta.filename" },
  banner: { js: "#!/usr/bin/env node\nconst require = process.getBuiltinModule;" },
  // Less text starts sooner. To read a stack trace, build with SOURCE_MAPS=1 and run Node with --enable-source-maps.
  minify: true,
  lineLimit: 200,
  legalComments: "none",
  plugins: [inlinePage],
};

/** One file that needs no packages, for `init` to put in a project. It has every store, and writes no PDF or PNG. */
async function writeAction() {
  const external = Object.keys(dependencies).filter((name) => /pdf|fonts|resvg/.test(name));
  await bundle({ ...FOR_NODE, entryPoints: ["src/cli/main.ts"], outfile: "dist/action/pacegate.mjs", external });
  for (const [name, text] of Object.entries(manifests("./.github/pacegate/run"))) {
    mkdirSync(dirname(join("dist/action", name)), { recursive: true });
    writeFileSync(join("dist/action", name), text);
  }
  writeLicences("dist/action");
  copyFileSync("LICENSE", "dist/action/LICENSE");
}

rmSync("dist", { recursive: true, force: true });
await bundle({
  ...FOR_NODE,
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts", program: "src/cli/program.ts" },
  outdir: "dist",
  // The command and the library share their chunks, and each `import()` loads one on demand.
  splitting: true,
  plugins: [inlinePage, keepCoreWhole, lazyBuiltins],
  sourcemap: process.env.SOURCE_MAPS === "1",
  // Packages that are large or cannot be bundled are `dependencies`; the bundled ones are `devDependencies`.
  external: Object.keys(dependencies),
});
chmodSync("dist/cli.js", 0o755);
await writeSchema();
writeLicences("dist");
await writeAction();
copyFileSync("probe/pacegate_probe.py", "dist/pacegate_probe.py");
// The types come last: scripts/install-action.sh takes them as proof of a finished build.
const tsc = fileURLToPath(new URL("bin/tsc", import.meta.resolve("typescript/package.json")));
execFileSync(process.execPath, [tsc, "-p", "tsconfig.types.json"], { stdio: "inherit" });
