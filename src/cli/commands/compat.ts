// The command behind compat/action.yml.

import { join } from "node:path";
import type { Command } from "commander";
import { COMPAT_DEFAULTS, compatOf } from "../../ci/compat.js";
import { prepareHistory } from "../../ci/compat-history.js";
import { readEvent } from "../../ci/event.js";
import { takeInputs } from "../../ci/inputs.js";
import { loadConfig } from "../../config/load.js";
import { DEFAULT_LINE } from "../../model/history.js";
import { visible } from "../../reports/escape.js";
import { runCi, stepFolder } from "../action.js";
import { print } from "../output.js";

function notify(notices: string[]): Promise<void> {
  return print(notices.map((text) => `::notice title=pacegate::${visible(text).replaceAll("%", "%25")}\n`).join(""));
}

async function run(command: Command): Promise<void> {
  const compat = compatOf(takeInputs(Object.keys(COMPAT_DEFAULTS)));
  const { suite, file, flags, saves } = compat;
  const [config, event, output] = [await loadConfig(), await readEvent(), stepFolder()];
  const line = { suite, machine: config.read.machine ?? DEFAULT_LINE.machine };
  const records = saves && event.kind === "main";
  const { store, notices, save } = await prepareHistory(compat, { line, records, scratch: join(output, "history") });
  await notify([...compat.notices, ...notices]);
  const where = [`--machine=${line.machine}`, `--store=${store}`, `--output=${output}`];
  await runCi(command, ["judge", ...flags, ...where, ...(records ? [] : ["--no-record"]), "--", file]);
  await save?.();
}

export function define(command: Command): void {
  command.action(() => run(command));
}
