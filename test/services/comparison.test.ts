import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { openPage } from "../support/browser.js";
import { pacegate, ROOT } from "../support/cli.js";
import { program } from "../support/programs.js";
import { project } from "../support/project.js";
import { times } from "../support/random.js";
import { scratch } from "../support/scratch.js";

const HOSTILE = "</script><img src=x onerror=alert(1)>";

/** Each benchmark takes 100 ms in the baseline. */
function report(current: Record<string, number>, out = "report.html"): string {
  const side = (value: (ms: number) => number) => {
    const measurements = Object.entries(current).map(([benchmark, ms]) => ({
      benchmark,
      unit: "ms",
      samples: times(9, (at) => value(ms) + (at - 4) / 10),
    }));
    return JSON.stringify({ version: 1, measurements });
  };
  const folder = scratch({ "a.json": side(() => 100), "b.json": side((ms) => ms) });
  const { status, stderr } = pacegate(["compare", "a.json", "b.json", "--fail-on", "none", "--out", out], folder);
  expect(status, stderr).toBe(0);
  return join(folder, out);
}

function example(): string {
  const out = join(scratch(), "report.html");
  pacegate(["compare", "baseline.csv", "current.csv", "--out", out], join(ROOT, "examples/kernels"));
  return out;
}

const namesOn = (page: Page) => page.locator("#rows button").allTextContents();

test("the table sorts, filters and opens a row by keyboard", async () => {
  const page = await openPage(report({ row10: 101, row9: 50, slow: 150, slower: 200 }));
  expect(await namesOn(page)).toEqual(["slower", "slow", "row9", "row10"]);
  await page.getByRole("button", { name: "Change" }).press("Enter");
  expect(await namesOn(page)).toEqual(["slower", "slow", "row10", "row9"]);
  await page.getByRole("button", { name: "Change" }).press("Enter");
  expect(await namesOn(page)).toEqual(["row9", "row10", "slow", "slower"]);
  await page.getByRole("button", { name: "Benchmark" }).press("Enter");
  await page.getByLabel("Filter by name").fill("ROW");
  expect(await namesOn(page)).toEqual(["row9", "row10"]);
  await page.getByLabel("Filter by verdict").selectOption("improved");
  expect(await namesOn(page)).toEqual(["row9"]);
  await page.locator("#rows button").press("Enter");
  expect(await page.locator(".details").textContent()).toMatch(/better than the baseline.*100 ms → 50 ms.*9 samples/s);
  await page.locator("#rows button").press("Enter");
  expect(await page.locator(".details").count()).toBe(0);
});

test("of 10,000 rows it lists a hundred at a time, and searches all", async () => {
  const page = await openPage(report(Object.fromEntries(times(10_000, (at) => [`case${at}`, 100]))));
  expect(await page.getByRole("status").textContent()).toBe("first 100 of 10,000 rows");
  await page.getByRole("button", { name: "Show more" }).click();
  expect(await page.locator("#rows tr").count()).toBe(200);
  await page.getByLabel("Filter by name").fill("case9999");
  expect(await namesOn(page)).toEqual(["case9999"]);
});

test("the verdict and the charts need no script, and a cell tells its figures on hover", async () => {
  const page = await openPage(example(), { javaScriptEnabled: false });
  expect(await page.locator("h1").textContent()).toBe("Fail: 5 regressed, 55 unchanged");
  expect(await page.locator("svg:visible").count()).toBe(2);
  expect(await page.locator("#table").isVisible()).toBe(false);
  await page.locator("svg:visible").getByText("+45%", { exact: true }).hover();
  expect(await page.locator("g:hover > title").textContent()).toContain("token=16384 inter_dim=512: +45.1%");
});

test("on a dark phone nothing scrolls sideways, and charts are not shrunk", async () => {
  const page = await openPage(example(), { viewport: { width: 390, height: 800 }, colorScheme: "dark" });
  await page.locator("#rows button").first().click();
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
  expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(15, 18, 22)");
  const chart = page.locator("svg:visible").first();
  expect((await chart.boundingBox())?.width).toBe(Number(await chart.getAttribute("width")));
});

test("a hostile name stays text", async () => {
  const page = await openPage(report({ [HOSTILE]: 200, plain: 100 }));
  await page.locator("#rows button").first().click();
  expect(await namesOn(page)).toEqual([HOSTILE, "plain"]);
  expect(await page.locator("img").count()).toBe(0);
});

test("under check, a row shows its recent runs and its noise", async () => {
  const { commit, check, dir } = project();
  for (let run = 0; run < 12; run++) commit(100 + (run % 3));
  commit();
  check(200, "--out", "report.html");
  const page = await openPage(join(dir, "report.html"));
  expect(await page.locator("main").innerText()).toContain("The grey band is the usual noise.");
  await page.locator("#rows button").click();
  expect(await page.locator(".details circle").count()).toBe(13);
});

test("the PDF lists every row that moved, over pages, as text", () => {
  const names = [...times(150, (at) => `case${at}x`), "µ Δ Привет"];
  const file = report({ ...Object.fromEntries(names.map((name) => [name, 150])), steady: 100 }, "report.pdf");
  const text = execFileSync(program("pdftotext"), ["-layout", file, "-"], { encoding: "utf8" });
  expect(text).toContain("151 regressed, 1 unchanged");
  expect(text).toContain("Page 3 of");
  expect(names.filter((name) => !text.includes(name))).toEqual([]);
  expect(text).not.toContain("steady");
});

test("the PDF lists 2,000 rows of a verdict at most, and says so", () => {
  const file = report(Object.fromEntries(times(2001, (at) => [`case${at}x`, 5000 - at])), "report.pdf");
  const text = execFileSync(program("pdftotext"), ["-layout", file, "-"], { encoding: "utf8" });
  expect(text).toContain("Regressed (2,001): the first 2,000");
  expect(text).toContain("case1999x");
  expect(text).not.toContain("case2000x");
});
