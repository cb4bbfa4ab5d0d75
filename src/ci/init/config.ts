// The first pacegate.yml.

import { stringify } from "yaml";
import { DEFAULT_LINE } from "../../model/history.js";
import type { Harness } from "./harnesses.js";

/** It fails until it is filled in, since green means measured. */
const PLACEHOLDER = `suites:
  benchmarks:
    # What builds the benchmarks, if anything does:
    # setup: make bench
    # Replace this with the command that runs them:
    command: echo "Fill in the command of the suite in pacegate.yml." >&2; exit 1
    # The files that it writes, or stdout, or none to time the command itself:
    results: stdout
`;

export function configFor(harnesses: Harness[], store: string, runner?: string[]): string {
  const yaml = (value: object) => stringify(value, { lineWidth: 0 });
  const suites = harnesses.map(({ name, suite }) => [
    name,
    { ...suite, cwd: suite.cwd === "." ? undefined : suite.cwd },
  ]);
  return [
    "# Settings for pacegate. `pacegate run` runs the suites on this machine.\n",
    yaml({ store, ci: runner && { runners: { [DEFAULT_LINE.machine]: runner } } }),
    suites.length > 0 ? yaml({ suites: Object.fromEntries(suites) }) : PLACEHOLDER,
  ].join("");
}
