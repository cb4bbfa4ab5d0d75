// The `triage` of pacegate.yml.

import * as z from "zod";
import { list, matching, needsOneOf, text } from "./values.js";

/** A webhook's address is a secret, so the config only names its variable. CI keeps these names from benchmarks. */
const WEBHOOK = /^PACEGATE_WEBHOOK(_[A-Z0-9_]+)?$/;

/** If it is set, this webhook hears of everything. */
export const DEFAULT_WEBHOOK = "PACEGATE_WEBHOOK";

function names(pattern: RegExp, message: string) {
  return list
    .refine((written) => written.every((name) => pattern.test(name)), message)
    .transform((written) => written.map((name) => name.replace(/^@/, "")));
}

const targets = {
  labels: list
    .refine(
      (labels) => labels.every((label) => /^[^,]{1,50}$/.test(label)),
      "a label has 1 to 50 characters, and no comma. Write several as a list.",
    )
    .describe("Labels for the issue."),
  assign: names(/^@?\w[\w.-]*$/, "write user names, such as [USER1, USER2]. A team goes under cc.").describe(
    "The users to assign the issue to.",
  ),
  cc: names(/^@?\w[\w./-]*$/, "write users or teams, such as [USER, ORG/TEAM].").describe(
    "The users and teams that the issue mentions.",
  ),
  webhook: matching(
    WEBHOOK,
    "a webhook's address is a secret. Put it in a variable such as PACEGATE_WEBHOOK_KERNELS, and write that name here.",
  ).describe(
    "The name of the environment variable that holds the address of a Slack-compatible webhook, such as `PACEGATE_WEBHOOK_KERNELS`.",
  ),
};

const rule = z
  .strictObject({
    suite: text.describe("A pattern for the suite's name."),
    machine: text.describe("A pattern for the machine's name."),
    benchmark: text.describe("A pattern for the whole name of any benchmark that regressed."),
    ...targets,
  })
  .partial()
  .refine((written) => Object.keys(targets).some((key) => key in written), {
    message: "this rule notifies nobody. Add labels, assign, cc or webhook.",
    when: ({ issues }) => issues.length === 0,
  })
  .meta(needsOneOf(Object.keys(targets)));

export const triageSchema = z
  .strictObject({
    rules: z
      .array(rule)
      .describe("A list of rules that say who is notified of a regression. Every rule that matches applies."),
  })
  .partial()
  .describe("Settings for `pacegate triage`.");
