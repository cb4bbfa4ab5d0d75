import { markdownCode } from "../../reports/escape.js";
import { RUN_ALIAS } from "./find.js";
import { RUN_OPTIONS } from "./options.js";

const COMMANDS = [
  ["run [OPTIONS]", `cancels earlier runs and measures the head commit; so does \`${RUN_ALIAS}\``],
  ["kill", "cancels this pull request's runs"],
  ["skip --comment REASON", "concludes the check for this commit without measuring"],
  ["reuse-pipeline", "carries the last full verdict over to this commit"],
  ["waive REASON", "accepts a deliberate slowdown in this commit"],
  ["help", "shows this"],
];

/** Commands are only ever inside table cells, so no line of this is one. */
export function helpText(prefix: string): string {
  const commands = COMMANDS.map(([usage, help]) => `| ${markdownCode(`${prefix} ${usage}`, true)} | ${help} |`);
  const options = [...RUN_OPTIONS].map(
    ([name, { list, item, help }]) => `| \`${name}${list && !item ? ' "a, b"' : ""}\` | ${help} |`,
  );
  return [
    ["| command | |", "| --- | --- |", ...commands].join("\n"),
    "On a fork's pull request, add `--commit HASH` to name the commit that you have read.",
    "<details><summary>The options of run</summary>",
    ["| option | |", "| --- | --- |", ...options].join("\n"),
    "</details>",
  ].join("\n\n");
}
