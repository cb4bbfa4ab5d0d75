// Puts a case's parameters into commands and paths. A parameter is always text, and never shell.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Params } from "../model/names.js";
import { type Case, type CommandLine, fill, PLACEHOLDER } from "../model/suite.js";

export interface Invocation {
  file: string;
  args: string[];
  /** Windows must not quote the arguments again. */
  verbatim?: boolean;
}

export function variableFor(param: string): string {
  return `PACEGATE_${param.toUpperCase().replace(/\W/g, "_")}`;
}

/** The suite's variables, and one for each parameter. */
export function variablesOf({ suite: { env = {} }, params }: Case): Record<string, string> {
  return Object.fromEntries([
    ...Object.entries(params).map(([name, value]) => [variableFor(name), value]),
    ...Object.entries(env).map(([name, value]) => [name, fill(value, params)]),
  ]);
}

/** The folder that a case runs in. */
export function cwdOf({ suite, params }: Case, root: string): string {
  return resolve(root, fill(suite.cwd ?? ".", params));
}

/** The quote that is open at the end of some shell text. `$(…)` starts afresh. */
function openQuote(script: string): string {
  const open = [""];
  for (let at = 0; at < script.length; at++) {
    const [character = "", inner] = [script[at], open.at(-1)];
    if (inner === "'") open.length -= Number(character === "'");
    else if (character === "\\") at++;
    else if (character === "(" && (script[at - 1] === "$" || inner !== '"')) open.push("(");
    else if (character === inner || (character === ")" && inner === "(")) open.pop();
    else if (character === "#" && inner !== '"' && /^\s?$/.test(script[at - 1] ?? ""))
      at = `${script}\n`.indexOf("\n", at);
    else if (inner !== '"' && `'"`.includes(character)) open.push(character);
  }
  return open.at(-1) ?? "";
}

/** In one, quotes are text, and variables expand as they do between double quotes. */
function inHereDocument(script: string): boolean {
  const opening = [...script.matchAll(/(?<!<)<<-? *([A-Za-z_]\w*).*\n/g)].at(-1);
  return (
    opening !== undefined &&
    !script
      .slice(opening.index)
      .split("\n")
      .some((line) => line.trim() === opening[1])
  );
}

/** Each parameter becomes a reference to its variable, which a shell expands without reading it as code. */
function referring(script: string, params: Params, windows: boolean): string {
  return script.replace(PLACEHOLDER, (whole, name: string, at: number) => {
    if (!Object.hasOwn(params, name)) return whole;
    const before = script.slice(0, at);
    if (windows) return before.split('"').length % 2 === 0 ? `!${variableFor(name)}!` : `"!${variableFor(name)}!"`;
    const [quote, reference] = [inHereDocument(before) ? '"' : openQuote(before), `\${${variableFor(name)}}`];
    return quote === '"' ? reference : quote === "'" ? `'"${reference}"'` : `"${reference}"`;
  });
}

export function invocationOf(command: CommandLine, params: Params, platform = process.platform): Invocation {
  if (typeof command !== "string") {
    const [file = "", ...args] = command.map((word) => fill(word, params));
    return { file, args };
  }
  const script = referring(command, params, platform === "win32");
  if (platform === "win32") {
    const line = script
      .trim()
      .split(/\s*\n\s*/)
      .join(" && ");
    // /v:on makes cmd expand the `!NAME!` references, which it does only after it has parsed the line.
    return { file: process.env.ComSpec ?? "cmd.exe", args: ["/d", "/v:on", "/s", "/c", `"${line}"`], verbatim: true };
  }
  // Without pipefail, `benchmark | tee log` would hide a crash.
  if (existsSync("/bin/bash")) return { file: "/bin/bash", args: ["-e", "-o", "pipefail", "-c", script] };
  return { file: "/bin/sh", args: ["-e", "-c", script] };
}
