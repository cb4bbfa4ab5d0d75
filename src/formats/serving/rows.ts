const LONGEST_ROW = 400;

/** Splits `Label (unit):   value`. The label may still have a log's prefix before it, so match it by its end. */
export function rowOf(text: string): { label: string; written: string } | undefined {
  const colon = text.length <= LONGEST_ROW ? text.lastIndexOf(":") : -1;
  return colon < 0 ? undefined : { label: text.slice(0, colon).trim(), written: text.slice(colon + 1).trim() };
}

/** What stands for the first of these lower-case labels that a row's label ends with. */
export function byLabel<T>(label: string, known: [string, T][]): T | undefined {
  const lower = label.toLowerCase();
  return known.find(([end]) => lower.endsWith(end))?.[1];
}
