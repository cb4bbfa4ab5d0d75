// Turns action.yml and compat/action.yml, which build pacegate in each job, into actions that run a finished bundle.

import { readFileSync } from "node:fs";
import { parse, stringify } from "yaml";

const yaml = (value) => stringify(value, { lineWidth: 0 });

/** The runner brings its own Node for a JavaScript action, in a container too. Only a composite action can upload. */
const RUN = {
  name: "pacegate run",
  description: "Starts pacegate for the actions beside this folder.",
  inputs: { command: { description: "`action` or `compat`.", required: true } },
  runs: { using: "node24", main: "main.mjs" },
};

function composite(manifest, command, runAddress) {
  const action = parse(readFileSync(new URL(`../${manifest}`, import.meta.url), "utf8"));
  const [run, ...uploads] = action.runs.steps.slice(action.runs.steps.findIndex(({ id }) => id === "run"));
  const { PACEGATE_INPUTS, GITHUB_TOKEN } = run.env;
  const start = { id: "run", uses: runAddress, with: { command }, env: { PACEGATE_INPUTS, GITHUB_TOKEN } };
  return yaml({ ...action, runs: { using: "composite", steps: [start, ...uploads] } });
}

/** The files beside the bundle, by their paths. `runAddress` is what `uses:` calls the folder `run`. */
export function manifests(runAddress) {
  return {
    "action.yml": composite("action.yml", "action", runAddress),
    "compat/action.yml": composite("compat/action.yml", "compat", runAddress),
    "run/action.yml": yaml(RUN),
    "run/main.mjs": 'process.argv.push(process.env.INPUT_COMMAND);\nawait import("../pacegate.mjs");\n',
    ".gitattributes": "* linguist-generated\npacegate.mjs -diff\n",
  };
}
