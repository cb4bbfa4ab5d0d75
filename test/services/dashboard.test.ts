import { expect, test } from "vitest";
import { openPage } from "../support/browser.js";
import { figuresOf, HOSTILE, hashOf, historyFile, imported, STEP } from "../support/dashboard.js";
import { count, openSeries, REPO, short, text } from "../support/dashboard-page.js";

test("the overview says what moved, links the commits, and shows a waiver", async () => {
  const { call, report } = imported();
  const page = await openPage(report("--repo-url", REPO));
  await text(page, "h1").toBe("1 regression and 1 improvement in the last 30 commits");
  await text(page, ".group").toMatch(/\+\d\d\.\d% worse\s+render/);
  const range = `${REPO}/compare/${hashOf(STEP - 1)}...${hashOf(STEP)}`;
  expect(await page.locator(".group h3 a").first().getAttribute("href")).toBe(range);
  await openSeries(page, "render");
  expect(await page.locator(".chart .move a").getAttribute("href")).toBe(range);

  call("history", "waive", hashOf(STEP), "--reason", "<b>checks bounds</b>");
  report();
  await page.getByRole("link", { name: "All series" }).click();
  await page.reload();
  await text(page, "h1").toMatch(/^1 waived regression and 1 improvement/);
  await text(page, "main").toMatch(/waived.*: <b>checks bounds<\/b>/);
});

test("a regression that was reverted says so", async () => {
  const page = await openPage(imported(historyFile((run) => ({ size: run >= 35 && run < 48 ? 30 : 20 }))).report());
  await text(page, "h1").toMatch(/^1 regression \(1 since undone\) and 1 improvement/);
});

