import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { pacegateAsync } from "./cli-async.js";
import type { Trigger } from "./github-events.js";
import { scratch } from "./scratch.js";
import type { Story } from "./story.js";
import { ownFile } from "./workflows.js";

type Texts = Record<string, string>;

const MANIFESTS = { action: "action.yml", compat: "compat/action.yml" };

/** One use of an action in a fresh checkout with `files` in it. As on a runner, every declared input is passed. */
export async function actionStep(
  { checkout, hub }: Story,
  trigger: Trigger,
  command: keyof typeof MANIFESTS,
  inputs: Texts,
  { files = {}, env = {} }: { files?: Texts; env?: Texts } = {},
) {
  const declared = Object.entries<{ default?: string }>(parse(ownFile(MANIFESTS[command])).inputs);
  const defaults = Object.fromEntries(declared.map(([name, input]) => [name, input.default ?? ""]));
  const cwd = checkout(trigger.sha);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const temp = scratch({ "event.json": JSON.stringify(trigger.payload), output: "", summary: "" });
  const ended = await pacegateAsync([command], cwd, {
    ...trigger.env,
    PACEGATE_INPUTS: JSON.stringify({ ...defaults, ...inputs }),
    GITHUB_API_URL: hub.api,
    GITHUB_TOKEN: inputs.stage === "measure" ? "" : hub.token,
    GITHUB_EVENT_PATH: join(temp, "event.json"),
    GITHUB_OUTPUT: join(temp, "output"),
    GITHUB_STEP_SUMMARY: join(temp, "summary"),
    RUNNER_TEMP: temp,
    ...env,
  });
  const lines = [...readFileSync(join(temp, "output"), "utf8").matchAll(/^([\w-]+)=(.*)$/gm)];
  const outputs: Texts = Object.fromEntries(lines.map((line) => line.slice(1)));
  return { ...ended, cwd, outputs, summary: readFileSync(join(temp, "summary"), "utf8") };
}
