import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ROOT } from "./cli.js";

/** The path of a program in .tools/ or on PATH. One that is missing fails the test. */
export function program(name: string): string {
  const tools = join(ROOT, ".tools");
  const installed = existsSync(tools) ? readdirSync(tools).map((tool) => join(tools, tool, "bin")) : [];
  const folders = [...installed, ...(process.env.PATH ?? "").split(delimiter)];
  const path = folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`${name} is neither in .tools/*/bin nor on PATH; run .ci/tools to install it`);
  return path;
}
