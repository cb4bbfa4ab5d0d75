import type { Forge } from "./forge.js";

export interface Pull {
  number: number;
  open: boolean;
  merged: boolean;
  labels: string[];
  /** `repositoryId` is absent if the fork was deleted. */
  head: { commit: string; branch: string; repositoryId?: number };
  base: { branch: string; repositoryId: number };
}

export interface Annotation {
  path: string;
  line: number;
  level: "notice" | "warning" | "failure";
  title: string;
  message: string;
}

export interface CheckContent {
  status: "queued" | "in_progress" | "completed";
  conclusion?: "success" | "neutral" | "skipped" | "failure" | "cancelled";
  title: string;
  summary: string;
  text: string;
  url?: string;
  annotations?: Annotation[];
}

export interface WorkflowRun {
  id: number;
  /** `.github/workflows/pacegate.yml` */
  path: string;
  event: string;
  /** Its `run-name`. */
  title: string;
  head: string;
  completed: boolean;
}

export interface Artifact {
  id: number;
  name: string;
  bytes: number;
  expired: boolean;
}

/** What pacegate asks of one repository on GitHub. */
export interface GitHub extends Forge {
  pull(number: number): Promise<Pull>;
  /** The open ones from `owner:branch`. */
  pullsFrom(owner: string, branch: string): Promise<Pull[]>;
  /** Those that brought this commit in. */
  pullsOf(commit: string): Promise<Pull[]>;
  /** Oldest first. */
  commitsOf(pull: number): Promise<string[]>;
  /** Asks the permission endpoint. */
  canWrite(user: string): Promise<boolean>;
  /** Undefined if there is no such commit. */
  parentsOf(commit: string): Promise<string[] | undefined>;
  mergeBase(baseBranch: string, commit: string): Promise<string>;
  /** Undefined if there is no such file. One over `mostBytes` is an error. */
  file(path: string, commit: string, mostBytes: number): Promise<Uint8Array | undefined>;
  /** The newest check run of that name whose external id is "pacegate", by the Actions app. */
  findCheck(commit: string, name: string): Promise<{ id: number; completed: boolean; text: string } | undefined>;
  /** Updates the check run `id`, or creates one, never twice. */
  saveCheck(commit: string, name: string, content: CheckContent, id?: number): Promise<void>;
  /** Queued, waiting or in progress. */
  unfinishedRuns(): Promise<WorkflowRun[]>;
  /** One that has ended meanwhile is no error. */
  cancel(run: number): Promise<void>;
  artifactsOf(run: number): Promise<Artifact[]>;
  /** The bytes as they are served: mostly a zip. Undefined if it has expired. */
  download(artifact: number, mostBytes: number): Promise<Uint8Array | undefined>;
}
