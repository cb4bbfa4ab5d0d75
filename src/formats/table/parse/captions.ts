// The words above a table, which tell it from another table with the same rows.

import { withoutSecrets } from "../../../model/text/secrets.js";

/** Dates, clock times and commits are removed from titles, or every run would have new names. */
const RUN_SPECIFIC =
  /\b(\d{4}-\d\d-\d\d(T[\d:.+-]+Z?)?|\d\d:\d\d(:\d\d)?|(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[\da-f]{7,40})\b/g;
const REPEAT =
  /\b(run|rep|repeat|repetition|trial|iter|iteration|round|pass|attempt|epoch|step) ?#? ?\d+( ?(\/|of) ?\d+)?\b/gi;
const MAX_CAPTION_LENGTH = 100;

export function withoutRunDetails(title: string): string {
  return title
    .replace(RUN_SPECIFIC, "")
    .replace(/\(\)|\s+/g, " ")
    .trim();
}

/** "Run 2" is the same benchmark as "Run 1". */
export function withoutRepeatNumber(title: string): string {
  return withoutRunDetails(title.replace(REPEAT, "").replace("[]", ""));
}

/** The caption that a line would make. Undefined for a sentence, a rule, or a line that holds a measurement. */
export function captionIn(line: string): string | undefined {
  if (line.length > 2 * MAX_CAPTION_LENGTH || line.startsWith("```")) return undefined;
  const text = line.replace(/<\/?\w+>/g, "").replace(/^[\s#*_=>─━-]+|([\s*_=:─━-]|\.{3})+$/g, "");
  if (text.length > MAX_CAPTION_LENGTH || !/\p{L}/u.test(text) || /\.$|\d\.\d+ ?([nuµm]?s\b|sec|%)/.test(text))
    return undefined;
  return withoutSecrets(withoutRepeatNumber(text)).normalize();
}

/** The caption of the table below these lines: that of the nearest line that makes one. */
export function captionAmong(lines: string[]): string | undefined {
  return lines.map(captionIn).findLast((caption) => caption !== undefined);
}
