// GitHub's workflows.

import { Document, isScalar, visit } from "yaml";
import { commandRunName, DEFAULT_RUNNER, RUN_ALIAS } from "../ci/names.js";
import {
  checking,
  close,
  expression,
  judgeTwice,
  judging,
  measure,
  oneJob,
  plan,
  type WorkflowOptions,
} from "./jobs.js";
import { triageJobs } from "./triage.js";

const NAME = "pacegate";

/** A string in an expression. */
function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

function written(comment: string[], workflow: Record<string, unknown>): string {
  const document = new Document(workflow, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  const text = document.toString({ lineWidth: 0, nullStr: "", flowCollectionPadding: false });
  const [top, rest = ""] = text.split("\njobs:\n");
  return `${comment.map((line) => `# ${line}\n`).join("")}${top}\n\njobs:\n${rest.replace(/\n(?= {2}\w)/g, "\n\n")}`;
}

const pullTypes = ({ labels }: WorkflowOptions) =>
  labels ? { types: ["opened", "synchronize", "reopened", "labeled"] } : null;
const pushes = ({ branch }: WorkflowOptions) => ({ branches: [branch.replace(/[+!]/g, "\\$&")] });
const onMain = ({ branch }: WorkflowOptions) => `github.ref == ${literal(`refs/heads/${branch}`)}`;

/** Credentials that can write a store go to a job of their own, which no pull request starts. */
function gate(options: WorkflowOptions): string {
  const { store, nightly } = options;
  const apart = store.pushes || store.secrets;
  const forChanges = "github.event_name == 'pull_request' || github.event_name == 'merge_group'";
  return written(
    ["Races each pull request against its base, and records the default branch. Require the check `pacegate`."],
    {
      name: NAME,
      on: {
        pull_request: pullTypes(options),
        merge_group: null,
        push: pushes(options),
        workflow_dispatch: nightly ? null : undefined,
      },
      concurrency: {
        group: `pacegate-${expression("github.event.pull_request.number || github.run_id")}`,
        "cancel-in-progress": true,
      },
      jobs: apart
        ? { [NAME]: oneJob(options, forChanges), record: oneJob(options, onMain(options), true) }
        : { [NAME]: oneJob(options) },
    },
  );
}

function nightly({ fleet }: WorkflowOptions): string {
  const comment = [
    "Starts the nightly run. After 60 idle days GitHub disables a workflow that has a schedule, so this one stands apart.",
  ];
  const run = `gh workflow run ${fleet ? "pacegate-record" : "pacegate"}.yml --repo "$GITHUB_REPOSITORY"`;
  const steps = [{ run, env: { GH_TOKEN: expression("github.token") } }];
  return written(comment, {
    name: `${NAME} nightly`,
    on: { schedule: [{ cron: "17 3 * * *" }] },
    jobs: { start: { "runs-on": DEFAULT_RUNNER, permissions: { actions: "write" }, steps } },
  });
}

function triage(options: WorkflowOptions): string {
  const comment = [
    "Opens an issue for each regression on the default branch, bisects it, and closes the issue when it is over.",
  ];
  return written(comment, {
    name: `${NAME} triage`,
    // This is three hours after the nightly run starts.
    on: { schedule: [{ cron: "17 6 * * *" }], workflow_dispatch: null },
    // A run that waits for a dead runner must not hold up the next night's.
    concurrency: { group: "pacegate-triage", "cancel-in-progress": true },
    jobs: triageJobs(options),
  });
}

function pullRequests(options: WorkflowOptions): string {
  const comment = [
    "Gates pull requests and the merge queue. It never records.",
    "A push cancels the pull request's older run. A label starts a run beside it.",
  ];
  return written(comment, {
    name: NAME,
    on: { pull_request: pullTypes(options), merge_group: null },
    concurrency: {
      group: `pacegate-${expression("github.event.pull_request.number || github.ref")}-${expression("github.event.label.name")}`,
      "cancel-in-progress": true,
    },
    jobs: {
      plan: plan(options, { ...checking(options), "pull-requests": "read" }),
      measure: measure(options),
      ...judgeTwice(options),
      close: close(options),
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
    on: { push: pushes(options), workflow_dispatch: null },
    jobs: {
      plan: plan(options, {}, onMain(options)),
      measure: measure(options),
      ...judgeTwice(options, true),
    },
  });
}

function report(options: WorkflowOptions): string {
  const comment = [
    "Reports on pull requests from forks, whose own runs cannot write.",
    "It reads their results as data. Never check out or run their code here.",
  ];
  const run = "github.event.workflow_run";
  const conditions = [
    `${run}.event == 'pull_request'`,
    // A fleet's check must be concluded even then, and a fork's own run cannot do it.
    ...(options.fleet ? [] : [`${run}.conclusion != 'cancelled'`]),
    `${run}.head_repository.full_name != github.repository`,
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
  const mentions = [options.prefix, RUN_ALIAS].map((word) => `contains(github.event.comment.body, ${literal(word)})`);
  const condition = `github.event.issue.pull_request && (${mentions.join(" || ")})`;
  return written(comment, {
    name: `${NAME} command`,
    "run-name": commandRunName(expression("github.event.issue.number")),
    on: { issue_comment: { types: ["created"] } },
    jobs: {
      plan: plan(options, { actions: "write", ...checking(options), "pull-requests": "write" }, condition),
      measure: measure(options),
      ...judgeTwice(options),
      close: options.fleet ? close(options) : undefined,
    },
  });
}

/** Their text, by their path. */
export function workflowsFor(options: WorkflowOptions): Record<string, string> {
  const { fleet, forks } = options;
  const wanted = {
    pacegate: fleet ? pullRequests : gate,
    "pacegate-record": fleet && record,
    // In a fleet, only this workflow can give a fork's pull request its check.
    "pacegate-report": (fleet || forks) && report,
    "pacegate-command": options.commands && commands,
    "pacegate-nightly": options.nightly && nightly,
    "pacegate-triage": options.triage && triage,
  };
  return Object.fromEntries(
    Object.entries(wanted).flatMap(([name, write]) =>
      write ? [[`.github/workflows/${name}.yml`, write(options)]] : [],
    ),
  );
}
