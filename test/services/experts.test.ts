import { join } from "node:path";
import { expect, test } from "vitest";
import { openPage } from "../support/browser.js";
import { pacegate } from "../support/cli.js";
import { times } from "../support/random.js";
import { scratch } from "../support/scratch.js";

const HOSTILE = "<img src=x onerror=alert(1)>.json";

const counts = (hot: number) =>
  JSON.stringify({
    logical_count: times(58, (layer) => times(256, (expert) => (layer === 40 && expert === 255 ? hot : 100))),
  });

test.each([
  [1280, "light", "rgb(194, 65, 12)"],
  [390, "dark", "rgb(255, 138, 80)"],
] as const)("at %i px in the %s theme, the last of 256 experts shows hot", async (width, colorScheme, hot) => {
  const folder = scratch({ "a.json": counts(100), [HOSTILE]: counts(900) });
  const { status, stderr } = pacegate(["experts", "a.json", HOSTILE, "--ranks", "32", "--out", "r.html"], folder);
  expect(status, stderr).toBe(0);
  const page = await openPage(join(folder, "r.html"), { viewport: { width, height: 800 }, colorScheme });
  expect(await page.locator("h1").innerText()).toMatch(/rank 31 is hot in 1 of its 58 layers/);
  expect(await page.locator("main").innerText()).toContain(HOSTILE);
  const cells = page.locator("svg:visible rect", { hasText: "layer 40, expert 255, rank 31" });
  const seen = await cells.evaluateAll((all) =>
    all.map((cell) => [getComputedStyle(cell).fill, cell.getBoundingClientRect().right <= innerWidth]),
  );
  expect(seen).toEqual(times(2, () => [hot, true]));
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
});
