import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { iteration } from "../support/training.js";
import { judge, updated } from "./support.js";

type Losses = (number | string)[];
const LOSSES = [10.5, 10.25, 9.12346, 8.5, 8.25, 8, 7.75, 7.5];
const changed = (changes: Record<number, number | string>): Losses => LOSSES.map((loss, at) => changes[at] ?? loss);
const curve = (values: Losses) => ({
  start_step: 1,
  end_step: values.length,
  step_interval: 1,
  values: Object.fromEntries(values.map((value, at) => [at + 1, value])),
});
const megatron = (losses: Losses) =>
  JSON.stringify({ "lm loss": curve(losses), "iteration-time": curve(losses.map(() => 0.1)) });
const flagscale = JSON.stringify({ "lm loss:": { values: LOSSES } });
const log = (losses: Losses) =>
  losses
    .map(
      (loss, at) =>
        `${iteration(at + 1, losses.length, 100, `lm loss: ${typeof loss === "number" ? loss.toExponential(6).toUpperCase() : loss} |`)}\n`,
    )
    .join("");

function ruled(gold: string, results: string, rule: string) {
  const folder = scratch({ gold, results, "pacegate.yml": `rules:\n  - { metric: loss, ${rule} }\n` });
  return pacegate(["compare", "gold", "results", "--json"], folder);
}
const lossIn = ({ json }) => json.rows.find(({ metric }) => metric === "loss");

test("a gate for speed stays one, and says that the loss is not compared", () => {
  const [gold, results] = [megatron(LOSSES), megatron(LOSSES.map(() => 99))];
  const run = judge(gold, results);
  expect(run.status).toBe(0);
  expect(run.json.warnings.join()).toContain("{ metric: loss, gate: true }");
  expect(ruled(gold, results, "gate: false").json.warnings).toEqual([]);
  expect(ruled(gold, results, "gate: true").status).toBe(1);
});

test.each([
  ["all steps 4% off", LOSSES.map((loss) => loss * 1.04), "", "unchanged"],
  ["one step far off", changed({ 3: 99 }), "", "unchanged"],
  ["two steps far off", changed({ 3: 99, 4: 99 }), "", "regressed"],
  ["a loss that is too low", LOSSES.map((loss) => loss / 2), "", "regressed"],
  ["the exact check, of a log with more decimals", changed({ 2: 9.123456 }), ", fail: 0%", "unchanged"],
  ["the exact check, of one step off in its last decimal", changed({ 3: 8.50001 }), ", fail: 0%", "regressed"],
])("Megatron: %s", (_, losses, more, verdict) => {
  expect(lossIn(ruled(megatron(LOSSES), log(losses), `gate: true${more}`)).verdict).toBe(verdict);
});

test.each([
  ["a loss within numpy's tolerance", changed({ 3: 8.50008 }), "unchanged"],
  ["one loss past it", changed({ 3: 8.4999 }), "regressed"],
  ["one more step", [...LOSSES, 7], "regressed"],
])("FlagScale: %s", (_, losses, verdict) => {
  expect(lossIn(judge(flagscale, log(losses))).verdict).toBe(verdict);
});

test.each([
  ["a log", log(changed({ 3: "NAN" })), []],
  ["a log of which only the time is read", log(changed({ 3: "NAN" })), ["--metric", "time"]],
  ["actual values", megatron(changed({ 3: "nan" })), []],
  ["actual values with no loss at all", megatron(LOSSES.map(() => "nan")), []],
])("a NaN loss fails with no rule, in %s", (_, results, flags) => {
  const run = judge(megatron(LOSSES), results, ...flags);
  expect(run.status).toBe(1);
  expect(run.json.rows.find(({ verdict }) => verdict === "failed").reason).toContain("its loss is NaN");
});

test("a restart from before a NaN loss undoes it", () => {
  expect(judge(megatron(LOSSES), log(changed({ 6: "NAN" })).replaceAll("100.0", "101.0") + log(LOSSES)).status).toBe(0);
});

test("accept and a patch rewrite a gated curve", () => {
  const losses = LOSSES.map((_, at) => 20 - at);
  expect(JSON.parse(updated(flagscale, log(losses)))["lm loss:"].values).toEqual(losses);
  const text = updated(megatron(LOSSES), log(losses), { flags: ["--metric", "loss"] });
  expect(JSON.parse(text)).toEqual(JSON.parse(megatron(losses)));
});
