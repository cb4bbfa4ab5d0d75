// Builds dist/: the command, the library and its types, the config's JSON Schema, the probe, the built action, and the licences.

import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { build } from "rolldown";
import { manifests } from "./built-action.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { version } = JSON.parse(readFileSync("package.json", "utf8"));

/** What PDF and PNG reports read at run time: its path in dist/, and where it comes from. */
const ASSETS = {
  "assets/DejaVuSans.ttf": "node_modules/dejavu-fonts-ttf/ttf/DejaVuSans.ttf",
  "assets/DejaVuSans-Bold.ttf": "node_modules/dejavu-fonts-ttf/ttf/DejaVuSans-Bold.ttf",
  "assets/resvg.wasm": "node_modules/@resvg/resvg-wasm/index_bg.wasm",
  // pdfkit's font library looks for this beside its own code.
  "data.trie": "node_modules/unicode-properties/data.trie",
};

/** Every file that went into dist/, from which the list of licences is made. */
const bundled = [];

/** One source file with all that it imports, as text. */
function bundledText(path, options) {
  const { metafile, outputFiles } = buildSync({
    entryPoints: [path],
    bundle: true,
    write: false,
    metafile: true,
    ...options,
  });
  bundled.push(...Object.keys(metafile.inputs));
  return outputFiles[0].text;
}

/** `import text from "inline:NAME"` gives src/page/NAME, bundled for a browser. */
const inlinePage = {
  name: "inline-page",
  resolveId: { filter: { id: /^inline:/ }, handler: (id) => id },
  load: {
    filter: { id: /^inline:/ },
    handler: (id) => ({
      code: bundledText(id.replace("inline:", "src/page/"), { minify: true, target: "es2022", legalComments: "none" }),
      moduleType: "text",
    }),
  },
};

/** Bundles the program for Node. READABLE=1 keeps the names, for reading a stack trace or a profile. */
async function bundle({ alias, ...options }, output) {
  const { output: chunks } = await build({
    platform: "node",
    // jsonc-parser's CommonJS build requires files in a way that cannot be bundled.
    resolve: { mainFields: ["module", "main"], alias },
    transform: { target: "node20.19", define: { VERSION: JSON.stringify(version) } },
    plugins: [inlinePage],
    ...options,
    // Node loads a file sooner if it is all ASCII. Names and spaces are minified, but expressions are not compressed,
    // which would slow the comparison of a large table by 4%.
    output: { minify: !process.env.READABLE && { compress: false }, comments: false, charset: "ascii", ...output },
  });
  bundled.push(
    ...chunks.flatMap(({ moduleIds = [] }) => moduleIds.map((id) => relative(".", id).replaceAll("\\", "/"))),
  );
}

/**
 * The command and the library share their chunks, and each `import()` loads one on demand. A small comparison spends most
 * of its time in loading code, and Node loads CommonJS much sooner. esbuild can split only ES modules, so this uses Rolldown.
 */
async function writeProgram() {
  await bundle(
    {
      input: { cli: "src/cli/main.ts", index: "src/index.ts", program: "src/cli/program.ts" },
      alias: { "node:child_process": resolve("scripts/child-process.cjs") },
    },
    { dir: "dist", format: "cjs", exports: "named", strict: true },
  );
  chmodSync("dist/cli.js", 0o755);
  // This manifest hides the package's own from the chunks, so it repeats where the fonts are.
  const manifest = { type: "commonjs", imports: { "#assets/*": "./assets/*" } };
  writeFileSync("dist/package.json", `${JSON.stringify(manifest)}\n`);
}

async function writeSchema() {
  const source = bundledText("src/config/schema.ts", { format: "esm", platform: "node" });
  const { jsonSchema } = await import(`data:text/javascript,${encodeURIComponent(source)}`);
  writeFileSync("dist/pacegate.schema.json", `${JSON.stringify(jsonSchema(), null, 2)}\n`);
}

function copyAssets() {
  mkdirSync("dist/assets");
  for (const [name, source] of Object.entries(ASSETS)) copyFileSync(source, join("dist", name));
  bundled.push(...Object.values(ASSETS));
}

function writeLicences(into) {
  const folders = new Set(bundled.flatMap((path) => /[^:]*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  // Packages that share a text, as the AWS SDK's do, are listed above one copy of it.
  const packages = new Map();
  for (const folder of [...folders].sort()) {
    const { name, version, license, author, repository } = JSON.parse(
      readFileSync(join(folder, "package.json"), "utf8"),
    );
    const files = readdirSync(folder).filter((entry) => /^(licen[cs]e|notice)/i.test(entry));
    const text =
      files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n") ||
      `${author ? `By ${author.name ?? author}. ` : ""}The licence is at https://spdx.org/licenses/${license}.html\n`;
    // resvg's licence, the MPL, requires that we say where its source is.
    const source = repository ? `, source: ${repository.url ?? repository}` : "";
    packages.set(text, [...(packages.get(text) ?? []), `${name} ${version} (${license ?? "see below"})${source}`]);
  }
  const notices = [...packages].map(([text, names]) => `${names.join("\n")}\n\n${text}`);
  writeFileSync(join(into, "THIRD-PARTY-LICENSES.txt"), notices.join("\n----\n\n"));
}

/** One file that needs no packages, for `init` to put in a project. It has every store, and writes no PDF or PNG. */
async function writeAction() {
  const external = ["pdfkit", "svg-to-pdfkit", "@resvg/resvg-wasm"];
  await bundle({ input: "src/cli/main.ts", external }, { file: "dist/action/pacegate.mjs", codeSplitting: false });
  for (const [name, text] of Object.entries(manifests("./.github/pacegate/run"))) {
    mkdirSync(dirname(join("dist/action", name)), { recursive: true });
    writeFileSync(join("dist/action", name), text);
  }
  writeLicences("dist/action");
  copyFileSync("LICENSE", "dist/action/LICENSE");
}

/** Keeps only the declarations that the library's entry point reaches, and makes them independent of @types/node. */
function writeTypes() {
  const tsc = fileURLToPath(new URL("bin/tsc", import.meta.resolve("typescript/package.json")));
  execFileSync(process.execPath, [tsc, "-p", "tsconfig.types.json", "--outDir", "dist/all"], { stdio: "inherit" });
  const list = [tsc, "--ignoreConfig", "--listFilesOnly", "--module", "nodenext", "dist/all/index.d.ts"];
  const reached = execFileSync(process.execPath, list, { encoding: "utf8" }).split(/\r?\n/);
  for (const name of reached.map((path) => relative("dist/all", path || "."))) {
    if (name.startsWith("..")) continue;
    mkdirSync(dirname(join("dist/types", name)), { recursive: true });
    // Only internal declarations name Buffer, but a user's compiler checks those too.
    const text = readFileSync(join("dist/all", name), "utf8").replace(/\bBuffer\b/g, "Uint8Array");
    writeFileSync(join("dist/types", name), text);
  }
  rmSync("dist/all", { recursive: true });
}

rmSync("dist", { recursive: true, force: true });
// The action comes first, so that its list of licences names only what it holds.
await writeAction();
await writeProgram();
await writeSchema();
copyAssets();
writeLicences("dist");
copyFileSync("probe/pacegate_probe.py", "dist/pacegate_probe.py");
// The types come last: scripts/install-action.sh takes them as proof of a finished build.
writeTypes();
