// What every stage of `ci` works with.

import { appendFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Config } from "../config/load.js";
import { Forbidden } from "../forges/forge.js";
import { DEFAULT_LINE, type Line } from "../model/history.js";
import type { ReadOptions } from "../model/options.js";
import type { Policy } from "../model/policy.js";
import type { CiSettings, Suite } from "../model/suite.js";
import type { ComparisonReport } from "../reports/report.js";
import type { Event } from "./event.js";
import { Gate } from "./gate.js";
import type { Plan } from "./types.js";

export interface CiFlags extends Partial<Line> {
  plan?: Plan;
  /** The results of the jobs that measured: `toJSON(needs)`. */
  jobs?: Record<string, { result?: string } | undefined>;
  secondRun?: boolean;
  skip?: string;
  comment?: CiSettings["comment"];
  cc?: string;
  golden?: string;
  expect?: string[];
  record?: boolean;
  check?: boolean;
  summary?: boolean;
  store?: string;
  base?: string;
  window?: number;
  requireBaseline?: boolean;
  /** The folder for reports and uploads. */
  output: string;
}

export interface Session {
  event: Event;
  flags: CiFlags;
  config: Config;
  options: ReadOptions;
  policy: Policy;
  tell(line: string): void;
  /** Writes the files that --out names. */
  save(report: ComparisonReport): Promise<void>;
  /** Standard output, where the runner reads its commands. */
  print(text: string): Promise<void>;
}

export function rootOf({ config }: Session): string {
  return resolve(dirname(config.file ?? "."));
}

export function suiteOf({ config: { suites = {} } }: Session, name: string): Suite | undefined {
  return Object.hasOwn(suites, name) ? suites[name] : undefined;
}

export function lineOf(session: Session, suite: string): Line {
  const machine = session.flags.machine ?? suiteOf(session, suite)?.machine ?? session.config.read.machine;
  return { suite, machine: machine ?? DEFAULT_LINE.machine };
}

/** The suites that the required check waits for on a pull request with these labels. */
export function expectedSuites({ flags, config }: Session, labels: string[]): string[] {
  const due = ({ when = "always" }: Suite) => when === "always" || labels.some((label) => when === `label:${label}`);
  return flags.expect ?? Object.entries(config.suites ?? {}).flatMap(([name, suite]) => (due(suite) ? name : []));
}

export function gateOf({ event: { github, run }, flags, config }: Session, head: string): Gate | undefined {
  return github && flags.check !== false ? new Gate(github, head, config.ci?.check, run.url) : undefined;
}

/** A fork's token cannot write. The summary and the exit code still carry the verdict. */
export async function ifAllowed<T>(
  { tell }: Session,
  what: string,
  action: () => Promise<T> | undefined,
): Promise<T | undefined> {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof Forbidden)) throw error;
    tell(`warning: the token may not ${what}, so the verdict is in the step summary alone.`);
    return undefined;
  }
}

/** Each value is kept to one line, so that none can set another. */
export function setOutputs(outputs: Record<string, unknown>): void {
  const file = process.env.GITHUB_OUTPUT;
  const text = (value: unknown) =>
    typeof value === "object" ? JSON.stringify(value) : String(value ?? "").replace(/[\r\n]+/g, " ");
  if (file)
    appendFileSync(
      file,
      Object.entries(outputs)
        .map(([name, value]) => `${name}=${text(value)}\n`)
        .join(""),
    );
}
