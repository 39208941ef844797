import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../scripts/chromium.mjs";
import { folder } from "./folder.ts";

/** Starts Chromium for a group of tests, and gives a function that opens a report from a file, offline. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  return async (html: string, options: BrowserContextOptions = {}) => {
    const file = join(folder(), "report.html");
    writeFileSync(file, html);
    const url = pathToFileURL(file).href;
    const context = await browser.newContext({
      offline: true,
      viewport: { width: 1200, height: 800 },
      ...options,
    });
    const page = await context.newPage();
    page.setDefaultTimeout(30_000);
    // Whatever the security policy blocks is logged as an error, so a page that needs more fails its test.
    const troubles: string[] = [];
    page.on("pageerror", (error) => troubles.push(error.message));
    page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
    page.on("request", (request) => request.url() !== url && troubles.push(`requested ${request.url()}`));
    onTestFinished(async () => {
      await context.close();
      expect(troubles).toEqual([]);
    });
    await page.goto(url);
    return { page, troubles };
  };
}

/** Would show as an element, or end the script or attribute around it, wherever it was not kept as text. */
export const MARKUP = `</script><!--<mark id="planted">'&amp;</mark>`;

export const overflowsSideways = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth > document.documentElement.clientWidth);
