import type { Page } from "playwright-core";
import { expect } from "vitest";
import { hashOf } from "./dashboard.js";

export const REPO = "https://example.test/o/r";
export const short = (run: number) => hashOf(run).slice(0, 8);
export const text = (page: Page, selector: string) => expect.poll(() => page.locator(selector).first().innerText());
export const count = (page: Page, selector: string) => expect.poll(() => page.locator(selector).count());

export async function openSeries(page: Page, name: string) {
  await page.locator(".card > a", { hasText: name }).click();
  await text(page, "h1").toBe(name);
}
