// The four workflows.

import { Document, isScalar, visit } from "yaml";
import { expression, judgeTwice, judging, measure, plan, type WorkflowOptions } from "./jobs.js";

const NAME = "pacegate";

/** A string in an expression. */
function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

function written(comment: string[], { jobs, ...head }: Record<string, unknown>): string {
  const document = new Document({ ...head, permissions: {}, jobs }, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  const text = document.toString({ lineWidth: 0, nullStr: "", flowCollectionPadding: false });
  const [top, rest = ""] = text.split("\njobs:\n");
  return `${comment.map((line) => `# ${line}\n`).join("")}${top}\n\njobs:\n${rest.replace(/\n(?= {2}\w)/g, "\n\n")}`;
}

function pullRequests(options: WorkflowOptions): string {
  const comment = [
    "Gates pull requests and the merge queue. It never records.",
    "A push cancels the pull request's older run. A label starts a run beside it.",
  ];
  return written(comment, {
    name: NAME,
    on: { pull_request: { types: ["opened", "synchronize", "reopened", "labeled"] }, merge_group: null },
    concurrency: {
      group: `pacegate-${expression("github.event.pull_request.number || github.ref")}-${expression("github.event.label.name")}`,
      "cancel-in-progress": true,
    },
    jobs: {
      plan: plan(options, { checks: "write", "pull-requests": "read" }),
      measure: measure(options),
      ...judgeTwice(options),
    },
  });
}

function record(options: WorkflowOptions): string {
  const comment = [
    "Judges the default branch and records it. No other workflow writes the baseline.",
    "Keep this file's name, give it no inputs, and restore no cache in it.",
  ];
  return written(comment, {
    name: `${NAME} record`,
    on: {
      push: { branches: [options.branch.replace(/[+!]/g, "\\$&")] },
      schedule: [{ cron: "17 3 * * *" }],
      workflow_dispatch: null,
    },
    jobs: {
      plan: plan(options, {}, `github.ref == ${literal(`refs/heads/${options.branch}`)}`),
      measure: measure(options),
      ...judgeTwice(options, true),
    },
  });
}

function report(options: WorkflowOptions): string {
  const comment = [
    "Reports on pull requests from forks and Dependabot, whose own runs cannot write.",
    "It reads their results as data. Never check out or run their code here.",
  ];
  const run = "github.event.workflow_run";
  const conditions = [
    `${run}.event == 'pull_request'`,
    `${run}.conclusion != 'cancelled'`,
    `(${run}.head_repository.full_name != github.repository || ${run}.actor.login == 'dependabot[bot]')`,
  ];
  return written(comment, {
    name: `${NAME} report`,
    on: { workflow_run: { workflows: [NAME], types: ["completed"] } },
    jobs: { judge: { if: conditions.join(" && "), ...judging(options) } },
  });
}

function commands(options: WorkflowOptions): string {
  const comment = [
    "Obeys commands in comments. `kill` finds its runs by their run-name, and plan's `if` must hold ci.prefix.",
    "measure and again run the pull request's code: give them no secret, no cache and no permission to write.",
  ];
  const mentions = [options.prefix, "/benchmark"].map(
    (word) => `contains(github.event.comment.body, ${literal(word)})`,
  );
  const condition = `github.event.issue.pull_request && (${mentions.join(" || ")})`;
  return written(comment, {
    name: `${NAME} command`,
    "run-name": `pacegate command for #${expression("github.event.issue.number")}`,
    on: { issue_comment: { types: ["created"] } },
    jobs: {
      plan: plan(options, { actions: "write", checks: "write", "pull-requests": "write" }, condition),
      measure: measure(options),
      ...judgeTwice(options),
    },
  });
}

/** Their text, by their path. */
export function workflowsFor(options: WorkflowOptions): Record<string, string> {
  return {
    ".github/workflows/pacegate.yml": pullRequests(options),
    ".github/workflows/pacegate-record.yml": record(options),
    ".github/workflows/pacegate-report.yml": report(options),
    ".github/workflows/pacegate-command.yml": commands(options),
  };
}
