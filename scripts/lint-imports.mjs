// Holds src/ to the table of layers in ARCHITECTURE.md, and finds import cycles and exports that nothing uses.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const IMPORT = /(?:\bfrom|\bimport) ?\(?"([^"\n]+)"/g;
const EXPORT = /^export (?:async )?(?:function\*?|const|class|interface|type) (\w+)/gm;

function sourcesIn(folder) {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
  const paths = names
    .filter((name) => /\.(ts|mjs)$/.test(name))
    .map((name) => `${folder}/${name.replaceAll("\\", "/")}`);
  return paths.map((path) => [path, readFileSync(path, "utf8")]);
}

/** Each row of the table names its folders in the first column, and what they may import in the last. */
function readLayers() {
  const rows = readFileSync("ARCHITECTURE.md", "utf8").match(/^\| `\w+\/`.*/gm);
  return new Map(
    rows.flatMap((row) => {
      const cells = row.split("|");
      return cells[1].match(/\w+/g).map((folder) => [folder, [folder, "model", ...(cells.at(-2).match(/\w+/g) ?? [])]]);
    }),
  );
}

const [layers, sources] = [readLayers(), new Map(sourcesIn("src"))];
const problems = [];
const graph = new Map();

for (const [path, text] of sources) {
  // The files at the top of src/ are the library, which may import any folder.
  const folder = /^src\/(\w+)\//.exec(path)?.[1];
  const allowed = layers.get(folder);
  if (folder && !allowed) problems.push(`${path}: ${folder}/ is not in the table of ARCHITECTURE.md`);
  graph.set(path, []);
  for (const [, name] of text.matchAll(IMPORT)) {
    const target = name.startsWith(".") ? posix.join(posix.dirname(path), name).replace(/\.js$/, ".ts") : undefined;
    if (target) graph.get(path).push(target);
    // Node's buffers and paths are pure, and its other modules count as the layer "Node".
    const layer = target ? target.split("/")[1] : /^node:(?!buffer$|path$)/.test(name) && "Node";
    if (layer && allowed && !allowed.includes(layer)) problems.push(`${path}: ${folder}/ may not import ${name}`);
  }
}

const finished = new Set();
function findCycles(path, trail) {
  if (trail.includes(path))
    problems.push(`${path}: import cycle through ${trail.slice(trail.indexOf(path) + 1).join(", ")}`);
  if (trail.includes(path) || finished.has(path)) return;
  for (const target of new Set(graph.get(path))) findCycles(target, [...trail, path]);
  finished.add(path);
}
for (const path of graph.keys()) findCycles(path, []);

const users = [...sources, ...["test", "bench", "scripts"].flatMap(sourcesIn)].map(([path, text]) => [
  path,
  new Set(text.replace(/^\s*(\/\/|\/?\*).*/gm, "").match(/\w+/g)),
]);
for (const [path, text] of sources) {
  for (const [, name] of text.matchAll(EXPORT)) {
    if (!users.some(([other, words]) => other !== path && words.has(name)))
      problems.push(`${path}: nothing uses the export ${name}`);
  }
}

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
