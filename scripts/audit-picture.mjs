// Remakes docs/images/audit.png from a real audit of examples/fleet. It needs dist/, and chromium on PATH.
// Each cluster's snapshot is what the sources send it, less the drift below.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchChromium } from "./chromium.mjs";
import { inProject } from "./project.mjs";

const replacing = (from, to) => (text) => text.replaceAll(from, to);

const DRIFT = {
  hub: (text) => text,
  "prod-1": (text) => text,
  "prod-2": replacing("team: web", "team: shop"),
  "staging-1": replacing("pods/log", "pods/exec"),
};

function fleetward(args, expectedStatus) {
  const options = {
    cwd: inProject("examples/fleet"),
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  };
  const { status, stdout } = spawnSync(process.execPath, [inProject("dist/fleetward.cjs"), ...args], options);
  if (status !== expectedStatus) throw new Error(`fleetward ${args.join(" ")} exited with ${status}`);
  return stdout;
}

function auditPage(scratch) {
  const flags = Object.entries(DRIFT).flatMap(([name, drift]) => {
    mkdirSync(join(scratch, name));
    writeFileSync(join(scratch, name, "objects.yaml"), drift(fleetward(["build", "--cluster", name], 0)));
    return ["--snapshot", join(scratch, name)];
  });
  return fleetward(["audit", ...flags, "-o", "html"], 1);
}

const scratch = mkdtempSync(join(tmpdir(), "fleetward-picture-"));
const browser = await launchChromium();
try {
  const page = await browser.newPage({ offline: true, viewport: { width: 1240, height: 900 } });
  await page.setContent(auditPage(scratch));
  const { y, height } = await page.locator("#policies").boundingBox();
  const clip = { x: 0, y: 0, width: 1240, height: y + height + 24 };
  await page.screenshot({ path: inProject("docs/images/audit.png"), clip });
} finally {
  await browser.close();
  rmSync(scratch, { recursive: true });
}
