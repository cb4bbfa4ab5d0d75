// Chooses the suites that a `run` command measures.

import { selectSuites } from "../gate/running/cases.js";
import { messageOf } from "../model/error.js";
import { matches } from "../model/names.js";
import type { Suite } from "../model/suite.js";
import { capitalised } from "../model/text/words.js";
import { markdownCode, markdownText } from "../reports/escape.js";
import { type Choice, MULTI_GPU, POST_MERGE } from "./options.js";
import { Refusal } from "./parse.js";

function named(all: Record<string, Suite>, suites: string[], tags: string[]): string[] {
  try {
    return suites.length + tags.length > 0 ? selectSuites(all, { suites, tags }) : [];
  } catch (error) {
    throw new Refusal(markdownText(capitalised(messageOf(error))));
  }
}

/** Ignores case, since GPUs are written both as H100 and as h100. */
function isOn(pattern: string, { machine }: Suite): boolean {
  return machine !== undefined && matches(pattern.toLowerCase(), machine.toLowerCase());
}

/** Whether a plain `run` adds this suite. Post-merge and multi-GPU suites run only if an option asks for them. */
function runsOnCommand({ when, tags = [] }: Suite): boolean {
  return when === "command" && !tags.includes(POST_MERGE) && !tags.includes(MULTI_GPU);
}

/** Returns the suites in the config's order. Throws a `Refusal` if none is left. */
export function chooseSuites(all: Record<string, Suite>, expected: string[], choice: Choice): string[] {
  const unmatched = choice.machines.find((pattern) => !Object.values(all).some((suite) => isOn(pattern, suite)));
  if (unmatched) throw new Refusal(`No suite has the machine ${markdownCode(unmatched)}.`);
  const asked = named(all, choice.suites, choice.tags);
  const only = named(all, [], choice.onlyTags);
  const extra = named(all, choice.extraSuites, choice.extraTags);
  const isChosen = (name: string, suite: Suite) =>
    (asked.length > 0 ? asked.includes(name) : expected.includes(name) || runsOnCommand(suite)) &&
    (only.length === 0 || only.includes(name)) &&
    (choice.machines.length === 0 || choice.machines.some((pattern) => isOn(pattern, suite))) &&
    !suite.tags?.some((tag) => choice.withoutTags.includes(tag));
  const chosen = Object.entries(all).filter(([name, suite]) => extra.includes(name) || isChosen(name, suite));
  if (chosen.length === 0) throw new Refusal("That leaves no suite to run. Name one with `--suite`.");
  return chosen.map(([name]) => name);
}
