// Columns that say whether a row went wrong: `status`, `passed`, `exit_code`, `error`.

import { quoted } from "../../model/words.js";
import { isNoFigure } from "../input/numbers.js";
import { isNumeric } from "./cells.js";

const SUCCESS = /^(ok|okay|pass(ed)?|success(ful)?|succeeded|valid|done|completed?|finished|good|true|yes|[✓✔✅].?)$/i;
const FAILURE = /^(fail|error|crash|timeout|timed.out|oom|invalid|abort|killed)/i;

interface StatusKind {
  header: RegExp;
  /** Whether a column with these values is a status, rather than a parameter of the same name. */
  fits(values: string[]): boolean;
  isFine(cell: string): boolean;
}

const KINDS: StatusKind[] = [
  {
    header: /^(exit_?(code|status)|return_?code|retcode|rc)$/,
    fits: (values) => values.every((value) => /^-?\d+(\.0)?$/.test(value)),
    isFine: (cell) => Number(cell) === 0,
  },
  {
    header: /^(passed|pass|ok|success|succeeded|correct)$/,
    fits: (values) =>
      values.every((value) => /^(true|false|yes|no)$/i.test(value) || SUCCESS.test(value) || FAILURE.test(value)),
    isFine: (cell) => SUCCESS.test(cell),
  },
  {
    header: /^(error|exception|failure|err(or)?_(msg|message))$/,
    fits: (values) => !values.some(isNumeric),
    isFine: (cell) => /^(false|no)$/i.test(cell) || SUCCESS.test(cell),
  },
  { header: /^status$/, fits: (values) => !values.some(isNumeric), isFine: (cell) => SUCCESS.test(cell) },
  {
    header: /^(state|result|outcome)$/,
    fits: (values) => !values.some(isNumeric) && values.some((value) => SUCCESS.test(value) || FAILURE.test(value)),
    isFine: (cell) => SUCCESS.test(cell),
  },
];

export function isStatusColumn(name: string, values: string[]): boolean {
  return KINDS.some(({ header, fits }) => header.test(name) && fits(values));
}

/** Returns a parser for a status column. Anything but a known word for success is a failure, as those vary too much. */
export function failureIn(name: string): (cell: string) => string | undefined {
  const kind = KINDS.find(({ header }) => header.test(name));
  return (cell) =>
    isNoFigure(cell) || kind?.isFine(cell.trim()) ? undefined : `its ${name} is ${quoted(cell.trim())}`;
}
