// Reads workflows and action.yml files. GitHub's own parser decides whether they are valid.

import { convertWorkflowTemplate, NoOperationTraceWriter, parseWorkflow } from "@actions/workflow-parser";
import { parseAction } from "@actions/workflow-parser/actions/action-parser";
import { convertActionTemplate } from "@actions/workflow-parser/actions/action-template";
import { parse } from "yaml";
import type { Permissions } from "../github-permissions.js";

export type Texts = Record<string, string>;
export type Condition = string | boolean | undefined;

export interface Step {
  id?: string;
  name?: string;
  if?: Condition;
  run?: string;
  shell?: string;
  uses?: string;
  with?: object;
  env?: object;
  "working-directory"?: string;
  "continue-on-error"?: Condition;
}

/** What a workflow may set for all its jobs, and a job for itself. */
interface Settings {
  permissions?: Permissions | "read-all" | "write-all";
  env?: object;
  defaults?: { run?: Pick<Step, "shell" | "working-directory"> };
}

export interface Job extends Settings {
  name?: string;
  needs?: string | string[];
  if?: Condition;
  strategy?: object;
  "runs-on": unknown;
  environment?: string | { name: string };
  container?: unknown;
  outputs?: Texts;
  steps: Step[];
  "continue-on-error"?: Condition;
}

export interface Filters {
  types?: string | string[];
  workflows?: string | string[];
  branches?: string | string[];
  "branches-ignore"?: string | string[];
  tags?: string | string[];
  paths?: string | string[];
  "paths-ignore"?: string | string[];
  inputs?: Record<string, { default?: unknown }>;
}

export interface Workflow extends Settings {
  path: string;
  name: string;
  "run-name"?: string;
  on: Record<string, Filters | null>;
  jobs: Record<string, Job>;
}

export interface Action {
  inputs?: Record<string, { default?: unknown }>;
  outputs?: Record<string, { value?: string }>;
  runs: { using: string; steps?: Step[]; main?: string; pre?: string; post?: string; "post-if"?: string };
}

export const listOf = <Item>(value?: Item | Item[]) => [value ?? []].flat() as Item[];

function refuseInvalid(name: string, { errors }: ReturnType<typeof parseWorkflow>["context"]): void {
  const messages = errors.getErrors().map(({ message }) => message);
  if (messages.length > 0) throw new Error(`${name} is not valid:\n${messages.join("\n")}`);
}

// The values come from `yaml`. The parser's own keep the source's indentation in a block that holds an expression.

export async function readWorkflow(path: string, content: string): Promise<Workflow> {
  const { context, value } = parseWorkflow({ name: path, content }, new NoOperationTraceWriter());
  if (value) await convertWorkflowTemplate(context, value);
  refuseInvalid(path, context);
  const { on, ...rest } = parse(content);
  const isNames = typeof on === "string" || Array.isArray(on);
  return { path, name: path, ...rest, on: isNames ? Object.fromEntries(listOf(on).map((name) => [name, null])) : on };
}

export function readAction(path: string, content: string): Action {
  const { context, value } = parseAction({ name: path, content }, new NoOperationTraceWriter());
  if (value) convertActionTemplate(context, value);
  refuseInvalid(path, context);
  return parse(content);
}
