import type { Direction } from "../../../model/run.js";
import type { Figure } from "../../figure.js";
import type { Format, LineReader } from "../../format.js";
import { asNumber, asObject, asText, has, isObject, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";

const STDERR = /_stderr(?=,|$)/;
/** Older versions do not say which way is better. */
const LOWER = /perplexity|^ppl|bits_per_byte|^(ter|wer|cer|brier_score)$/;
const HIGHER = /(^|_)(acc|em|f1|mcc|mc\d)(_|$)|^(exact_match|bleu|chrf|rouge|pass(@|_at))/;

interface Score extends Pick<Figure, "name" | "value" | "notes" | "origin"> {
  metric: string;
  filter?: string;
  higher?: unknown;
  error: number | null;
}

function directionOf(metric: string, higher: unknown): Direction {
  if (typeof higher === "boolean") return higher ? "higher" : "lower";
  return LOWER.test(metric) ? "lower" : HIGHER.test(metric) ? "higher" : "unknown";
}

function add({ metric, filter, higher, error, ...figure }: Score, results: Results): void {
  results.add({
    ...figure,
    metric: filter && filter !== "none" ? `${metric}.${filter}` : metric,
    unit: "",
    better: directionOf(metric, higher),
    quality: "score",
    standardError: error !== null && error >= 0 ? error : undefined,
    failure: figure.value === null ? "its score is not a number" : undefined,
  });
}

/** Since version 0.4 a score's key is `metric,filter`. Before, it was the bare metric. */
function scoresIn(task: JsonObject): string[] {
  const keys = Object.keys(task).filter((key) => !STDERR.test(key));
  if (keys.some((key) => key.includes(","))) return keys.filter((key) => key.includes(","));
  return keys.filter((key) => typeof task[key] === "number" && !/^sample(s|_len)$/.test(key));
}

function recognises(document: unknown): boolean {
  if (!has(document, "results") || !isObject(document.results)) return false;
  const keys = Object.values(document.results).flatMap((task) => Object.keys(asObject(task)));
  return (
    has(document, "n-shot") ||
    keys.some((key) => key.includes("_stderr,")) ||
    (has(document, "versions") && keys.some((key) => STDERR.test(key) || LOWER.test(key)))
  );
}

function read(document: unknown, results: Results): void {
  const all = asObject(document);
  const model = asText(all.model_name);
  for (const [name, written] of Object.entries(asObject(all.results))) {
    const task = asObject(written);
    const about = (key: string) => asObject(all[key])[name];
    const notes = {
      model,
      "n-shot": about("n-shot"),
      questions: asObject(about("n-samples")).effective,
      version: about("versions"),
    };
    for (const key of scoresIn(task)) {
      const [metric = "", filter] = key.split(/,(.*)/s);
      const error = asNumber(task[key.replace(/,|$/, "_stderr$&")]);
      const higher = asObject(about("higher_is_better"))[metric];
      add({ name, metric, filter, value: asNumber(task[key]), error, higher, notes, origin: { model } }, results);
    }
  }
}

/** The printed table. A row leaves the task and the filter blank where they are those of the row above. */
function start(results: Results): LineReader {
  let header: string[] | undefined;
  let [name, filter] = ["", ""];
  const seen = new Set<string>();
  return {
    line(text, line) {
      const cells = text.split("|").map((cell) => cell.trim());
      if (
        /^(Tasks?|Groups)$/.test(cells[1] ?? "") &&
        ["Version", "Metric", "Value", "Stderr"].every((title) => cells.includes(title))
      ) {
        header = cells;
        return;
      }
      if (cells.length < 2) header = undefined;
      if (!header || /^[-:]+$/.test(cells[1] ?? "")) return;
      if (cells.length !== header.length) return results.unreadable(text, line);
      const cell = (title: string, offset = 0) =>
        (header?.includes(title) && cells[header.indexOf(title) + offset]) || "";
      name = cells[1]?.replace(/^-\s*/, "") || name;
      filter = cell("Filter") || filter;
      const metric = cell("Metric");
      const key = [name, filter, metric].join("|");
      // The table of groups repeats rows of the table of tasks.
      if (!metric || (header[1] === "Groups" && seen.has(key))) return;
      seen.add(key);
      const higher = { "↑": true, "↓": false }[cell("Metric", 1)];
      const [value, error] = [asNumber(cell("Value")), asNumber(cell("Stderr"))];
      add({ name, metric, filter, value, error, higher, notes: { "n-shot": cell("n-shot") } }, results);
    },
    end() {
      // A blank line follows each table, so a log that ends within one was cut.
      if (seen.size > 0) results.closed = header === undefined;
    },
  };
}

export const lmEval: Format = {
  name: "lm-eval",
  aliases: ["lm_eval", "lm-evaluation-harness"],
  title: "lm-evaluation-harness: `results_*.json`, or its printed table",
  gated: "each score, by [its standard error](verdicts.md#lm-eval)",
  json: { recognises, read },
  log: { markers: ["Stderr|", "Stderr |"], start },
  companions: (paths) => paths.filter((path) => /(^|[\\/])samples_.+_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl$/.test(path)),
};
