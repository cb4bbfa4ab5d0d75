// The kinds of value that keys take. Each `error` says what to write when a value is of another kind.
// Each `pattern` goes into the JSON Schema, so that an editor can check what the transform checks on loading.

import * as z from "zod";
import { VERDICTS, type Verdict } from "../model/comparison.js";
import { messageOf } from "../model/error.js";
import { parseLimit } from "../model/policy.js";
import { compileExtract } from "../model/reading.js";
import { parseBudget } from "../model/suite.js";
import { parseSeconds } from "../model/text/duration.js";
import { quoted } from "../model/text/words.js";
import { parseAmount } from "../model/units.js";
import { notAChoice } from "./advice.js";

export const DIRECTIONS = ["lower", "higher"] as const;

function refuse(context: z.RefinementCtx, message: string): never {
  context.addIssue({ code: "custom", message });
  return z.NEVER;
}

/** A transform that reports the parser's error as a mistake in the config. */
function parsedBy<Written, Value>(parse: (written: Written) => Value) {
  return (written: Written, context: z.RefinementCtx): Value => {
    try {
      return parse(written);
    } catch (error) {
      return refuse(context, messageOf(error));
    }
  };
}

/** The JSON Schema of a map that must have at least one of these keys. */
export const needsOneOf = (keys: string[]) => ({ anyOf: keys.map((key) => ({ required: [key] })) });

export function matching(pattern: RegExp, message: string) {
  return z
    .string()
    .meta({ pattern: pattern.source })
    .refine((written) => pattern.test(written), message);
}

/** Also accepts a YAML number or boolean, which is kept as it was written: `12.10` is not 12.1. */
export const text = z
  .union([z.string(), z.number(), z.boolean()], { error: "text, in quotes if it starts with [ or {" })
  .transform(String);

export const texts = z.union([text, z.array(text)], { error: "a name or a list of names" });

export const list = z.union([text.transform((one) => [one]), z.array(text)], { error: "a value or a list of values" });

function wholeNumber(minimum: number, message: string) {
  return z
    .number()
    .meta({ minimum, multipleOf: 1 })
    .refine((written) => Number.isInteger(written) && written >= minimum, message);
}

export const count = wholeNumber(0, "this is not a count. Write a whole number, or 0.");
export const positive = wholeNumber(1, "this is not a positive count. Write a whole number, 1 or more.");

const A_TIME = "a time such as 90s, 30m or 2h";

/** A duration, parsed to seconds. A bare number means seconds. */
export const duration = z
  .union([z.string(), z.number()], { error: A_TIME })
  .transform(
    (written, context) =>
      parseSeconds(String(written)) ?? refuse(context, `${quoted(String(written))} is not ${A_TIME}.`),
  );

const A_BUDGET = "a multiple of one plain run, such as 3x, or a time such as 5m";

export const budget = z
  .union([z.string(), z.number()], { error: A_BUDGET })
  .transform(
    (written, context) => parseBudget(String(written)) ?? refuse(context, `this is not a budget. Write ${A_BUDGET}.`),
  );

const LIMIT_PATTERN = String.raw`^\s*((\d+(\.\d*)?|\.\d+) ?%|0*[1-9]\d*(\.\d*)? ?[xX×]|0*1\.0*[1-9]\d*)\s*$`;

export const limit = z
  .union([z.string().meta({ pattern: LIMIT_PATTERN }), z.number().meta({ exclusiveMinimum: 1, exclusiveMaximum: 2 })], {
    error: "a percentage (10%) or a ratio (1.10x)",
  })
  .transform(parsedBy(parseLimit));

const AMOUNT_PATTERN = String.raw`^\s*-?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)? *([\p{L}%].*)?\s*$`;
const AN_AMOUNT = "a number, with or without a unit: 5 us, 2 GiB, 1200.5";

export const amount = z
  .union([z.string().meta({ pattern: AMOUNT_PATTERN }), z.number()], { error: AN_AMOUNT })
  .transform((written, context) =>
    parseAmount(written)
      ? written
      : refuse(context, `${quoted(String(written))} is not an amount. Write ${AN_AMOUNT}.`),
  );

export const slo = z
  .record(z.string(), amount, { error: "a map from metric to bound, such as { ttft.p99: 500ms }" })
  .describe(
    "Service level objectives, such as `{ ttft.p99: 500ms }`. A load sweep is judged by the best throughput that meets them.",
  );

export const regex = z.string().transform(parsedBy((written: string) => compileExtract(written) && written));

const A_VERDICT = String.raw`\s*(${VERDICTS.join("|")})\s*`;

const verdictsInText = z
  .string()
  .meta({ pattern: String.raw`^(\s*none\s*|${A_VERDICT}(,${A_VERDICT})*)$` })
  .transform((written, context): Verdict[] => {
    if (written.trim() === "none") return [];
    const words = written.split(",").map((word) => word.trim());
    const choices = words.length > 1 ? VERDICTS : [...VERDICTS, "none"];
    return words.map(
      (word) => VERDICTS.find((verdict) => verdict === word) ?? refuse(context, notAChoice(word, "failOn", choices)),
    );
  });

export const verdicts = z.union([verdictsInText, z.array(z.enum(VERDICTS))], { error: "a list of verdicts, or none" });

/** `higher`, or `COLUMN=higher`. */
export const directionFlag = z
  .string()
  .meta({ pattern: `^(.+=)?(${DIRECTIONS.join("|")})$` })
  .transform((written, context) => {
    const word = written.replace(/^.+=/, "");
    const known = DIRECTIONS.some((direction) => direction === word);
    return known ? written : refuse(context, notAChoice(word, "better", DIRECTIONS));
  });

/** Accepts a flag's value, a list of such values, or a map by column, which becomes `COLUMN=value` strings. */
export function byColumn(
  flag: z.ZodType<string>,
  value: z.ZodType<string>,
  error: string,
): z.ZodType<string | string[]> {
  const map = z.record(z.string(), value).transform((all) => Object.entries(all).map((pair) => pair.join("=")));
  return z.union([flag, z.array(flag), map], { error });
}
