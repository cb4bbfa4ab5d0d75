// public/ lists every name that users rely on. `npx vitest run test/promises -u` adds new names, and removes none.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ROOT } from "../support/cli.js";
import { helpTree } from "./commands.js";
import { jsonDocuments } from "./documents.js";

const HELPS = helpTree();
/** The keys of these objects are data. */
const MAPS = new Set(["params", "notes", "environment"]);

const text = (file: string) => readFileSync(join(ROOT, file), "utf8");

async function expectListed(list: string, names: string[]): Promise<void> {
  const file = `test/promises/public/${list}.txt`;
  const now = new Set(names);
  const gone = text(file)
    .split("\n")
    .filter((name) => name && !now.has(name));
  expect(gone, `${file} promises these`).toEqual([]);
  await expect(`${[...now].sort().join("\n")}\n`).toMatchFileSnapshot(join(ROOT, file));
}

test("commands and their flags", async () => {
  const names = HELPS.flatMap(({ name, flags }) => [name, ...flags.map((flag) => `${name} ${flag}`)]);
  await expectListed(
    "commands",
    names.filter((name) => !/ (-h|--help)$/.test(name)),
  );
});

interface Schema {
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
}

function keysIn(schema: Schema, path = ""): string[] {
  const { properties = {}, additionalProperties: others, items, anyOf = [], oneOf = [], allOf = [] } = schema;
  return [
    ...Object.entries(properties).flatMap(([key, inner]) => [`${path}.${key}`, ...keysIn(inner, `${path}.${key}`)]),
    ...(others ? keysIn(others, `${path}.*`) : []),
    ...(items ? keysIn(items, `${path}[]`) : []),
    ...[...anyOf, ...oneOf, ...allOf].flatMap((choice) => keysIn(choice, path)),
  ];
}

test("config keys", async () => {
  await expectListed("config", keysIn(JSON.parse(text("dist/pacegate.schema.json"))));
});

test("the actions' inputs and outputs", async () => {
  const names = ["action.yml", "compat/action.yml"].flatMap((file) =>
    ["inputs", "outputs"].flatMap((kind) =>
      Object.keys(parse(text(file))[kind] ?? {}).map((name) => `${file} ${kind}.${name}`),
    ),
  );
  await expectListed("actions", names);
});

function fieldsIn(value: unknown, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((entry) => fieldsIn(entry, `${path}[]`));
  return Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, inner]) => [
    `${path}.${key}`,
    ...(MAPS.has(key) && !Array.isArray(inner) ? [] : fieldsIn(inner, `${path}.${key}`)),
  ]);
}

test("the fields of every --json", async () => {
  const documents = jsonDocuments();
  const withJson = HELPS.filter(({ flags }) => flags.includes("--json")).map(({ name }) => name);
  expect(new Set(documents.map(([command]) => `pacegate ${command}`))).toEqual(new Set(withJson));
  for (const [command, document] of documents) expect(document, command).toHaveProperty("version", 1);
  await expectListed(
    "json",
    documents.flatMap(([command, document]) => fieldsIn(document, `${command} `)),
  );
});

test("the library's exports, its types and their fields", async () => {
  const values = Object.keys(createRequire(import.meta.url)(join(ROOT, "dist/index.js")));
  const exported = [...text("dist/types/index.d.ts").matchAll(/^export (?:type )?\{(.*?)\} from "(.*)\.js"/gm)];
  const types = exported.flatMap(([, names, module]) =>
    (names.replaceAll("type ", "").match(/\w+/g) ?? []).flatMap((name) => {
      const declaration = new RegExp(`^export interface ${name}\\b.*?^\\}`, "ms");
      const body = declaration.exec(text(`dist/types/${module}.d.ts`))?.[0] ?? "";
      const fields = [...body.matchAll(/^ {4}(\w+)\??:/gm)].map(([, field]) => `type ${name}.${field}`);
      return values.includes(name) ? [] : [`type ${name}`, ...fields];
    }),
  );
  const paths = Object.keys(JSON.parse(text("package.json")).exports).map((path) => `path ${path}`);
  await expectListed("library", [...paths, ...values.map((name) => `value ${name}`), ...types]);
});

test("the built library can be imported by name, and loads its lazy parts", () => {
  const program =
    'import { read } from "./dist/index.js"; console.log((await read(["examples/kernels/b*.csv"])).measurements.length)';
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", program], {
    cwd: ROOT,
    encoding: "utf8",
  });
  expect(printed.trim()).toBe("60");
});

test.each(["pacegate", "./dist/index.js"])("require(%j) prints no warning, and gives what `import` does", (name) => {
  const program = `const { PacegateError } = require("${name}");
    import("pacegate").then(({ read }) => read(["absent.csv"])).catch((error) => console.log(error instanceof PacegateError));`;
  const { stdout, stderr } = spawnSync(process.execPath, ["-e", program], { cwd: ROOT, encoding: "utf8" });
  expect({ stdout, stderr }).toEqual({ stdout: "true\n", stderr: "" });
});
