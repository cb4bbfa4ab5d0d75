// Whether an event starts a workflow.

import type { FakeRun } from "../github-state.js";
import { type Filters, listOf, type Workflow } from "./definitions.js";

export interface Event {
  name: string;
  payload: Record<string, unknown>;
  actor: string;
  /** GITHUB_REF and GITHUB_SHA. The workflows are read from this commit. */
  ref: string;
  sha: string;
  /** What the API shows as the run's head, where that is not `ref` and `sha`. */
  head?: Pick<FakeRun, "head_sha" | "head_branch" | "head_repository">;
  /** What the filters `branches`, `paths` and `workflows` are matched against. */
  branch?: string;
  changed?: string[];
  after?: string;
  /** The one workflow that was dispatched. */
  only?: string;
  baseRef?: string;
  fromFork?: boolean;
  /** How many workflow_run events led to this one. */
  depth?: number;
}

const DEFAULT_TYPES: Record<string, string[]> = { pull_request: ["opened", "synchronize", "reopened"] };
const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*" };

/** The last pattern that matches decides, and one that starts with "!" excludes. */
function matches(patterns: string | string[], name: string): boolean {
  const last = listOf(patterns).findLast((pattern) => {
    const source = pattern.replace(/^!/, "").replace(/\*\*\/?|[*.(){}$^|]/g, (part) => WILDCARDS[part] ?? `\\${part}`);
    return new RegExp(`^${source}$`).test(name);
  });
  return last !== undefined && !last.startsWith("!");
}

function passes(filters: Filters, key: "branches" | "paths", names?: string[]): boolean {
  const [wanted, ignored] = [filters[key], filters[`${key}-ignore`]];
  if (!names || !(wanted || ignored)) return true;
  return names.some((name) => (wanted ? matches(wanted, name) : !matches(ignored ?? [], name)));
}

export function starts(event: Event, workflow: Workflow): boolean {
  if (!(event.name in workflow.on) || (event.only && !workflow.path.endsWith(`/${event.only}`))) return false;
  const filters = workflow.on[event.name] ?? {};
  const types = filters.types ?? DEFAULT_TYPES[event.name];
  if (types && !listOf(types).includes(`${event.payload.action}`)) return false;
  if (event.after && !listOf(filters.workflows).includes(event.after)) return false;
  if (filters.tags && !filters.branches && !filters["branches-ignore"]) return false;
  return (
    passes(filters, "branches", event.branch ? [event.branch] : undefined) && passes(filters, "paths", event.changed)
  );
}
