import { join } from "node:path";
import { type Config, loadConfig } from "../../src/config/load.js";
import { PacegateError } from "../../src/model/error.js";
import { scratch } from "../support/scratch.js";

export function load(content: string | Uint8Array): Promise<Config> {
  return loadConfig(".", join(scratch({ "pacegate.yml": content }), "pacegate.yml"));
}

/** The lines of the refusal, without the folder. Empty if the config loads. */
export async function problemsOf(content: string | Uint8Array): Promise<string[]> {
  try {
    await load(content);
    return [];
  } catch (error) {
    if (!(error instanceof PacegateError)) throw error;
    return error.message.split("\n").map((line) => line.replace(/^.*?(?=pacegate\.yml:)/, ""));
  }
}

export const rule = (...lines: string[]): string => `rules:\n  - ${lines.join("\n    ")}\n`;

type Mistake = [content: string, line: number, says: string];

/** Mistakes that a JSON Schema can see too. */
export const WRONG_SHAPES: Mistake[] = [
  ["fail-on: none", 1, 'unknown key "fail-on". Did you mean "failOn"?'],
  ["warn: 5%\nfail_on: none", 2, 'Did you mean "failOn"?'],
  ["fial: 5%", 1, 'Did you mean "fail"?'],
  ["threshold: 5%", 1, 'Did you mean "fail"?'],
  ["direction: higher", 1, 'Did you mean "better"?'],
  ["max: 5 ms", 1, 'Put "ceiling" in a rule, under "rules".'],
  ["ignore: true", 1, 'Put "ignore" in a rule'],
  ["zebra: 1", 1, "Use warn, fail, failOn,"],
  ["constructor: 1", 1, 'unknown key "constructor"'],
  [rule("metric: time", "min-change: 5 us"), 3, 'Did you mean "minChange"?'],
  [rule("min: 5"), 2, 'Did you mean "floor"?'],
  [rule("max: 5"), 2, 'Did you mean "ceiling"?'],
  [rule("name: gemm", "fail: 5%"), 2, 'Did you mean "benchmark"?'],
  [rule("fail: 5%", "failOn: none"), 3, "It belongs at the top level"],
  ["failOn: regresed", 1, '"regresed" is not a choice for failOn. Did you mean "regressed"?'],
  ["failOn: failed, regresed", 1, 'Did you mean "regressed"?'],
  ["failOn:\n  - failed\n  - regresed", 3, 'Did you mean "regressed"?'],
  ["failOn: never", 1, 'Did you mean "none"?'],
  ["failOn: none,failed", 1, '"none" is not a choice'],
  ["failOn: true", 1, "failOn is true. Write a list of verdicts, or none."],
  ["method: fixd", 1, 'Did you mean "fixed"?'],
  ["method: 3", 1, "method is 3. Write auto"],
  ["better: up", 1, 'Did you mean "higher"?'],
  ["better: [score=hihger]", 1, 'Did you mean "higher"?'],
  ["better:\n  us: lower\n  score: Higher", 3, 'Did you mean "higher"?'],
  ["decimal: ','", 1, 'Did you mean "comma"?'],
  ["warmup: -1", 1, "Write a whole number"],
  ["warmup: 2.5", 1, "Write a whole number"],
  ["warmup: some", 1, "Write a number"],
  ["partial: yes", 1, 'partial is "yes". Write true or false.'],
  ["fail: 10", 1, "Write 10%"],
  ["fail: '10'", 1, "Write 10%"],
  ["fail: 0.1", 1, "Write 10%"],
  ["fail: 1", 1, "ambiguous"],
  ["fail: 0.9x", 1, "is not a limit"],
  ["fail: -5%", 1, "is not a limit"],
  ["fail:", 1, "fail is empty. Write a percentage"],
  ["fail:10%", 1, "a space after each colon"],
  ["- fail: 10%", 1, "the config is a list"],
  ["key: {a: b}", 1, "key is a map. Write a name or a list of names."],
  ["rules:\n  benchmark: gemm\n  fail: 5%", 1, 'rules is a map. Write a list, with "- " before each rule.'],
  ["rules:\n  - gemm", 2, 'item 1 of rules is "gemm"'],
  [rule("benchmark: [bf16]", "fail: 5%"), 2, "in quotes"],
  [rule("params: {token: [1, 2]}", "fail: 5%"), 2, "token is a list"],
  [rule("floor: 1,200"), 2, '"1,200" is not an amount'],
  [rule("ceiling: fast"), 2, "is not an amount"],
  [rule("benchmark: gemm"), 2, "this rule sets nothing. Add warn, fail,"],
  [rule("fail: 5%", "rename: gemm"), 3, "Add benchmark or metric"],
];

/** Mistakes in the YAML itself, or between values. */
export const OTHER_MISTAKES: Mistake[] = [
  ["warn: 20%\nfail: 10%", 1, "warn (20%) is above fail (10%)"],
  [rule("fail: 5%", "warn: 1.1x"), 3, "warn (10%) is above fail (5%)"],
  [rule("floor: 2 ms", "ceiling: 900 us"), 2, "floor (2 ms) is above ceiling (900 us)"],
  [rule("floor: 2", "ceiling: 900 us"), 2, "is above ceiling"],
  [rule("minChange: -5 us"), 2, "Drop the minus sign"],
  [rule("ceiling: .inf"), 2, "ceiling is Infinity"],
  [rule("benchmark: a*", "rename: b*/*"), 3, '"b*/*" has more * than "a*"'],
  [rule("benchmark: *gemm", "fail: 5%"), 2, 'Put it in quotes: "*gemm".'],
  [rule("benchmark: *", "fail: 5%"), 2, 'Put it in quotes: "*".'],
  [rule("fail: 5%", "benchmark: *gemm* token=1 # small"), 3, 'Put it in quotes: "*gemm* token=1".'],
  [rule("params: {dtype: *16, token: 1}", "fail: 5%"), 2, 'Put it in quotes: "*16".'],
  [rule("benchmark: [bf16]*", "fail: 5%"), 2, "quote text"],
  [rule("benchmark: !gemm", "fail: 5%"), 2, "quote text"],
  [rule('benchmark: "a\\d"', "fail: 5%"), 2, "Use single quotes"],
  ["rules:\n\t- benchmark: gemm\n\t  fail: 5%", 2, "tabs"],
  ["fail: 5%\nwarn: 2%\nfail: 6%", 3, '"fail" is already set on line 1'],
  ["warn:5%\nfail: 10%", 1, "a space after the colon"],
  ["```yaml\nfail: 5%\n```", 1, "Markdown code fence"],
  ["fail: 5%\n---\nwarn: 2%", 2, "a second YAML document"],
  ['name: "gemm\n', 1, "not valid YAML"],
  ['method: "a\\nb"', 1, '"a b" is not a choice'],
];
