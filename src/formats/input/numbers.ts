export type DecimalMark = "point" | "comma";

const PLAIN = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
// Digits in groups of three, or the Indian style with groups of two before the last: 1,00,000.
const GROUPED = {
  point: /^[-+]?[1-9]\d{0,2}(?:(?:[, '’_]\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d*)?$/,
  comma: /^[-+]?[1-9]\d{0,2}(?:[. '’_]\d{3})+(?:,\d*)?$/,
};
const NO_FIGURE = /^(|-+|[–—?]|[-+]?(nan|inf|infinity|∞)|n\/?a|<na>|null|none|nil|skip(ped)?|#[a-z/0]+[!?]?)$/i;

const [POINT, ZERO] = [0x2e, 0x30];
const POWERS_OF_TEN = Array.from({ length: 15 }, (_, power) => Number(`1e${power}`));

/**
 * Reads a short run of digits with at most one point, as most cells are, five times as quickly as `PLAIN` and `Number`.
 * The result is the same: the digits and the power of ten are both exact, so the division rounds only once.
 */
function shortDecimal(text: string): number | undefined {
  if (text.length === 0 || text.length > POWERS_OF_TEN.length) return undefined;
  let digits = 0;
  let decimals = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= ZERO && code <= ZERO + 9) digits = 10 * digits + (code - ZERO);
    else if (code === POINT && decimals === 0 && at < text.length - 1) decimals = text.length - 1 - at;
    else return undefined;
  }
  return digits / (POWERS_OF_TEN[decimals] as number);
}

/** Reads 1200.5, 1,200.5 and 1 200.5, or with a decimal comma 1.200,5. Undefined for anything else. */
export function parseNumber(written: string, mark: DecimalMark = "point"): number | undefined {
  const short = mark === "point" ? shortDecimal(written) : undefined;
  if (short !== undefined) return short;
  if (mark === "point" && PLAIN.test(written)) return Number.parseFloat(written);
  // Full-width digits, no-break spaces and the typographic minus.
  let text = written.normalize("NFKC").trim().replace("−", "-");
  if (GROUPED[mark].test(text)) text = text.replace(mark === "point" ? /[, '’_]/g : /[. '’_]/g, "");
  else if (mark === "comma" && text.includes(".")) return undefined;
  if (mark === "comma") text = text.replace(",", ".");
  return PLAIN.test(text) ? Number(text) : undefined;
}

/** Whether the text says that there is no value: a blank, NaN, a dash, a spreadsheet's error and the like. */
export function isNoFigure(text: string): boolean {
  return NO_FIGURE.test(text.trim());
}

/** Splits "12.5 ms" or "12.5 ± 0.3 ms" into the number as written and its unit. The spread is dropped. */
export function splitUnit(text: string): { digits: string; unit?: string } {
  const [head = "", spread = ""] = text.trim().split(/±|\+\/-/, 2);
  const unitAt = (part: string) => part.search(/(?!e[-+]?\d)[a-zµμ%]/i);
  const at = unitAt(head);
  if (at > 0) return { digits: head.slice(0, at).trim(), unit: head.slice(at).trim() };
  const trailing = unitAt(spread) > 0 ? spread.slice(unitAt(spread)).trim() : undefined;
  return { digits: head.trim(), unit: trailing === "%" ? undefined : trailing };
}
