import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** Starts the system's Chromium, headless. Playwright's own flags turn off its background traffic. */
export function launchChromium() {
  const places = process.env.PATH.split(delimiter).map((directory) => join(directory, "chromium"));
  const executablePath = places.find(existsSync);
  if (!executablePath) throw new Error("Put chromium on PATH.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
