import { expect, test } from "vitest";
import { type Help, helpTree } from "./commands.js";

const HELPS = helpTree();

/** The command that a line's words reach. */
function reached(words: string[], from: Help = HELPS[0]): Help {
  const named = from.subcommands.includes(words[0]);
  const below = HELPS.find(({ name }) => name === `${from.name} ${named ? words[0] : from.fallback}`);
  return below ? reached(words.slice(Number(named)), below) : from;
}

test.each(HELPS)("$name --help has an example whose flags exist", ({ name, text }) => {
  const examples = /^Examples?:\n((?: {2}.*\n)+)/m.exec(text)?.[1] ?? "";
  const lines = [...examples.matchAll(/(?:^ {2}|[|&] )pacegate .*/gm)];
  const calls = lines.map(([line]) => {
    const [own] = line.replace(/^.*?pacegate |'[^']*'|"[^"]*"/g, "").split(/ (?:--|\||&&|>) /);
    return { command: reached(own.split(" ")), flags: own.match(/(?<= |^)--?[a-z][\w-]*/g) ?? [] };
  });
  expect(calls.filter(({ command }) => `${command.name} `.startsWith(`${name} `))).not.toEqual([]);
  for (const { command, flags } of calls) {
    expect(command.subcommands).toEqual([]);
    expect(flags.filter((flag) => !command.flags.includes(flag))).toEqual([]);
  }
});