test("a search has a link, and a hostile name stays text in it, in the chart and in its own link", async () => {
  const page = await openPage(imported().report());
  await page.getByRole("searchbox").fill("ONERROR script");
  await page.reload();
  await count(page, ".card svg").toBe(1);
  await openSeries(page, HOSTILE);
  await page.reload();
  await text(page, "h1").toBe(HOSTILE);
  await count(page, "img").toBe(0);
  await page.goBack();
  await text(page, "[role=status]").toBe("1 series matches.");
  await page.goto(page.url().replace(/#.*/, "#series=gone"));
  await text(page, "[role=status]").toMatch(/not in this history/);
});

test("the pointer reads out a commit and zooms, and the back button undoes it", async () => {
  const page = await openPage(imported().report());
  await openSeries(page, "render");
  const { x = 0, y = 0, width = 0 } = (await page.locator(".chart").boundingBox()) ?? {};
  await page.mouse.move(x + 1, y + 100);
  await text(page, ".readout").toMatch(new RegExp(`${short(0)}.*2026-01-01\\s+100 ms`, "s"));
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + 100);
  await page.mouse.up();
  await text(page, ".extent").toMatch(/^\d\d of 60 commits/);
  expect(page.url()).toContain(`from=${short(0)}&to=`);
  await page.reload();
  await text(page, ".extent").toMatch(/^\d\d of 60 commits/);
  await page.goBack();
  await text(page, ".extent").toBe("60 commits");
  await page.getByRole("button", { name: "Zoom in" }).click();
  await text(page, ".extent").toBe("31 of 60 commits");
  await page.getByRole("button", { name: "All commits" }).click();
  await text(page, ".extent").toBe("60 commits");
});

test("the keyboard opens a series, walks its commits and zooms", async () => {
  const page = await openPage(imported().report());
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("Tab", "Tab", "Enter");
  await text(page, "h1").toBe("render");
  await press(...Array(6).fill("Tab"), "ArrowLeft", "Shift+ArrowLeft");
  await text(page, ".readout").toMatch(new RegExp(`${short(48)}.*usual noise ±`, "s"));
  await press("+", "+", "Home", "ArrowLeft");
  await text(page, ".extent").toBe("16 of 60 commits");
  await text(page, ".readout").toContain(new URLSearchParams(page.url().split("#")[1]).get("from"));
  await press("0");
  await text(page, ".extent").toBe("60 commits");
});

test("the way back to all series keeps the search and the order, after a reload too", async () => {
  const page = await openPage(imported().report());
  await page.getByRole("searchbox").fill("rend");
  await page.getByLabel("Sort by").selectOption("Noise");
  await openSeries(page, "render");
  await page.getByRole("button", { name: "Zoom in" }).click();
  await page.reload();
  await page.getByRole("link", { name: "All series" }).click();
  await count(page, ".card").toBe(1);
  expect(await page.getByRole("searchbox").inputValue()).toBe("rend");
  expect(await page.getByLabel("Sort by").inputValue()).toBe("noise");
});

test("a click holds its commit while the pointer goes to the link, until it is released", async () => {
  const page = await openPage(imported().report("--repo-url", REPO));
  await openSeries(page, "render");
  const { x = 0, y = 0, width = 0 } = (await page.locator(".chart").boundingBox()) ?? {};
  const link = () => expect.poll(() => page.locator(".readout a").getAttribute("href"));
  const cross = () => page.mouse.move(x + 1, y + 200, { steps: 4 });
  await page.mouse.click(x + width - 3, y + 100);
  await cross();
  await link().toBe(`${REPO}/commit/${hashOf(59)}`);
  await page.reload();
  await cross();
  await link().toBe(`${REPO}/commit/${hashOf(59)}`);
  await page.getByRole("button", { name: "Release" }).click();
  await cross();
  await link().toBe(`${REPO}/commit/${hashOf(0)}`);
});

test("the keyboard holds a commit, moves the hold past the chart's edge, and releases it", async () => {
  const page = await openPage(imported().report());
  await openSeries(page, "render");
  await page.locator(".chart").focus();
  for (const key of ["+", "+", "Enter", "Shift+ArrowLeft", "Shift+ArrowLeft"]) await page.keyboard.press(key);
  await page.locator(".chart").hover();
  await text(page, ".readout").toMatch(new RegExp(`${short(39)}.*held`, "s"));
  await page.keyboard.press("Escape");
  await text(page, ".readout").not.toContain("held");
});

test("a tap holds a commit, a tap elsewhere moves the hold, and a second tap releases it", async () => {
  const page = await openPage(imported().report(), { viewport: { width: 390, height: 800 }, hasTouch: true });
  await openSeries(page, "render");
  const tap = (x: number) => page.locator(".chart").tap({ position: { x, y: 150 } });
  await tap(356);
  await text(page, ".readout").toMatch(new RegExp(`${short(59)}.*held`, "s"));
  await tap(2);
  await text(page, ".readout").toMatch(new RegExp(`${short(0)}.*held`, "s"));
  await tap(2);
  await text(page, ".readout").not.toContain("held");
});

test("machines are overlaid, differ in more than colour, and can be switched off, on a phone too", async () => {
  const { call, report } = imported();
  call(
    "import",
    historyFile((run) => figuresOf(run, 2)),
    "--machine",
    "arm",
  );
  const page = await openPage(report(), { viewport: { width: 390, height: 800 }, colorScheme: "dark" });
  const pageWidth = () => page.evaluate("document.documentElement.scrollWidth");
  expect(await pageWidth()).toBe(390);
  await openSeries(page, "render");
  expect(await pageWidth()).toBe(390);
  await count(page, ".chart polyline").toBe(2);
  await count(page, ".chart polyline[stroke-dasharray]").toBe(1);
  await page.getByRole("checkbox", { name: "arm" }).uncheck();
  await page.reload();
  await count(page, ".chart polyline").toBe(1);
  await text(page, ".readout").not.toContain("arm");
});

test("only the charts near the screen are drawn, and one run is enough for a page", async () => {
  const many = () => Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`case ${at}`, at]));
  const page = await openPage(imported(historyFile(many, [0])).report());
  await text(page, "h1").toBe("Too few runs to tell what moved");
  await count(page, ".card svg").toBeGreaterThan(0);
  expect(await page.locator(".card svg").count()).toBeLessThan(20);
  await page.getByRole("button", { name: "More series" }).click();
  await openSeries(page, "case 99");
  await text(page, ".readout").toContain("99 ms");
});
