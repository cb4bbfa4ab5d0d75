import { pathToFileURL } from "node:url";
import { type BrowserContextOptions, chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { program } from "./programs.js";

/** Opens a report in Chromium, and holds it to logging no error and making no request until the test ends. */
export async function openPage(
  file: string,
  { hash = "", ...options }: BrowserContextOptions & { hash?: string } = {},
) {
  const browser = await chromium.launch({
    executablePath: program("chromium"),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND"],
  });
  const page = await (await browser.newContext({ offline: true, ...options })).newPage();
  const faults: string[] = [];
  const url = pathToFileURL(file).href;
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => !request.url().startsWith(url) && faults.push(`request: ${request.url()}`));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url + hash);
  return page;
}
