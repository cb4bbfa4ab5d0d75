// The parts of GitHub's replies that pacegate reads.

import * as z from "zod";
import type { Artifact, Pull, WorkflowRun } from "./github-types.js";

const ID = z.object({ id: z.number() });

export const SHA = z.object({ sha: z.string() }).transform(({ sha }) => sha);

export const PULL = z
  .object({
    number: z.number(),
    state: z.string(),
    merged_at: z.string().nullable(),
    labels: z.array(z.object({ name: z.string() })),
    head: z.object({ sha: z.string(), ref: z.string(), repo: ID.nullable() }),
    base: z.object({ ref: z.string(), repo: ID }),
  })
  .transform(
    ({ number, state, merged_at, labels, head, base }): Pull => ({
      number,
      open: state === "open",
      merged: merged_at !== null,
      labels: labels.map(({ name }) => name),
      head: { commit: head.sha, branch: head.ref, repositoryId: head.repo?.id },
      base: { branch: base.ref, repositoryId: base.repo.id },
    }),
  );

const RUN = z.object({
  id: z.number(),
  path: z.string(),
  event: z.string(),
  display_title: z.string(),
  head_sha: z.string(),
  status: z.string().nullable(),
});

export const RUNS = z.object({ workflow_runs: z.array(RUN) }).transform((page): WorkflowRun[] =>
  page.workflow_runs.map((run) => ({
    id: run.id,
    path: run.path.replace(/@.*/, ""),
    event: run.event,
    title: run.display_title,
    head: run.head_sha,
    completed: run.status === "completed",
  })),
);

const ARTIFACT = z.object({ id: z.number(), name: z.string(), size_in_bytes: z.number(), expired: z.boolean() });

export const ARTIFACTS = z
  .object({ artifacts: z.array(ARTIFACT) })
  .transform((page): Artifact[] => page.artifacts.map(({ size_in_bytes: bytes, ...rest }) => ({ ...rest, bytes })));
