// Columns that say whether a row went wrong: `status`, `passed`, `exit_code`, `error`.

import { quoted } from "../../../model/text/words.js";
import { isNoFigure } from "../../input/numbers.js";
import { isNumeric } from "../cells.js";
import { STATUS } from "../vocabulary.js";

interface StatusKind {
  header: RegExp;
  /** Whether a column with these values is a status, rather than a parameter of the same name. */
  fits(values: string[]): boolean;
  isFine(cell: string): boolean;
}

const KINDS: StatusKind[] = [
  {
    header: STATUS.exitCode,
    fits: (values) => values.every((value) => /^-?\d+(\.0)?$/.test(value)),
    isFine: (cell) => Number(cell) === 0,
  },
  {
    header: STATUS.passed,
    fits: (values) =>
      values.every(
        (value) => /^(true|false|yes|no)$/i.test(value) || STATUS.success.test(value) || STATUS.failure.test(value),
      ),
    isFine: (cell) => STATUS.success.test(cell),
  },
  {
    header: STATUS.check,
    fits: (values) => !values.some(isNumeric) && values.some((value) => /^(pass|fail)/i.test(value)),
    // PyTorch's benchmarks also write `pass_due_to_skip`.
    isFine: (cell) => /^(pass|skip)/i.test(cell) || STATUS.success.test(cell),
  },
  {
    header: STATUS.error,
    fits: (values) => !values.some(isNumeric),
    isFine: (cell) => /^(false|no)$/i.test(cell) || STATUS.success.test(cell),
  },
  { header: STATUS.status, fits: (values) => !values.some(isNumeric), isFine: (cell) => STATUS.success.test(cell) },
  {
    header: STATUS.outcome,
    fits: (values) =>
      !values.some(isNumeric) && values.some((value) => STATUS.success.test(value) || STATUS.failure.test(value)),
    isFine: (cell) => STATUS.success.test(cell),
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
