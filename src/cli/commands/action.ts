// The hidden commands behind action.yml and compat/action.yml.

import { randomBytes } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { COMPAT_DEFAULTS, compatOf } from "../../action/compat.js";
import { budgetOf, INPUTS, linesOf, stageCallOf, takeInputs } from "../../action/inputs.js";
import { withJobToken } from "../../ci/credentials.js";
import { readEvent } from "../../ci/event.js";
import { setOutputs } from "../../ci/job-log.js";
import { takeOver } from "../../gate/history/import.js";
import { hasArtifacts } from "../../model/store-address.js";
import { visible } from "../../reports/escape.js";
import type { Terminal } from "../terminal.js";
import { runStage } from "./ci.js";
import { runTriage } from "./triage.js";

/** A folder of this step's own, which the runner removes with the job. */
function stepFolder({ env }: Terminal): string {
  return mkdtempSync(join(env.RUNNER_TEMP ?? tmpdir(), "pacegate-"));
}

async function runAction(terminal: Terminal): Promise<void> {
  const { inputs, env } = takeInputs(terminal.env, Object.keys(INPUTS));
  const { stage, ...call } = stageCallOf(inputs);
  terminal.env = env;
  terminal.warn(call.warnings);
  if (stage === "triage") {
    const { config, store, suite, machine } = inputs;
    terminal.env = withJobToken(env);
    return runTriage(terminal, { config, store, suite, machine, budget: budgetOf(inputs) });
  }
  // upload-artifact refuses a path with `..` in it, and a name that the run has used.
  const raw = [...linesOf(inputs.results), ...linesOf(inputs.reports)].map((path) => resolve(terminal.host.cwd, path));
  if (raw.length > 0)
    setOutputs(terminal, { "raw-name": `pacegate-raw-${randomBytes(4).toString("hex")}`, "raw-paths": raw });
  await runStage(terminal, { ...call, stage }, stepFolder(terminal));
}

async function runCompat(terminal: Terminal): Promise<void> {
  const { inputs, env } = takeInputs(terminal.env, Object.keys(COMPAT_DEFAULTS));
  const [compat, output] = [compatOf(inputs, env), stepFolder(terminal)];
  terminal.env = compat.env;
  await terminal.project(compat.settings, async (project) => {
    const record = (await readEvent(project)).kind === "main" && compat.saves;
    const { suite, machine } = project.suite(project.defaultSuite);
    const { store, notices, save } = await takeOver(project, compat.history, {
      line: { suite, machine },
      records: record,
      scratch: join(output, "history"),
    });
    for (const text of [...compat.notices, ...notices])
      await terminal.print(`::notice title=pacegate::${visible(text).replaceAll("%", "%25")}\n`);
    await runStage(
      terminal,
      { ...compat, settings: { ...compat.settings, store }, options: { ...compat.options, record } },
      output,
    );
    await save?.();
  });
}

export function define(command: Command, terminal: Terminal): void {
  command.action(() => {
    setOutputs(terminal, { uploads: hasArtifacts(URL.parse(terminal.env.GITHUB_SERVER_URL ?? "")?.hostname) });
    return (command.name() === "compat" ? runCompat : runAction)(terminal);
  });
}
