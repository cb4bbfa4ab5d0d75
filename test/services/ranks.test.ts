import { join } from "node:path";
import { expect, test } from "vitest";
import { openPage } from "../support/browser.js";
import { pacegate } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { event, job, lockstep } from "../support/traces.js";

const HOSTILE = "</script><img src=x onerror=alert(1)>";

test("the page and the picture name the straggler, and the page fits a phone", async () => {
  const slow = lockstep([1000, 1000, 3000]).map((events) => [...events, event("cpu_op", HOSTILE, 0, 50)]);
  const folder = scratch({ ...job(slow), ...job(lockstep([1000, 1000, 1000]), { folder: "main" }) });
  const { status, stderr } = pacegate(
    ["ranks", "job", "--baseline", "main", "--all", "--out", "r.html", "--out", "r.svg"],
    folder,
  );
  expect(status, stderr).toBe(0);

  const page = await openPage(join(folder, "r.html"), { viewport: { width: 390, height: 800 }, colorScheme: "dark" });
  expect(await page.locator("h1").textContent()).toBe("Rank 2 is the straggler");
  expect(await page.locator("svg:visible").count()).toBe(2);
  expect(await page.locator("svg:visible title").allTextContents()).toContain("rank 0: waiting 6 ms");
  expect(await page.locator("td").allTextContents()).toContain(HOSTILE);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);

  const picture = await openPage(join(folder, "r.svg"));
  expect(await picture.locator("text").allTextContents()).toEqual(expect.arrayContaining(["→ rank 2", HOSTILE]));
});
