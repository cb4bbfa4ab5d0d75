// What a job can show with no token: its log, its step summary and its outputs.

import { appendFileSync } from "node:fs";
import type { Variables } from "../model/workspace.js";

export interface JobLog {
  readonly env: Variables;
  /** Standard output, where the runner also reads its commands. */
  print(text: string): Promise<void>;
  /** One line on standard error. */
  tell(line: string): void;
}

export function addToSummary({ env }: JobLog, markdown: string): void {
  if (env.GITHUB_STEP_SUMMARY) appendFileSync(env.GITHUB_STEP_SUMMARY, `${markdown}\n\n`);
}

/** Each value is kept to one line, so that none can set another output. */
export function setOutputs({ env }: JobLog, outputs: Record<string, unknown>): void {
  const text = (value: unknown) =>
    typeof value === "object" ? JSON.stringify(value) : String(value ?? "").replace(/[\r\n]+/g, " ");
  const lines = Object.entries(outputs).map(([name, value]) => `${name}=${text(value)}\n`);
  if (env.GITHUB_OUTPUT) appendFileSync(env.GITHUB_OUTPUT, lines.join(""));
}
