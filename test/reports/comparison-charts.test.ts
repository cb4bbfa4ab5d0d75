import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compare, type Measurement, type Run } from "../../src/index.js";
import { comparisonSvg } from "../../src/reports/comparison/print.js";
import { viewOf } from "../../src/reports/comparison/view.js";
import { pacegate, ROOT } from "../support/cli.js";
import { times } from "../support/random.js";
import { scratch } from "../support/scratch.js";
import { reportOf } from "./support.js";

const timed = (benchmark: string, value: number | null, rest: Partial<Measurement> = {}): Measurement => ({
  benchmark,
  metric: "time",
  unit: "s",
  better: "lower",
  value,
  ...rest,
});
const run = (...measurements: Measurement[]): Run => ({ measurements });
const textsOf = (svg: string) => [...svg.matchAll(/<text [^>]*>([^<]*)</g)].map(([, text]) => text ?? "");

/** Every combination of k, m and n, slower by `factor`. */
function sweep(factor: (k: number, m: number, n: number) => number) {
  const settings = [1, 2, 3].flatMap((k) => [128, 8, 1024, 16].flatMap((m) => [10, 2].map((n) => [k, m, n] as const)));
  const side = (value: typeof factor) =>
    run(
      ...settings.map(([k, m, n]) =>
        timed(`k=${k} m=${m} n=${n}`, value(k, m, n), { params: { k: `${k}`, m: `${m}`, n: `${n}` } }),
      ),
    );
  return viewOf(
    reportOf(
      side(() => 1),
      side(factor),
    ),
  ).figures[1];
}

test("the README's picture is what the example gives; `--out docs/comparison.svg` renews it", async () => {
  const out = join(scratch(), "picture.svg");
  const files = ["examples/kernels/baseline.csv", "examples/kernels/current.csv"];
  expect(pacegate(["compare", ...files, "--out", out], ROOT).status).toBe(1);
  await expect(readFileSync(out, "utf8")).toMatchFileSnapshot(join(ROOT, "docs/comparison.svg"));
});

test("a change that one parameter explains is drawn along it, in numeric order", () => {
  const figure = sweep((_, m) => (m >= 128 ? 1.5 : 1));
  expect(figure?.heading).toBe("Change in time by m");
  expect(textsOf(figure?.draw(760).body ?? "").slice(-5)).toEqual(["8", "16", "128", "1024", "m"]);
});

test("a change that takes two parameters is a heat map over those two", () => {
  const figure = sweep((_, m, n) => (m === 16 && n === 10 ? 1.5 : 1));
  expect(figure?.heading).toBe("Change in time by m and n");
  const cells = textsOf(figure?.draw(760).body ?? "").filter((text) => text.endsWith("%"));
  expect(cells).toEqual(["0%", "0%", "0%", "+50%", "0%", "0%", "0%", "0%"]);
});

test.each([
  [2000, "Change in time by m"],
  [2001, undefined],
])("a parameter with %d values is drawn as %s", (count, heading) => {
  const side = (value: number) =>
    run(...Array.from({ length: count }, (_, m) => timed(`m=${m}`, value, { params: { m: `${m}` } })));
  expect(viewOf(reportOf(side(1), side(2))).figures[1]?.heading).toBe(heading);
});

test("bars start at zero, and their lengths are in proportion", () => {
  const svg = comparisonSvg(reportOf(run(timed("a", 1), timed("b", 1)), run(timed("a", 1.6), timed("b", 0.7))));
  const [worse, better] = [...svg.matchAll(/<rect x="([\d.]+)" y="[\d.]+" width="([\d.]+)" height="11"/g)].map(
    ([, x, width]) => ({ x: Number(x), width: Number(width) }),
  );
  expect((better?.x ?? 0) + (better?.width ?? 0)).toBeCloseTo(worse?.x ?? Number.NaN, 1);
  expect(worse?.width).toBeCloseTo(2 * (better?.width ?? 0), 1);
});

test("many regressions do not crowd out the other verdicts", () => {
  const side = (slow: number, fast: number) => run(...times(40, (at) => timed(`s${at}`, slow)), timed("fast", fast));
  const texts = textsOf(comparisonSvg(reportOf(side(1, 1), side(2, 0.5))));
  expect(texts).toEqual(expect.arrayContaining(["What moved: 14 of 41 rows", "fast", "improved"]));
});

test("the spread leaves out the warm-up", () => {
  const side = run(timed("a", 3, { samples: [99, 1, 2, 3, 4, 5], warmup: 1 }));
  expect(viewOf(reportOf(side, side)).rows[0]?.spread?.current).toEqual({ count: 5, marks: [1, 2, 3, 4, 5] });
});

test("a renamed row keeps its history, with a gap where a run lacks it", () => {
  const baseline = [run(timed("old", 1)), run(timed("other", 7)), run(timed("old", 2))];
  const comparison = compare({ baseline, current: [run(timed("old", 3))] });
  const rows = comparison.rows.map((row) => ({ ...row, benchmark: "new", formerly: { ...row } }));
  const report = reportOf(run(), run(timed("new", 3)), { baseline, comparison: { ...comparison, rows } });
  expect(viewOf(report).rows.find(({ current }) => current === 3)?.history).toEqual([1, null, 2]);
});

test("hostile names stay text, and odd figures draw nothing broken", () => {
  const names = ["</svg><script>alert(1)</script>", "zero", "gone", "negative", "huge"];
  const side = (values: (number | null)[]) =>
    run(...names.map((name, at) => timed(name, values[at] ?? null, { unit: "" })));
  const svg = comparisonSvg(reportOf(side([1, 0, 1, -2, 1e-9]), side([2, 5, null, 3, 1e9])));
  expect(svg).toContain("&#60;script&#62;");
  expect(svg).not.toMatch(/<script|NaN|Infinity|undefined/);
});
