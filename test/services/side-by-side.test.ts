import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openPage } from "../support/browser.js";
import { pacegate } from "../support/cli.js";
import { program } from "../support/programs.js";
import { scratch } from "../support/scratch.js";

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

test.each([390, 1200])("the page fits %i px, keeps names as text, and opens its table by keyboard", async (width) => {
  const page = await openPage(report([HOSTILE, "plain"], "r.html").file, { viewport: { width, height: 800 } });
  const chart = page.locator("svg:visible");
  expect(await chart.textContent()).toContain(HOSTILE);
  expect((await chart.getByText("plain").boundingBox())?.height).toBeGreaterThan(11);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  expect(await page.getByRole("row", { name: "plain" }).innerText()).toMatch(/51 ms\s+102 ms/);
  expect(await page.locator("img").count()).toBe(0);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
});
