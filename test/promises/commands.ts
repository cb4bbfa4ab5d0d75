import { pacegate, ROOT } from "../support/cli.js";

export interface Entry {
  term: string;
  description: string;
}

export interface Section {
  title: string;
  entries: Entry[];
}

export interface Help {
  /** "pacegate history show" */
  name: string;
  text: string;
  sections: Section[];
  flags: string[];
  subcommands: string[];
  /** The subcommand that runs when none is named. */
  fallback?: string;
}

/** The two-column lists of a help text, with wrapped descriptions joined again. */
function sectionsOf(text: string): Section[] {
  const lists = [...text.matchAll(/^(?!Example|Exit codes)(\S.*):\n((?: {2}.*\n)+)/gm)];
  return lists.map(([, title, body]) => ({
    title,
    entries: body.split(/\n(?= {2}\S)/).map((entry) => {
      const [term, ...rest] = entry.trim().split(/\s{2,}/);
      return { term, description: rest.join(" ") };
    }),
  }));
}

export const listsCommands = ({ title, entries }: Section) => title !== "Arguments" && !entries[0].term.startsWith("-");

/** The help of a command, and of every command below it. */
export function helpTree(words: string[] = []): Help[] {
  const text = pacegate([...words, "--help"], ROOT).stdout;
  const terms = [...text.matchAll(/^ {2}(-[\w-]+(?:, -[\w-]+)*)/gm)];
  const sections = sectionsOf(text);
  const entries = sections.filter(listsCommands).flatMap((section) => section.entries);
  const nameOf = (entry?: Entry) => entry?.term.split(" ")[0];
  const subcommands = entries.map(nameOf).filter((name) => name !== "help");
  const help = {
    name: ["pacegate", ...words].join(" "),
    text,
    sections,
    flags: terms.flatMap(([, names]) => names.split(", ")),
    subcommands,
    fallback: nameOf(entries.find(({ description }) => description.endsWith("(the default)"))),
  };
  return [help, ...subcommands.flatMap((name) => helpTree([...words, name]))];
}
