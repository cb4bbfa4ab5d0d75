// The machine of one job: its folders, its variables, and the processes that its steps start.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { scratch } from "../scratch.js";
import type { Texts } from "./definitions.js";
import type { Server } from "./server.js";

const OFFLINE = {
  AWS_EC2_METADATA_DISABLED: "true",
  PIP_NO_INDEX: "1",
  GOPROXY: "off",
  GOTOOLCHAIN: "local",
  CARGO_NET_OFFLINE: "true",
  npm_config_offline: "true",
};
const COMMAND_FILES = ["OUTPUT", "ENV", "PATH", "STATE", "STEP_SUMMARY"];

/** Reads the lines `name=value` and the blocks `name<<END` of GITHUB_OUTPUT or GITHUB_ENV. */
function entriesIn(text: string): Texts {
  const entries: Texts = {};
  const lines = text.split("\n");
  while (lines.length > 0) {
    const line = lines.shift() ?? "";
    if (line === "") continue;
    const [, name, sign, rest = ""] = /^(.+?)(=|<<)(.*)$/s.exec(line) ?? [];
    if (!name || (sign === "<<" && !lines.includes(rest))) throw new Error(`a step wrote an invalid entry: ${line}`);
    entries[name] =
      sign === "="
        ? rest
        : lines
            .splice(0, lines.indexOf(rest) + 1)
            .slice(0, -1)
            .join("\n");
  }
  return entries;
}

export class Machine {
  readonly root = scratch();
  readonly workspace = this.#folder("work/app/app");
  readonly temp = this.#folder("work/_temp");
  /** Every process has these, and no expression sees them. */
  readonly variables: Texts;
  /** What steps wrote to GITHUB_ENV. */
  readonly exported: Texts = {};
  readonly path: string[];
  log = "";
  summary = "";
  #files = 0;

  constructor(server: Server) {
    this.path = [server.env?.PATH ?? process.env.PATH ?? ""];
    this.variables = {
      ...OFFLINE,
      CI: "true",
      LANG: "C.UTF-8",
      HOME: this.#folder("home"),
      TMPDIR: this.#folder("tmp"),
      GIT_CONFIG_SYSTEM: server.gitconfig,
      ...server.env,
    };
  }

  #folder(name: string): string {
    mkdirSync(join(this.root, name), { recursive: true });
    return join(this.root, name);
  }

  /** A new file that holds `text`. */
  file(text = ""): string {
    const path = join(this.#folder("runner"), `${++this.#files}`);
    writeFileSync(path, text);
    return path;
  }

  say(line: string): void {
    this.log += `${line}\n`;
  }

  /** Gives whether it succeeded. The fake GitHub answers on this thread, so nothing here may block. */
  async spawn([program = "", ...args]: string[], cwd: string, added: Texts = {}): Promise<boolean> {
    const env = { ...this.variables, PATH: this.path.join(delimiter), ...added };
    // With no terminal, git cannot ask the person who runs the tests for a password.
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], detached: true });
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        this.log += text;
      });
    }
    const [status] = await once(child, "close").catch((error) => [error.message]);
    if (status !== 0) this.say(`Error: ${program} ended with ${status}.`);
    return status === 0;
  }

  /** Runs a step's process, and obeys what it wrote to GITHUB_OUTPUT and the like. */
  async step(command: string[], cwd: string, env: Texts) {
    const files = Object.fromEntries(COMMAND_FILES.map((name) => [`GITHUB_${name}`, this.file()]));
    const ok = await this.spawn(command, cwd, { ...env, ...files });
    const written = (name: string) => readFileSync(files[`GITHUB_${name}`] ?? "", "utf8");
    Object.assign(this.exported, entriesIn(written("ENV")));
    for (const folder of written("PATH").match(/.+/g) ?? []) this.path.unshift(folder);
    this.summary += written("STEP_SUMMARY");
    return { ok, outputs: entriesIn(written("OUTPUT")), state: entriesIn(written("STATE")) };
  }
}
