import { join } from "node:path";
import { expect, test } from "vitest";
import { openPage } from "../support/browser.js";
import { pacegate } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const HOSTILE = "</script><img src=x onerror=alert(1)>";
const stacks = (count: number) => `main;parse;lex 900\nmain;${HOSTILE} 800\nmain;check;hash ${count}\nmain;print 500\n`;

function flamePage(options = {}) {
  const folder = scratch({ before: stacks(300), after: stacks(3000) });
  expect(pacegate(["explain", "before", "after", "--out", "flame.html"], folder).status).toBe(0);
  return openPage(join(folder, "flame.html"), options);
}

const frames = (page) => page.locator(".graph button span").allTextContents();

test("the flame graph is searched and zoomed by keyboard", async () => {
  const page = await flamePage();
  const all = await frames(page);
  expect(all).toEqual(expect.arrayContaining(["1. hash", "lex", HOSTILE]));
  await page.locator(".graph button[tabindex='0']").focus();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  expect(await frames(page)).toEqual(["all", "main", "check", "1. hash"]);
  await page.keyboard.press("Escape");
  expect(await frames(page)).toEqual(all);

  await page.keyboard.press("/");
  await page.keyboard.type("LEX");
  expect(await page.getByRole("status").textContent()).toMatch(/^1 match: 900 samples → 900 samples/);
  await page.keyboard.press("Enter");
  expect(await frames(page)).toEqual(["all", "main", "parse", "lex"]);
});

test("it fits a phone, where a tap on a cause zooms to it", async () => {
  const page = await flamePage({ viewport: { width: 390, height: 800 }, hasTouch: true, colorScheme: "dark" });
  await page.locator(".causes button").tap();
  expect(await frames(page)).toEqual(["all", "main", "check", "1. hash"]);
  await page.getByRole("button", { name: "Reset" }).tap();
  expect(await frames(page)).toContain("lex");
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
});
