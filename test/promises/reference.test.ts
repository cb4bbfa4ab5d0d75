// Generates the manual's reference of flags and config keys. `npx vitest run test/promises/reference -u` writes it.

import { join } from "node:path";
import { expect, test } from "vitest";
import { history, judging, reading } from "../../src/config/schema.js";
import { capitalised } from "../../src/model/text/words.js";
import { ROOT } from "../support/cli.js";
import { textOf } from "../support/manual.js";
import { type Entry, type Help, helpTree, listsCommands } from "./commands.js";

const [PROGRAM, ...COMMANDS] = helpTree();

const INTRODUCTION = `# Commands

<!-- Generated from --help by test/promises/reference.test.ts. To change it, edit src/cli and run that test with -u. -->

This page lists every command and flag. \`pacegate COMMAND --help\` prints the same text for one command, and
\`pacegate --version\` prints the version. Many flags can also be set in [the config](config.md).`;

function table(heads: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [heads, heads.map(() => "---"), ...rows].map(line).join("\n");
}

function sentence(help: string): string {
  const marked = capitalised(help).replace(/`[^`]*`|(?<=^| )(--[\w-]*|\*)/g, (all, bare) =>
    bare ? `\`${bare}\`` : all,
  );
  return `${marked}.`;
}

const link = (heading: string, text = heading) => `[${text}](#${heading.toLowerCase().replaceAll(" ", "-")})`;
const flagName = ({ term }: Entry) => `\`${term.split(" ")[0]}\``;
const same = (one: Entry) => (other: Entry) => one.term === other.term && one.description === other.description;
const entryTable = (head: string, entries: Entry[]) =>
  table(
    [head, "meaning"],
    entries.map(({ term, description }) => [`\`${term}\``, sentence(description)]),
  );

function flagsOf({ sections }: Help) {
  return sections
    .flatMap(({ title, entries }) => entries.map((entry) => ({ ...entry, group: title })))
    .filter(({ term }) => term.startsWith("--"));
}

/** A flag of a named group that three or more commands take is described once, at the end of the page. */
const GROUPED = COMMANDS.flatMap(flagsOf).filter(({ group }) => group !== "Options");
const SHARED = GROUPED.filter((flag) => GROUPED.filter(same(flag)).length > 2).filter(
  (flag, at, all) => all.findIndex(({ term }) => term === flag.term) === at,
);
const SHARED_GROUPS = [...new Set(SHARED.map(({ group }) => group))].map(
  (group) => [group, SHARED.filter((flag) => flag.group === group)] as const,
);

function commandTables({ name, sections }: Help): string[] {
  return sections.filter(listsCommands).flatMap(({ title, entries }) => {
    const rows = entries
      .map(({ term, description }) => [term.split(" ")[0], description])
      .filter(([word]) => word !== "help")
      .map(([word, description]) => [link(`${name} ${word}`, `\`${word}\``), sentence(description)]);
    return rows.length > 0 ? [table([title, "what it does"], rows)] : [];
  });
}

function commandSection(help: Help): string[] {
  const [usage, description] = help.text.split("\n\n");
  const flags = flagsOf(help);
  const own = flags.filter((flag) => !SHARED.some(same(flag)));
  const operands = help.sections.find(({ title }) => title === "Arguments")?.entries;
  const shared = SHARED_GROUPS.flatMap(([group, all]) => {
    const taken = all.filter((flag) => flags.some(same(flag)));
    return taken.length > 0 ? [`- ${link(group)}: ${taken.map(flagName).join(", ")}`] : [];
  });
  const examples = /^Examples?:\n(?: {2}.*\n)+/m.exec(help.text)?.[0];
  return [
    `${"#".repeat(help.name.split(" ").length)} ${help.name}`,
    sentence(description.replaceAll("\n", " ")),
    `\`\`\`text\n${usage}\n\n${examples}\`\`\``,
    ...commandTables(help),
    ...(operands ? [entryTable("argument", operands)] : []),
    ...(own.length > 0 ? [entryTable("flag", own)] : []),
    ...(shared.length > 0 ? ["It takes these shared flags:", shared.join("\n")] : []),
  ];
}

test("the manual's page of commands follows from --help", async () => {
  const exitCodes = [...PROGRAM.text.matchAll(/^ {2}(\d+) {2}(.*)/gm)].map(([, code, meaning]) => [code, meaning]);
  const blocks = [
    INTRODUCTION,
    ...commandTables(PROGRAM),
    table(["exit code", "meaning"], exitCodes),
    ...COMMANDS.flatMap(commandSection),
    "## Shared flags",
    ...SHARED_GROUPS.flatMap(([group, flags]) => [`### ${group}`, entryTable("flag", flags)]),
  ];
  await expect(`${blocks.join("\n\n")}\n`).toMatchFileSnapshot(join(ROOT, "docs/reference/commands.md"));
});

test("every command, argument and flag has a description", () => {
  const entries = [PROGRAM, ...COMMANDS].flatMap(({ sections }) => sections.flatMap(({ entries }) => entries));
  expect(entries.filter(({ description }) => description.split(" ").length < 3)).toEqual([]);
});

interface Schema {
  description?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  items?: Schema;
  anyOf?: Schema[];
}

/** The keys of a map, of the entries of a list, or of the values of a map from names. */
function keysOf(schema?: Schema): Record<string, Schema> {
  if (!schema) return {};
  return schema.properties ?? keysOf(schema.items ?? schema.additionalProperties ?? schema.anyOf?.[0]);
}

test("the manual's tables of config keys follow from the schema, and leave none out", async () => {
  const top = keysOf(JSON.parse(textOf("dist/pacegate.schema.json")));
  const pick = (keys: object) => Object.fromEntries(Object.keys(keys).map((key) => [key, top[key]]));
  const { command, server, ...suite } = keysOf(top.suites);
  const ofServer = Object.entries(keysOf(server)).map(([key, schema]) => [`server.${key}`, schema]);
  const tables: Record<string, Record<string, Schema>> = {
    judging: pick(judging),
    reading: pick(reading),
    history: pick(history),
    plugins: { plugins: top.plugins },
    suites: { command, ...suite, server, ...Object.fromEntries(ofServer) },
    ci: keysOf(top.ci),
    "triage.rules": keysOf(keysOf(top.triage).rules),
    extract: keysOf(top.extract),
    rules: keysOf(top.rules),
  };
  const listed = Object.keys({ ...tables, ...judging, ...reading, ...history });
  expect(Object.keys(top).filter((key) => !listed.includes(key))).toEqual(["triage"]);
  expect(Object.keys(keysOf(top.triage))).toEqual(["rules"]);

  let page = textOf("docs/reference/config.md");
  for (const [name, keys] of Object.entries(tables)) {
    const rows = Object.entries(keys).map(([key, { description = "" }]) => [`\`${key}\``, description]);
    expect(rows.filter(([, description]) => !/^[A-Z].* .*\.$/.test(description))).toEqual([]);
    const place = new RegExp(`(?<=<!-- keys: ${name} -->\n)(\n\\|.*)+`);
    expect(page).toMatch(place);
    page = page.replace(place, () => `\n${table(["key", "meaning"], rows)}`);
  }
  await expect(page).toMatchFileSnapshot(join(ROOT, "docs/reference/config.md"));
});
