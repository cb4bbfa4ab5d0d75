import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openPage } from "../support/browser.js";
import { pacegate } from "../support/cli.js";
import { program } from "../support/programs.js";
import { scratch } from "../support/scratch.js";
import { tunerTable } from "../support/tuner.js";

const HOSTILE = "</script><img src=x onerror=alert(1)>";

function report(names: string[], out: string, flags: string[] = []) {
  const csv = (factor: number) =>
    `name,time_ms\n${names.map((name, at) => `${name},${(at + 50) * factor}\n`).join("")}`;
  const folder = scratch({ "a.csv": csv(1), "b.csv": csv(2) });
  const { status, stderr } = pacegate(["report", "--files", "a.csv", "b.csv", "--output_path", out, ...flags], folder);
  expect(status, stderr).toBe(0);
  return { file: join(folder, out), stderr };
}

const textOf = (file: string) => execFileSync(program("pdftotext"), ["-layout", file, "-"], { encoding: "utf8" });

test("the PDF flows over pages, each with the title, legend and axis", () => {
  const names = [...Array.from({ length: 60 }, (_, at) => `case-${at}-x`), "µ Δ Привет", HOSTILE];
  const { file, stderr } = report(names, "r.pdf");
  expect(stderr).not.toContain("warning");
  const pages = textOf(file).split("\f").slice(0, -1);
  expect(pages.length).toBeGreaterThan(2);
  for (const [at, page] of pages.entries()) {
    expect(page).toContain("lower is better");
    expect(page).toMatch(/a\.csv +b\.csv/);
    expect(page).toMatch(/0 +50 ms +100 ms/);
    expect(page).toContain(`Page ${at + 1} of ${pages.length}`);
  }
  for (const name of names) expect(pages.join("").split(name)).toHaveLength(2);
});

test("a character that the font lacks gives a warning, and comes from --font", () => {
  // DejaVu Serif has this mathematical italic, and DejaVu Sans does not.
  const names = ["size 𝑁", "other"];
  expect(report(names, "r.pdf").stderr).toMatch(/𝑁.*--font FILE/);
  const font = createRequire(import.meta.url).resolve("dejavu-fonts-ttf/ttf/DejaVuSerif.ttf");
  const { file, stderr } = report(names, "r.pdf", ["--font", font]);
  expect(stderr).not.toContain("warning");
  expect(textOf(file)).toContain("size 𝑁");
});

test.each([390, 1200])("the page fits %i px, keeps names as text, and marks the best", async (width) => {
  const page = await openPage(report([HOSTILE, "plain"], "r.html").file, { viewport: { width, height: 800 } });
  const chart = page.locator("svg:visible");
  expect(await chart.textContent()).toContain(HOSTILE);
  expect((await chart.getByText("plain").boundingBox())?.height).toBeGreaterThan(11);
  expect(await chart.getByText("best", { exact: true }).count()).toBe(2);
  expect(await page.getByRole("row", { name: "plain" }).innerText()).toMatch(/best 51 ms\s+102 ms\s+100.0% worse/);
  expect(await page.locator("img").count()).toBe(0);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
});

function tuned(out: string): string {
  const slower = tunerTable((at) => ({ us: at === 500 ? 300 : at === 20 ? 10 : 100 }));
  const folder = scratch({ "a.csv": tunerTable(), "b.csv": slower });
  const { status, stderr } = pacegate(["report", "a.csv", "b.csv", "--out", out], folder);
  expect(status, stderr).toBe(0);
  return join(folder, out);
}

test.each([390, 1200])("at %i px, hundreds of benchmarks make a short page that finds each", async (width) => {
  const page = await openPage(tuned("r.html"), { viewport: { width, height: 800 } });
  const first = () => page.locator("#rows tr").first().innerText();
  expect(await page.evaluate("document.documentElement.scrollHeight")).toBeLessThan(5000);
  expect(await first()).toContain("90.0% better");
  await page.getByRole("button", { name: "b.csv" }).click();
  expect(await first()).toContain("200.0% worse");
  await page.getByLabel("Filter by name").fill("token=1 inter_dim=128 expert=8 act_type=Silu");
  expect(await page.getByRole("status").textContent()).toBe("1 row");
  expect((await page.locator("#rows tr").boundingBox())?.y).toBeLessThan(700);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
  await page.goto("about:blank");
  await page.goBack();
  expect(await page.locator("#rows tr").count()).toBe(1);
});

test("hundreds of benchmarks make a PDF of one page, which says what it leaves out", () => {
  const text = textOf(tuned("r.pdf"));
  expect(text).toContain("Page 1 of 1");
  expect(text).toContain("The charts show 2 of 624 rows.");
  expect(text).toContain("the same in 622");
  expect(text).toMatch(/300 µs +200.0% worse/);
});
