// Tells a file that a crash left behind from one that never held results.

import { basename } from "node:path";
import { withoutSecrets } from "../model/text/secrets.js";
import { quoted } from "../model/text/words.js";
import { asText, isObject } from "./input/json.js";
import { plainText } from "./input/lines.js";

/** How programs, their runtimes and the shell report a death. */
const CRASHES = [
  /\b\w{1,60}(?:Error|Exception): \S/,
  /^(?:[\w.]{1,80}(?:Error|Exception)$|KeyboardInterrupt|Traceback \(most recent|Exception(?::| in thread))/,
  /^(?:##\[error\]|(?:srun: |slurmstepd: |fatal |\w{1,20} )?error(?:\[\w+\])?: |panic: |fatal: |terminate called)/i,
  /\bpanicked at |Segmentation fault|\(core dumped\)|: command not found|\bout of memory\b/,
  /No such file or directory|Permission denied|Illegal instruction|Bus error|No space left|^Timed? ?out\b|^\0+$/i,
  /<(?:title|h1)>\s*[45]\d\d /,
  /(?:^|\d )(?:Killed|Terminated|Aborted)(?:$|:| {2})/,
];
const MAX_COLUMNS = 400;

/** Documents, code and markers, which are no shard's output whatever they hold. */
const NEVER_RESULTS =
  /^(?:readme|notes?|licen[cs]e|changelog|todo|_?success|done)(?:\.\w+)?$|\.(?:py|sh|[cm]?[jt]s|rs|go|ya?ml|toml|rst|svg|lock|pid|done|stamp)$/i;
/** Files for errors and warnings, which a run that went well leaves empty. */
const ERROR_STREAM = /(?:^|[-_.])(?:stderr|err|errors?|warnings?)(?:$|[-_.\d])/i;

const excerpt = (text: string) => quoted(withoutSecrets(text.trim().slice(0, MAX_COLUMNS)), 160);

/** The last line that reports a crash, in quotes. Only the last `within` lines are searched. */
export function crashIn(text: string, within = Number.POSITIVE_INFINITY): string | undefined {
  const lines = plainText(text)
    .split(/[\r\n]+/)
    .slice(-within);
  const found = lines.findLast((line) => CRASHES.some((crash) => crash.test(line.slice(0, MAX_COLUMNS).trim())));
  return found && excerpt(found);
}

const ERROR_FIELD =
  /^(?:(?:err(?:or)?s?|exception)(?:_?(?:message|msg))?|detail|traceback|stack(?:_?trace)?|failure|failed)$/i;
const STATUS_FIELD = /^(?:status|state|result|type|object|level)$/i;

function reportsError([key, value]: [string, unknown]): boolean {
  if (ERROR_FIELD.test(key)) return !["", "0", "false", "null", "[]", "{}", '""'].includes(JSON.stringify(value) ?? "");
  if (STATUS_FIELD.test(key)) return /^(?:error|fail|crash|fatal|abort|time[d_ ]*out)/i.test(asText(value) ?? "");
  return /^(?:ok|success)$/i.test(key) && value === false;
}

/** What a JSON document reports as having gone wrong, in quotes. */
export function errorIn(document: unknown): string | undefined {
  const object: unknown = Array.isArray(document) ? document.at(-1) : document;
  if (!isObject(object)) return undefined;
  const [key, value] = Object.entries(object).find(reportsError) ?? [];
  return key && excerpt(typeof value === "string" ? value : `${key}: ${JSON.stringify(value)}`);
}

/** Whether a file's name leaves it possible that results were meant to go there. */
export function mayBeShard(path: string, isEmpty: boolean): boolean {
  const name = basename(path);
  return !NEVER_RESULTS.test(name) && !(isEmpty && ERROR_STREAM.test(name));
}
