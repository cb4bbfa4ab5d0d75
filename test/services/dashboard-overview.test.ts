import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { formatWorse, percent } from "../../src/model/text/words.js";
import { openPage } from "../support/browser.js";
import { HOSTILE, historyFile, imported, RUNS } from "../support/dashboard.js";
import { count, openSeries, REPO, short, text } from "../support/dashboard-page.js";
import { git } from "../support/git.js";
import { project } from "../support/project.js";

const upTo = (length: number) => [...Array(length).keys()];
const wobble = (run: number, size = 0.02) => 1 + size * Math.sin(run * run);
const shownCards = (page: Page) => expect.poll(() => page.locator(".card > a > b:visible").allInnerTexts());

test("each series shows the noise and the smallest slowdown that calibrate finds, and is sorted by them", async () => {
  const sizes = { calm: 0.01, mild: 0.05, wild: 0.3 };
  const figures = (run: number) =>
    Object.fromEntries(Object.entries(sizes).map(([name, size], at) => [name, 100 * wobble(run + 99 * at, size)]));
  const { call, report } = imported(historyFile(figures));
  const page = await openPage(report());
  const { benchmarks } = call("calibrate", "--json").json.lines[0];
  expect(benchmarks).toHaveLength(3);
  for (const { benchmark, noise, detectable } of benchmarks) {
    const said = `noise ±${percent(noise)} · can show ${formatWorse(detectable)}`;
    await text(page, `.card:has-text("${benchmark}") .noise`).toBe(said);
  }
  await text(page, "main").toContain("1 series is too noisy to show a 15% slowdown.");
  for (const [order, names] of [
    ["Noise", ["wild", "mild", "calm"]],
    ["Name", ["calm", "mild", "wild"]],
    ["Smallest slowdown it can show", ["wild", "mild", "calm"]],
  ] as const) {
    await page.getByLabel("Sort by").selectOption(order);
    await shownCards(page).toEqual(names);
  }
  await openSeries(page, "wild");
  await text(page, ".noise").toContain(`can show ${formatWorse(benchmarks[0].detectable)}`);
});

test("stopped and constant series are folded away until they are searched for", async () => {
  const figures = (run: number) => ({
    live: 100 * wobble(run),
    fixed: 7,
    ...(run < 50 && { retired: 20 * wobble(run) }),
    ...(run % 5 === 0 && { weekly: 20 * wobble(run) }),
  });
  const page = await openPage(imported(historyFile(figures)).report());
  await shownCards(page).toEqual(["live", "weekly"]);
  await page.getByText("Never moved: 1 series").click();
  await text(page, ".constant li").toMatch(/^fixed.*7 ms$/s);
  await text(page, ".stopped summary").toBe("Stopped: 1 series");
  await page.getByRole("searchbox").fill("retired");
  await text(page, ".stopped .card").toMatch(/last on 2026-02-19.*noise ±/s);
  await count(page, ".stopped .card svg").toBe(1);
});

test.each([1, 2])("a series that tripled in the newest %i runs is an unconfirmed regression", async (runs) => {
  const figures = (run: number) => ({ render: (run < RUNS - runs ? 100 : 300) * wobble(run) });
  const page = await openPage(imported(historyFile(figures)).report());
  await text(page, "h1").toBe("1 unconfirmed regression in the last 30 commits");
  await text(page, ".group").toMatch(/worse, unconfirmed\s+render/);
  await openSeries(page, "render");
  await text(page, ".move-row").toContain("unconfirmed");
});

test("a series that tripled is an unconfirmed regression even if it is noisy or young", async () => {
  const figures = (run: number) => ({
    noisy: run < RUNS - 2 ? 100 * wobble(run, 0.5) : 300,
    ...(run >= RUNS - 6 && { young: run < RUNS - 2 ? 100 : 300 }),
  });
  const page = await openPage(imported(historyFile(figures)).report());
  await text(page, "h1").toBe("1 unconfirmed regression in the last 30 commits");
  await text(page, ".group").toMatch(/noisy.*young|young.*noisy/s);
});

