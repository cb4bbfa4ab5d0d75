// The text of a Pacegate-Waive trailer, read and written.

import { messageOf, PacegateError } from "./error.js";
import { shortCommit } from "./history.js";
import { parseLimit } from "./policy.js";
import { codePoint, inertJson } from "./text/output.js";
import { withoutSecrets } from "./text/secrets.js";
import { formatWorse, quoted } from "./text/words.js";
import type { CommitMessage, Trailer, WaiverScope } from "./waiver.js";

export const TRAILER_KEY = "Pacegate-Waive";
export const REASON_PLACEHOLDER = "<reason>";
const EXAMPLE = `${TRAILER_KEY}: "parse" (time), "render" up to 35%: checks every bound`;
const MAX_REASON = 500;

/** A squash merge indents the messages that it joins, or makes a list of them. U+2022 is a bullet. */
const LINE = new RegExp(String.raw`^[\s*+\u2022-]*${TRAILER_KEY}\s*:\s*(.*)$`, "is");
const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const WORD = String.raw`${STRING}|[^\s",()]+`;
const NAME = new RegExp(String.raw`^(${WORD})(?:\s*\((${STRING}|[^"()]+)\))?\s*(,\s*)?`);
const REST = new RegExp(String.raw`^(?:in\s+(${WORD})\s+)?up\s+to\s([^:]+)(?::(.*))?$`, "is");

function unquoted(word: string): string {
  try {
    return word.startsWith('"') ? JSON.parse(word) : word.trim();
  } catch {
    throw new PacegateError(`${word.slice(0, 80)} is not a JSON string.`);
  }
}

function parse(text: string, { commit, by }: CommitMessage): Trailer[] {
  const names: WaiverScope[] = [];
  let rest = text;
  for (let found = NAME.exec(rest); found; found = found[3] ? NAME.exec(rest) : null) {
    const [whole, name = "", metric] = found;
    names.push({
      benchmark: unquoted(name),
      ...(name.startsWith('"') && name.includes("*") && { literal: true }),
      ...(metric && { metric: unquoted(metric) }),
    });
    rest = rest.slice(whole.length);
  }
  const [, suite, limit, written = ""] = REST.exec(rest) ?? [];
  if (limit === undefined) throw new PacegateError("it needs names, and then a size.");
  const [size, reason] = [parseLimit(limit.trim()), withoutSecrets(written.trim()).slice(0, MAX_REASON)];
  if (reason === "" || reason.toLowerCase().startsWith(REASON_PLACEHOLDER))
    throw new PacegateError("its placeholder must be replaced by a reason.");
  return names.map((name) => ({ commit, by, size, reason, ...name, ...(suite && { suite: unquoted(suite) }) }));
}

/** One trailer for each name in the message. A line that cannot be read is reported in `warnings`. */
export function trailersIn(commit: CommitMessage, warnings: string[] = []): Trailer[] {
  return commit.message.split(/[\r\n]+/).flatMap((line) => {
    const text = LINE.exec(line)?.[1]?.trim();
    try {
      return text === undefined ? [] : parse(text, commit);
    } catch (error) {
      const which = `the trailer ${quoted(text ?? "")} of ${shortCommit(commit.commit)}`;
      warnings.push(`${which} waives nothing: ${messageOf(error)} The form is \`${EXAMPLE}\`.`);
      return [];
    }
  });
}

/** A JSON string, which YAML reads too. It spells out what a terminal, a CI runner or a code fence would act on. */
export function inertString(text: string): string {
  return inertJson(text).replace(/`|#(?=#)/g, codePoint);
}

/** The line that waives `names`, with a placeholder for its reason. A name that is not `literal` must be one word. */
export function trailerLine(names: WaiverScope[], size: number, suite?: string): string {
  const word = (text: string) => (/^[\w./-]+$/.test(text) ? text : inertString(text));
  const written = names.map(
    ({ benchmark = "*", literal, metric }) =>
      (literal ? inertString(benchmark) : benchmark) + (metric === undefined ? "" : ` (${word(metric)})`),
  );
  const where = suite === undefined ? "" : ` in ${word(suite)}`;
  return `${TRAILER_KEY}: ${written.join(", ")}${where} up to ${formatWorse(size)}: ${REASON_PLACEHOLDER}`;
}
