import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MARKUP, overflowsSideways, useBrowser } from "./support/browser.ts";
import { fleetward } from "./support/commands.ts";
import { escalation } from "./support/escalation.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

const TYPO =
  "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: robot, namespace: default}\nsecrts: []\n";
const CLEAN = "apiVersion: v1\nkind: Namespace\nmetadata: {name: web}\n";

function report(files) {
  const cwd = folder(files);
  const { stdout } = fleetward(["check", "-o", "json", "--report", "html=report.html"], { cwd });
  return { html: readFileSync(join(cwd, "report.html"), "utf8"), result: JSON.parse(stdout) };
}

const shownCards = (page) => page.locator(".card:visible h3").allTextContents();

describeWith(["chromium"], "check's page", () => {
  const open = useBrowser();

  test("lists every finding in order, even where scripts are forbidden", async () => {
    const { html, result } = report({ "rbac.yaml": escalation("builders"), "typo.yaml": TYPO });
    const { page } = await open(html, { javaScriptEnabled: false });
    expect(result.findings.length).toBeGreaterThan(2);
    expect(await shownCards(page)).toEqual(result.findings.map(({ message }) => message));
    expect(await page.locator("#filters").isVisible()).toBe(false);
  });

  test("draws a chain, down the page when the screen is narrow", async () => {
    const { page } = await open(
      report({ "rbac.yaml": escalation("release crew", ["a", "b", "c", "d"]) }).html,
    );
    const card = page.locator(".card", { hasText: "Group/release crew can become" });
    const names = ["release crew", "a/runner", "b/runner", "c/runner", "d/runner", "cluster-admin"];
    const lefts = () =>
      card
        .locator("svg:visible rect")
        .evaluateAll((boxes) => boxes.map((box) => box.getBoundingClientRect().left));
    expect(await card.locator("svg:visible .name").allTextContents()).toEqual(names);
    expect(await card.locator(".steps li").count()).toBe(5);
    expect(await card.locator("svg:visible .assumed").count()).toBe(4);
    expect(new Set(await lefts()).size).toBe(4);
    await page.setViewportSize({ width: 360, height: 700 });
    expect(await card.locator("svg:visible .name").allTextContents()).toEqual(names);
    expect(new Set(await lefts()).size).toBe(1);
    expect(await overflowsSideways(page)).toBe(false);
  });

  test("filters from the keyboard", async () => {
    const { html, result } = report({ "rbac.yaml": escalation("builders"), "typo.yaml": TYPO });
    const { page } = await open(html);
    await page.keyboard.press("Tab");
    await page.keyboard.type("SECRTS typo.yaml\n");
    expect(await shownCards(page)).toEqual([expect.stringContaining("unknown field secrts")]);
    expect(await page.getByRole("status").textContent()).toBe(`Showing 1 of ${result.findings.length}`);
    for (const key of ["Tab", "Tab", "Tab", "Enter", "Shift+Tab"]) await page.keyboard.press(key);
    expect(await shownCards(page)).toHaveLength(result.findings.length);
    await page.keyboard.type("rbac/esc");
    const chains = result.findings.filter(({ rule }) => rule === "rbac/escalation-path");
    expect(await shownCards(page)).toEqual(chains.map(({ message }) => message));
  });

  test("keeps markup in a name as text", async () => {
    const { page } = await open(report({ "<mark>.yaml": escalation(MARKUP) }).html);
    expect(await page.locator("mark").count()).toBe(0);
    expect((await shownCards(page)).join()).toContain(`Group/${MARKUP} can become`);
    expect(await page.locator("svg:visible title").allTextContents()).toContain(`Group ${MARKUP}`);
  });

  test("runs no script but its own", async () => {
    const { html } = report({ "clean.yaml": CLEAN });
    const { page, troubles } = await open(
      html.replace("<main>", "<main><script>document.title = 'ran'</script>"),
    );
    expect(await page.title()).not.toBe("ran");
    expect(troubles.splice(0)).toEqual([expect.stringContaining("Content Security Policy")]);
  });

  test.for([
    { name: "a clean repository", tone: "good", files: { "clean.yaml": CLEAN } },
    { name: "one with nothing to analyse", tone: "not good", files: { "notes.txt": "none" } },
    {
      name: "one with a remote base",
      tone: "not good",
      files: { "kustomization.yaml": "resources: [https://git.example.com/base]\n" },
    },
  ])("calls $name $tone", async ({ tone, files }) => {
    const { page } = await open(report(files).html);
    expect(await page.locator(".verdict.good").count()).toBe(tone === "good" ? 1 : 0);
  });
});
