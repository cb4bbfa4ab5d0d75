import { compileExtract, type ExtractRule } from "../../../model/reading.js";
import type { Figure } from "../../figure.js";
import type { Format, LineReader } from "../../format.js";
import { isNoFigure, parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";

/** Longer lines are skipped: the user's expression may be slow on them, and they are unlikely to hold a result. */
const MAX_LINE_LENGTH = 10_000;

type Groups = Record<string, string | undefined>;

function figureOf(rule: ExtractRule, groups: Groups): Figure {
  const { name = rule.name, metric = rule.metric, unit = rule.unit ?? "", ...rest } = groups;
  const { value: _value, step: _step, failure: _failure, ...params } = rest;
  return { name, metric, unit, better: rule.better, params };
}

function start(results: Results): LineReader {
  const rules = (results.options.extract ?? []).map((rule) => ({ rule, regex: compileExtract(rule.regex) }));
  // Figures with a step are gathered first, so that a step that is printed twice counts once.
  const stepped = new Map<string, { figure: Figure; byStep: Map<number, number> }>();

  function take(rule: ExtractRule, groups: Groups, text: string, line: number): void {
    const figure = figureOf(rule, groups);
    const written = groups.value ?? "";
    const value = parseNumber(written, results.options.decimal);
    const step = parseNumber(groups.step ?? "");
    if (value === undefined && !isNoFigure(written)) results.unreadable(text, line);
    if (value === undefined || step === undefined || groups.failure) {
      results.add({ ...figure, value, failure: groups.failure });
      return;
    }
    const key = JSON.stringify(figure);
    const series = stepped.get(key) ?? { figure, byStep: new Map() };
    stepped.set(key, series);
    if (!series.byStep.has(step)) series.byStep.set(step, value);
  }

  return {
    line(text, line) {
      if (text.length > MAX_LINE_LENGTH) return;
      for (const { rule, regex } of rules) {
        for (const match of text.matchAll(regex)) if (match[0] !== "") take(rule, match.groups ?? {}, text, line);
      }
    },
    end() {
      for (const { figure, byStep } of stepped.values()) {
        results.add({ ...figure, steps: [...byStep.keys()], samples: [...byStep.values()] });
      }
    },
  };
}

export const regex: Format = {
  name: "regex",
  title: "any log, through [`extract`](config.md#reading-any-log) in pacegate.yml",
  gated: "each metric",
  log: { markers: [""], start },
};
