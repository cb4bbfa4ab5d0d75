// Adapts a user's own format to `Format`. Its code may be plain JavaScript, so all that it returns is checked.

import { messageOf, PacegateError } from "../model/error.js";
import type { CustomFigure, CustomFormat } from "../model/reading.js";
import { withoutSecrets } from "../model/text/secrets.js";
import { quoted } from "../model/text/words.js";
import type { Figure } from "./figure.js";
import type { Format } from "./format.js";
import { withParams } from "./identity.js";
import { asObject, isObject } from "./input/json.js";

type Check = [expected: string, holds: (value: unknown) => boolean];

const optional = ([expected, holds]: Check): Check => [expected, (value) => value === undefined || holds(value)];
const isNumber = (value: unknown) => typeof value === "number";
const isScalar = (value: unknown) =>
  value === null || !["object", "function", "symbol", "bigint"].includes(typeof value);

const TEXT: Check = ["a string", (value) => typeof value === "string"];
const NAME: Check = ["a string that is not empty", (value) => typeof value === "string" && value.trim() !== ""];
const SCALARS: Check = [
  "an object of strings, numbers and booleans",
  (value) => isObject(value) && Object.values(value).every(isScalar),
];
const FIELDS = Object.entries({
  benchmark: NAME,
  metric: optional(NAME),
  value: optional(["a number or null", (value) => value === null || isNumber(value)]),
  samples: optional(["an array of numbers", (value) => Array.isArray(value) && value.every(isNumber)]),
  unit: TEXT,
  better: optional(['"lower" or "higher"', (value) => value === "lower" || value === "higher"]),
  params: optional(SCALARS),
  notes: optional(SCALARS),
  failure: optional(TEXT),
} satisfies Record<keyof CustomFigure, Check>);

function shown(value: unknown): string {
  if (typeof value === "string") return `the string ${quoted(value, 40)}`;
  if (Array.isArray(value)) return "an array";
  return isScalar(value) ? String(value) : `a value of type ${typeof value}`;
}

function figureOf(entry: unknown, index: number): Figure {
  if (!isObject(entry)) throw new Error(`entry ${index + 1} must be an object, but is ${shown(entry)}`);
  for (const [field, [expected, holds]] of FIELDS) {
    if (holds(entry[field])) continue;
    throw new Error(`\`${field}\` of entry ${index + 1} must be ${expected}, but is ${shown(entry[field])}`);
  }
  const { benchmark, metric, value, samples, unit, better, params, notes, failure } = entry as unknown as CustomFigure;
  return { name: benchmark, metric, value, samples, unit, better, params: withParams(params), notes, failure };
}

function checkShape(format: CustomFormat): void {
  const { name, detect, read } = asObject(format);
  if (typeof name === "string" && name !== "" && typeof detect === "function" && typeof read === "function") return;
  const which = typeof name === "string" ? `the format ${quoted(name)}` : "a custom format";
  throw new PacegateError(`${which} must have a \`name\`, and the functions \`detect\` and \`read\`.`);
}

export function adaptCustomFormat(format: CustomFormat): Format {
  checkShape(format);
  const failure = (error: unknown, file: string) => {
    const cause = withoutSecrets(messageOf(error)).replace(/\.$/, "");
    const advice = "Check the file, and the format's code.";
    return new PacegateError(`the format ${quoted(format.name)} failed: ${cause}. ${advice}`, { file });
  };
  return {
    name: format.name,
    title: format.name,
    gated: "each metric",
    text: {
      recognises(head, file) {
        try {
          const answer: unknown = format.detect(head, file);
          if (!(answer instanceof Promise)) return Boolean(answer);
          // A promise is truthy, and so would claim every file.
          answer.catch(() => {});
          throw new Error("`detect` must return true or false, not a promise");
        } catch (error) {
          throw failure(error, file);
        }
      },
      async read(text, results) {
        let figures: Figure[];
        try {
          const entries: unknown = await format.read(text, results.file);
          if (!Array.isArray(entries)) throw new Error(`\`read\` must return an array, not ${shown(entries)}`);
          figures = Array.from(entries, figureOf);
        } catch (error) {
          throw failure(error, results.file);
        }
        for (const figure of figures) results.add(figure);
      },
    },
  };
}
