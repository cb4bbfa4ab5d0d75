import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { openPage } from "../support/browser.js";
import { pacegate } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { tunerTable } from "../support/tuner.js";

function report(baseline: string, current: string, width = 1200): Promise<Page> {
  const folder = scratch({ "a.csv": baseline, "b.csv": current });
  const { status, stderr } = pacegate(["compare", "a.csv", "b.csv", "--fail-on", "none", "--out", "r.html"], folder);
  expect(status, stderr).toBe(0);
  return openPage(join(folder, "r.html"), { viewport: { width, height: 700 } });
}

const retuned = tunerTable((at) => (at === 500 ? { us: 300, kernel: "Quant7" } : { us: 100 }));
const tuned = (width?: number) => report(tunerTable(), retuned, width);
const namesOn = (page: Page) => page.locator("#rows button").allTextContents();

async function found(page: Page, query: string): Promise<string[]> {
  await page.getByLabel("Filter by name").fill(query);
  return namesOn(page);
}

test("a parameter matches by its whole value, and each row's name finds that row alone", async () => {
  const page = await tuned();
  const ones = await found(page, "token=1");
  expect(ones).toHaveLength(48);
  expect(ones.filter((name) => !name.endsWith(" token=1"))).toEqual([]);
  const singledOut = await page.evaluate(`JSON.parse(data.textContent).filter(({ name, benchmark }) =>
    [name, benchmark].every((query) => {
      search.value = query;
      search.dispatchEvent(new Event("input"));
      return rows.children.length === 1 && rows.querySelector("button").textContent === name;
    })).length`);
  expect(singledOut).toBe(624);
});

test("what the filter's terms match", async () => {
  const names = ["a n=1", "a n=1.5", "a n=16", "a min=1", "b t=fp8", "b t=fp8x", "c/4", "c/48", "d(", "d(x"];
  const table = `name,time_ms,time_ms_p99\n${names.map((name) => `${name},1,2\n`).join("")}`;
  const page = await report(table, table);
  const benchmarks = async (query: string) => [
    ...new Set((await found(page, query)).map((name) => name.split(" · ")[0])),
  ];
  for (const [query, expected] of Object.entries({
    "N=1": ["a n=1"],
    "t=fp8": ["b t=fp8"],
    "t=fp": ["b t=fp8", "b t=fp8x"],
    "c/4": ["c/4"],
    "n=2": [],
    "d(": ["d(", "d(x"],
  })) {
    expect(await benchmarks(query), query).toEqual(expected);
  }
  for (const name of await found(page, "")) expect(await found(page, `"${name}"`)).toEqual([name]);
  expect(await found(page, "c/48 · time")).toEqual(["c/48 · time"]);
});

test("after Back, the filter, the verdict and the order still apply", async () => {
  const page = await tuned();
  await page.getByLabel("Filter by verdict").selectOption("unchanged");
  await page.getByRole("button", { name: "Benchmark" }).click();
  const names = await found(page, "token=64");
  expect(names).toHaveLength(47);
  await page.goto("about:blank");
  await page.goBack();
  expect(await page.getByLabel("Filter by name").inputValue()).toBe("token=64");
  expect(await page.getByLabel("Filter by verdict").inputValue()).toBe("unchanged");
  expect(await namesOn(page)).toEqual(names);
});

test("sorting by change puts the most harm first, whichever way is better", async () => {
  const header = "name,time_ms,tokens_per_s\n";
  const page = await report(`${header}a,100,100\nb,100,100\n`, `${header}a,130,300\nb,80,50\n`);
  await page.getByRole("button", { name: "Change" }).click();
  expect(await page.locator("#rows td:last-child").allTextContents()).toEqual([
    "-50.0%",
    "+30.0%",
    "-20.0%",
    "+200.0%",
  ]);
});

test("a closed row shows where its kernel changed", async () => {
  const page = await tuned();
  expect(await page.locator("#rows tr").first().innerText()).toContain("kernelName1: …Quant2 → …Quant7");
  expect(await found(page, "kernelName1")).toHaveLength(1);
});

test.each([390, 1200])("at %i px the sticky header never covers the focused row", async (width) => {
  const page = await tuned(width);
  await page.locator("#rows button").nth(40).focus();
  for (let step = 0; step < 30; step++) {
    await page.keyboard.press("Shift+Tab");
    const gap = "document.activeElement.getBoundingClientRect().top - headers.getBoundingClientRect().bottom";
    expect(await page.evaluate(gap)).toBeGreaterThanOrEqual(0);
  }
  expect((await page.locator("#headers").boundingBox())?.y).toBeCloseTo(0, 0);
});

test("on a phone a long name takes the whole width and few lines, and a changed kernel shows", async () => {
  const page = await tuned(390);
  const row = page.locator("#rows tr").first();
  expect((await row.locator("button").boundingBox())?.height).toBeLessThan(5 * 18);
  expect(await row.innerText()).toMatch(/token=64.*kernelName1.*regressed.*\+200.0%/s);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
});
