// Builds dist/: the command, the library and its types, the config's JSON Schema, and the bundled packages' licences.

import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { version, dependencies = {} } = JSON.parse(readFileSync("package.json", "utf8"));

const forNode = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20.19",
  logLevel: "warning",
  // Packages that cannot be bundled are `dependencies`; the bundled ones are `devDependencies`.
  external: Object.keys(dependencies),
  define: { VERSION: JSON.stringify(version) },
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
};

async function bundle() {
  const { metafile } = await build({
    ...forNode,
    entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    splitting: true,
    metafile: true,
  });
  writeFileSync("dist/cli.js", `#!/usr/bin/env node\n${readFileSync("dist/cli.js", "utf8")}`);
  chmodSync("dist/cli.js", 0o755);
  return Object.keys(metafile.inputs);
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
  const outfile = "dist/schema.tmp.js";
  await build({ ...forNode, entryPoints: ["src/config/schema.ts"], outfile });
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
writeLicences(await bundle());
await writeSchema();
writeTypes();
