import { describe, expect, test } from "vitest";
import { findPattern } from "../../src/judge/pattern/find.js";
import type { Row, Verdict } from "../../src/model/comparison.js";
import { nameOf } from "../../src/model/names.js";
import { random, rate, times } from "../support/random.js";

interface Shape {
  dtype: string;
  inter: number;
  token: number;
}

const POWERS = times(16, (i) => 2 ** i);

function sweep(tokens = POWERS, inters = [256, 512, 1024], dtypes = ["bf16", "fp8"]): Shape[] {
  return dtypes.flatMap((dtype) => inters.flatMap((inter) => tokens.map((token) => ({ dtype, inter, token }))));
}

/** True is regressed and false is unchanged. */
function judged(judge: (shape: Shape) => Verdict | boolean, shapes = sweep(), metric = "time"): Row[] {
  const figures = {
    unit: "s",
    better: "lower",
    baseline: 1,
    current: 1,
    change: 0,
    method: "fixed",
    reason: "",
  } as const;
  return shapes.map((shape) => {
    const params = { dtype: shape.dtype, inter: String(shape.inter), token: String(shape.token), topk: "8" };
    const said = judge(shape);
    const verdict = said === true ? "regressed" : said || "unchanged";
    return { ...figures, benchmark: nameOf(params), metric, params, verdict };
  });
}

function explain(rows: Row[]): string | undefined {
  const pattern = findPattern(rows);
  if (!pattern) return undefined;
  const { conditions, regressed, others } = pattern;
  const said = conditions.map(({ param, operator, value }) => param + operator + value).join(" ");
  return `${said}: ${regressed.matching}/${regressed.total}, others ${others.matching}/${others.total}`;
}

const corner = ({ inter, token }: Shape) => inter === 512 && token >= 1024;
const CORNER = "inter=512 token>=1024: 12/12, others 0/84";

describe("names what the regressed share", () => {
  test.each<[string, (shape: Shape) => Verdict | boolean]>([
    [CORNER, corner],
    ["dtype=fp8: 48/48, others 0/48", (s) => s.dtype === "fp8"],
    ["inter=1024: 32/32, others 0/64", (s) => s.inter >= 1024],
    ["token<=2: 12/12, others 0/84", (s) => s.token <= 2],
    ["token>=16 token<=64: 18/18, others 0/78", (s) => s.token >= 16 && s.token <= 64],
    ["dtype=fp8 inter=512 token>=1024: 6/6, others 0/90", (s) => corner(s) && s.dtype === "fp8"],
    ["inter=512 token>=1024: 11/11, others 1/85", (s) => corner(s) && !(s.token === 4096 && s.dtype === "fp8")],
    [
      "inter=512 token>=1024: 12/13, others 0/83",
      (s) => corner(s) || (s.token === 2 && s.inter === 256 && s.dtype === "fp8"),
    ],
  ])("%s", (expected, judge) => {
    expect(explain(judged(judge))).toBe(expected);
  });

  test("suspects add no condition, but are counted", () => {
    const rows = judged((s) => (s.token >= 4096 && s.inter === 256 ? "suspect" : s.token >= 4096));
    expect(explain(rows)).toBe("token>=4096: 16/16, others 8/80");
  });

  test.each<Verdict>(["added", "removed", "failed", "ungated"])("%s benchmarks are not among the others", (verdict) => {
    expect(explain([...judged(corner), ...judged(() => verdict, sweep([3000]))])).toBe(CORNER);
  });

  test("text, a blank and a missing value meet no bound", () => {
    const odd = [{ token: "auto" }, { token: "" }, undefined];
    const rows = judged(() => "improved", sweep([3], [1, 2, 3], ["int4"])).map((row, i) => ({
      ...row,
      params: odd[i],
    }));
    expect(explain([...judged((s) => s.token <= 2), ...rows])).toBe("token<=2: 12/12, others 0/87");
  });

  test("a benchmark counts once, by its worst row, in any order of rows", () => {
    const rows = [
      ...judged(() => false),
      ...judged(corner, sweep(), "memory"),
      ...judged(corner, sweep([2048]), "power"),
    ];
    expect(explain(rows)).toBe(CORNER);
    expect(explain(rows.toSorted((a, b) => a.benchmark.localeCompare(b.benchmark)))).toBe(CORNER);
    expect(explain(random(1).shuffled(rows))).toBe(CORNER);
  });

  test("a table too large to search whole still gets exact bounds and counts", () => {
    const shapes = sweep(times(10_000, (i) => i));
    const few = judged((s) => s.inter === 512 && s.token >= 7000 && s.token <= 7004, shapes);
    expect(explain(few)).toBe("inter=512 token>=7000 token<=7004: 10/10, others 0/59990");
    const many = judged((s) => s.dtype === "fp8" && s.inter === 256 && s.token % 100 !== 50, shapes);
    expect(explain(many)).toBe("dtype=fp8 inter=256: 9900/9900, others 100/50100");
  });
});

describe("says nothing", () => {
  const twoShapes = (s: Shape) => s.inter === 512 && s.token === 1;
  test.each<[string, Row[]]>([
    ["of no rows", []],
    ["of two benchmarks, however many rows", [...judged(twoShapes), ...judged(twoShapes, sweep(), "memory")]],
    ["when everything regressed", judged(() => true)],
    ["without parameters", judged(corner).map((row) => ({ ...row, params: undefined }))],
    ["of two separate groups", judged((s) => s.token <= 2 || s.token >= 16_384)],
    ["when most that match did not regress", judged((s) => s.inter === 512 && Math.log2(s.token) % 3 === 0)],
    ["of what chance would give", judged((s) => s.token >= 8, sweep([1, 2, 4, 8, 16, 32], [256], ["fp8"]))],
  ])("%s", (_, rows) => {
    expect(findPattern(rows)).toBeUndefined();
  });
});

describe("in simulation", () => {
  test.each([
    { shapes: sweep(POWERS, [256], ["fp8"]), share: 0.25 },
    { shapes: sweep(POWERS.slice(0, 6)), share: 0.12 },
    { shapes: sweep(), share: 0.04 },
    { shapes: sweep(), share: 0.3 },
    { shapes: sweep(), share: 0.85 },
  ])("$share of $shapes.length regressed at random almost never give a pattern", ({ shapes, share }) => {
    const source = random(shapes.length);
    const found = rate(500, () => findPattern(judged(() => source.uniform() < share, shapes)) !== undefined);
    expect(found).toBeLessThanOrEqual(0.01);
  });

  test("a planted pattern is found through noise", () => {
    const source = random(7);
    const found = rate(300, () => {
      const inter = source.pick([256, 512, 1024]);
      const from = source.pick(POWERS.slice(4, 11));
      const rows = judged((s) => source.uniform() < (s.inter === inter && s.token >= from ? 0.95 : 0.005));
      return explain(rows)?.startsWith(`inter=${inter} token>=${from}:`) ?? false;
    });
    expect(found).toBeGreaterThan(0.9);
  });
});
