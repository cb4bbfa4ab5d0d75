import { pacegate, ROOT } from "../support/cli.js";

export interface Help {
  /** "pacegate history show" */
  name: string;
  text: string;
  flags: string[];
  subcommands: string[];
  /** The subcommand that runs when none is named. */
  fallback?: string;
}

/** The help of a command, and of every command below it. */
export function helpTree(words: string[] = []): Help[] {
  const text = pacegate([...words, "--help"], ROOT).stdout;
  const terms = [...text.matchAll(/^ {2}(-[\w-]+(?:, -[\w-]+)*)/gm)];
  const entries = (/^Commands:\n(.*?)\n$/ms.exec(text)?.[1] ?? "").split(/\n(?= {2}\S)/);
  const nameOf = (entry = "") => entry.trim().split(" ")[0];
  const subcommands = entries.map(nameOf).filter((name) => name && name !== "help");
  const help = {
    name: ["pacegate", ...words].join(" "),
    text,
    flags: terms.flatMap(([, names]) => names.split(", ")),
    subcommands,
    fallback: nameOf(entries.find((entry) => /\(the\s+default\)/.test(entry))) || undefined,
  };
  return [help, ...subcommands.flatMap((name) => helpTree([...words, name]))];
}