test("a stopped suite is named, and its old regression is not recent", async () => {
  const { call, report } = imported(historyFile((run) => ({ render: 100 * wobble(run) }), upTo(150)));
  const old = historyFile((run) => ({ legacy: (run < 45 ? 100 : 150) * wobble(run) }), upTo(55));
  call("import", old, "--suite", "nightly");
  const page = await openPage(report());
  await text(page, "h1").toBe("Nothing moved in the last 30 commits");
  await text(page, ".stops").toBe(
    `nightly has stopped reporting. It last ran on 2026-02-24 at ${short(54)}, at least 95 commits ago.`,
  );
  await shownCards(page).toEqual(["render"]);
  await page.getByRole("button", { name: "Earlier commits" }).click();
  await text(page, ".group").toMatch(/worse\s+legacy/);
});

test("a suite that reports seldom counts its own commits, and the first line says so", async () => {
  const { call, report } = imported(historyFile((run) => ({ render: 100 * wobble(run) }), upTo(200)));
  const seldom = upTo(20).map((night) => 10 * night + 9);
  call(
    "import",
    historyFile((run) => ({ train: (run < 140 ? 100 : 150) * wobble(run) }), seldom),
    "--suite",
    "nightly",
  );
  await text(await openPage(report()), "h1").toBe("1 regression in each suite's last 30 commits");
});

/** Records 16 nights of a CSV file. One more commit lands before night 12. */
function nights(csv: (night: number) => string[], flags: (night: number) => string[] = () => []) {
  const { dir, call, commit } = project();
  for (const night of upTo(16)) {
    if (night === 12) git(dir, "commit", "-q", "--allow-empty", "-m", HOSTILE, "--author", "Ada <ada@example.test>");
    commit();
    writeFileSync(join(dir, "night.csv"), csv(night).join("\n"));
    const { status, stderr } = call("record", "night.csv", ...flags(night));
    expect(status, stderr).toBe(0);
  }
  expect(call("report", "--out", "index.html", "--repo-url", REPO).status).toBe(0);
  return join(dir, "index.html");
}

test("a benchmark's metrics share a card, which draws the one that moved, and link to each other", async () => {
  const row = (night: number) => `render,${100 * wobble(night)},${(night < 12 ? 50 : 90) * wobble(night + 40)}`;
  const page = await openPage(nights((night) => ["name,latency_ms,memory_mb", row(night)]));
  await shownCards(page).toEqual(["render"]);
  await text(page, ".card > a").toContain("memory");
  await count(page, ".card .metric .noise").toBe(2);
  await page.locator(".card .metric a", { hasText: "latency" }).click();
  await page.getByRole("navigation", { name: "Metrics" }).getByRole("link", { name: "memory" }).click();
  await text(page, "[aria-current]").toContain("memory");
});

test("series that moved together are one change, with its commits, environment, notes and what they share", async () => {
  const rows = (night: number) =>
    ["fp8", "bf16"].flatMap((dtype) =>
      upTo(8).map((size) => {
        const slow = dtype === "fp8" && night >= 12;
        return `${dtype},${2 ** size},${slow ? "<i>generic</i>" : "fused"},${(slow ? 150 : 100) * wobble(night + 20 * size)}`;
      }),
    );
  const flags = (night: number) => ["--note", "impl", "--env", `driver=${night < 12 ? 550 : 560}`];
  const file = nights((night) => ["dtype,token,impl,us", ...rows(night)], flags);
  const page = await openPage(file, { viewport: { width: 390, height: 800 } });
  await text(page, "h1").toBe("1 regression in the last 16 commits");
  await count(page, ".group").toBe(1);
  await text(page, ".group h3").toContain("8 series");
  const facts = [
    "8 of 8 have dtype=fp8; none of the other 8 does",
    `${HOSTILE} · Ada`,
    "driver: 550 → 560",
    "impl: fused → <i>generic</i> in 8 benchmarks",
  ];
  for (const fact of facts) await text(page, ".context").toContain(fact);
  expect(await page.locator(".context a").first().getAttribute("href")).toMatch(`${REPO}/commit/`);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
  await page.getByRole("searchbox").fill("token=1");
  await shownCards(page).toEqual(["dtype=fp8 token=1", "dtype=bf16 token=1"]);
  await page.locator(".group .move-row a").first().click();
  for (const fact of facts) await text(page, ".move-row .context").toContain(fact);
});
