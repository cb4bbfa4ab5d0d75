// Chooses the formats to try on some files.

import type { ReadOptions } from "../model/reading.js";
import { decodeText } from "../model/text/encoding.js";
import { isAllTable } from "./detect.js";
import type { Format } from "./format.js";
import type { InputFile } from "./input/files.js";
import { withSource } from "./input/source.js";
import { printed } from "./readers/generic/printed.js";
import { table } from "./readers/generic/table.js";

/** Each harness that writes CSV has one of these words in its header. */
const HARNESS_COLUMN = /real_time|score|content size|metric|avg_ts/i;

async function areAllPlainCsv(files: InputFile[], options: ReadOptions): Promise<boolean> {
  if (!files.every(({ path }) => path.endsWith(".csv"))) return false;
  for (const { path } of files) {
    const head = decodeText(await withSource(path, (source) => source.head(), options));
    const [header = ""] = head.split("\n", 1);
    if (!/^\w[\w ./%-]*,/.test(header) || HARNESS_COLUMN.test(header) || !(await isAllTable(head))) return false;
  }
  return true;
}

/** Loading every harness's reader takes longer than judging a small table, so home-made CSV files do without them. */
export async function chooseFormats(files: InputFile[], options: ReadOptions): Promise<Format[]> {
  const { format, extract, formats } = options;
  if (!format && !extract?.length && !formats?.length && (await areAllPlainCsv(files, options)))
    return [table, printed];
  return (await import("./registry.js")).formatsFor(options);
}
