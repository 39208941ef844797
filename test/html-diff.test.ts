import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MARKUP, overflowsSideways, useBrowser } from "./support/browser.ts";
import { fleetward } from "./support/commands.ts";
import { escalation } from "./support/escalation.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

const settings = (data) =>
  JSON.stringify({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "settings", namespace: "default" },
    data,
  });

function report(files) {
  const cwd = folder(files);
  const { stdout } = fleetward(["diff", "a", "b", "-o", "json", "--report", "html=report.html"], { cwd });
  return { html: readFileSync(join(cwd, "report.html"), "utf8"), result: JSON.parse(stdout) };
}

describeWith(["chromium"], "diff's page", () => {
  const open = useBrowser();

  test("lists the changes worst first, draws new chains, filters, and keeps markup as text", async () => {
    const { html, result } = report({
      "a/settings.yaml": settings({ mode: "old" }),
      "b/settings.yaml": settings({ mode: MARKUP }),
      "b/rbac.yaml": escalation(MARKUP),
    });
    const { page } = await open(html, { viewport: { width: 360, height: 700 } });
    const shown = () => page.locator(".card:visible h3").allTextContents();
    const messages = (entries) => entries.map(({ message }) => message);
    expect(await shown()).toEqual(messages([...result.changes, ...result.findings.introduced]));
    expect(await page.locator("mark").count()).toBe(0);
    expect(await overflowsSideways(page)).toBe(false);

    await page.locator("[name=area]").selectOption("access");
    expect(await shown()).toEqual(messages(result.changes.filter(({ area }) => area === "access")));
    const drawings = await page.locator("svg:visible").evaluateAll((all) => all.map((svg) => svg.ariaLabel));
    expect(drawings).toContain(
      `Group/${MARKUP} to ServiceAccount/ci/runner to ServiceAccount/release/runner to cluster-admin`,
    );

    await page.locator("[name=area]").selectOption("object");
    expect(await page.locator("td:visible").allTextContents()).toEqual([
      "data.mode",
      '"old"',
      JSON.stringify(MARKUP),
    ]);
    expect(await page.locator("h2:visible").allTextContents()).toEqual([`Changes ${result.changes.length}`]);
  });

  test("is an all clear only when both sides were fully evaluated", async () => {
    const same = { "a/settings.yaml": settings({}), "b/settings.yaml": settings({}) };
    const remote = "resources: [settings.yaml, https://git.example.com/base]\n";
    const whole = await open(report(same).html);
    expect(await whole.page.locator(".verdict.good").textContent()).toBe("No change in meaning");
    const part = await open(
      report({ ...same, "a/kustomization.yaml": remote, "b/kustomization.yaml": remote }).html,
    );
    expect(await part.page.locator(".verdict.unknown").textContent()).toContain("not fully evaluated");
  });
});
