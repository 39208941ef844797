import { expect, test } from "vitest";
import { auditJunit } from "../src/report/audit/junit.ts";
import { auditHtml } from "../src/report/html/audit/page.ts";
import { auditedPolicy, auditResult } from "./support/audit-result.ts";
import { MARKUP, overflowsSideways, useBrowser } from "./support/browser.ts";
import { describeWith } from "./support/programs.ts";

const POLICIES = [
  auditedPolicy("roles", ["AC-6 Least Privilege"]),
  auditedPolicy("bindings", ["ac-06"]),
  auditedPolicy("agent", ["CM-2 Baseline Configuration"]),
];
const FLEET = { dev: "cc-", edge: "cpc", "prod-10": "cnc", "prod-9": "ncu", spare: "---" };
const small = () => auditResult(POLICIES, FLEET);

const rowsOf = (page, selector) =>
  page
    .locator(`${selector} tbody tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
const clustersIn = (page, view) => page.locator(`#${view} .matrix tbody th`).allTextContents();
const focused = (page) => page.evaluate(() => document.activeElement.title);
const press = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

describeWith(["chromium"], "audit's page", () => {
  const open = useBrowser();

  test("shows the evidence, and clusters by policy with the worst first", async () => {
    const result = small();
    const { page } = await open(auditHtml(result));
    const header = await page.locator("header").textContent();
    for (const key of ["time", "commit", "snapshotDigest"]) expect(header).toContain(result.evidence[key]);
    expect(header).toContain(result.clusters[0].snapshot.takenAt);
    expect(header).toContain("NonCompliant on 2 of 5 clusters");
    expect(await rowsOf(page, "#policies")).toEqual([
      ["prod-9", "NonCompliant", "Compliant", "Unknown"],
      ["prod-10", "Compliant", "NonCompliant", "Compliant"],
      ["edge", "Compliant", "Pending", "Compliant"],
      ["dev", "Compliant", "Compliant", "Not placed"],
      ["spare", "Not placed", "Not placed", "Not placed"],
    ]);
  });

  test("drills down to the field and back, by keyboard alone", async () => {
    const { page } = await open(auditHtml(small()));
    await press(page, ...Array(7).fill("Tab"));
    expect(await focused(page)).toBe("prod-9, roles: NonCompliant");
    await press(page, "PageDown", "End", "ArrowRight");
    expect(await focused(page)).toBe("spare, agent: Not placed");
    await press(page, "PageUp", "Home", "ArrowLeft", "ArrowDown", "ArrowRight", "Enter");
    expect(await page.getByRole("dialog", { name: "bindings on prod-10" }).isVisible()).toBe(true);
    expect(await rowsOf(page, "dialog .card")).toEqual([
      ["metadata.labels.web", '"web"', '"other"', "web-edit", "web.yaml:12"],
    ]);
    await press(page, "Escape");
    expect(await focused(page)).toBe("prod-10, bindings: NonCompliant");
    await press(page, "Shift+Tab", "ArrowRight");
    expect(await page.locator(".view:visible").getAttribute("id")).toBe("controls");
  });

  const CONTROLS = [
    ["AC-6 Least Privilege", "rolesbindings", "1", "2", "1", "1"],
    ["CM-2 Baseline Configurationdefault in 1 policy", "agent default", "2", "0", "1", "2"],
  ];

  test("counts clusters by control, even where scripts are forbidden", async () => {
    const { page } = await open(auditHtml(small()), { javaScriptEnabled: false });
    expect(await page.locator("#control-table").isVisible()).toBe(true);
    expect(await rowsOf(page, "#control-table")).toEqual(CONTROLS);
  });

  test("does not let a filter make a control pass by part of its policies", async () => {
    const { page } = await open(auditHtml(small()));
    await page.getByRole("radio", { name: "By control" }).click();
    await page.locator("[name=policy]").selectOption("roles");
    expect(await rowsOf(page, "#control-table")).toEqual(CONTROLS.slice(0, 1));
    await page.getByTitle("prod-10, AC-6: Fail").click();
    expect(await page.locator("dialog section > .meta b").allTextContents()).toEqual(["bindings", "roles"]);
  });

  test("filters clusters and causes by name, control and verdict", async () => {
    const { page } = await open(auditHtml(small()));
    const view = (name) => page.getByRole("radio", { name }).click();
    const causes = () => view("Causes").then(() => page.locator("#causes .badge").allTextContents());
    const rows = () => view("By policy").then(() => rowsOf(page, "#policies"));
    expect(await causes()).toEqual(["mismatch", "mismatch", "unknown", "pending"]);
    await page.locator("[name=standing]").selectOption("Pending");
    expect([await causes(), await rows()]).toEqual([["pending"], [["edge", "Pending"]]]);
    await page.getByRole("button", { name: "Clear" }).click();
    await page.getByRole("searchbox").fill(" PROD");
    await page.locator("[name=control]").selectOption("CM-2 Baseline Configuration");
    expect(await rows()).toEqual([
      ["prod-9", "Unknown"],
      ["prod-10", "Compliant"],
    ]);
    expect(await causes()).toEqual(["unknown"]);
    expect(await page.locator("#matches").textContent()).toBe("Showing 2 of 5 clusters, 1 of 3 policies");
  });

  test("passes no control when policies may be missing, and names a cluster that was not read", async () => {
    const result = auditResult(POLICIES, { dev: "ccc", lost: "uuu" });
    Object.assign(result.summary, { complete: false });
    Object.assign(result.clusters[1], { unreachable: "connection refused" });
    const { page } = await open(auditHtml(result));
    await page.getByRole("radio", { name: "By control" }).click();
    expect(await rowsOf(page, "#controls .matrix")).toEqual([
      ["lost unreachable", "Unknown", "Unknown"],
      ["dev", "Unknown", "Unknown"],
    ]);
    expect(await page.locator(".notice b").allTextContents()).toEqual([
      "This audit is incomplete.",
      "1 cluster could not be read:",
    ]);
    await page.getByTitle("lost, AC-6").click();
    expect(await page.locator("dialog .notice").textContent()).toContain("connection refused");
  });

  test("keeps markup as text in every view", async () => {
    const policies = [auditedPolicy(MARKUP, [MARKUP]), auditedPolicy("__proto__", ["constructor"])];
    const { page } = await open(
      auditHtml(auditResult(policies, { [MARKUP]: "nc", "a\u202eb": "cn" }, MARKUP)),
    );
    for (const name of ["Causes", "By control", "By policy"]) await page.getByRole("radio", { name }).click();
    expect(await clustersIn(page, "policies")).toEqual([MARKUP, String.raw`a\u202eb`]);
    await page.locator("#policies td button").first().click();
    expect(await page.locator("#detail-title").textContent()).toBe(`${MARKUP} on ${MARKUP}`);
    expect((await rowsOf(page, "dialog .card"))[0]).toContain(`${MARKUP}-edit`);
    expect(await page.locator("mark").count()).toBe(0);
  });

  test("the JUnit report gives an XML parser the same text back", async () => {
    const word = `${MARKUP}]]>\u0000\uffff`;
    const xml = auditJunit(auditResult([auditedPolicy(MARKUP, [])], { [MARKUP]: "n" }, word));
    const { page } = await open("<!doctype html>");
    const read = await page.evaluate((text) => {
      const failure = new DOMParser()
        .parseFromString(text, "text/xml")
        .querySelector(":root:not(:has(parsererror)) failure");
      const test = failure.parentElement;
      return [test.getAttribute("classname"), test.getAttribute("name"), failure.getAttribute("message")];
    }, xml);
    expect(read).toEqual([MARKUP, MARKUP, `NonCompliant: Deployment ${MARKUP}]]>\\u0000\ufffd is mismatch`]);
  });

  test("draws a page of 3,500 clusters at a time, finds any of them, and prints all that match", async () => {
    const fleet = Array.from({ length: 3500 }, (_, i) => [`site-${i + 1}`, i === 3210 ? "cnc" : "ccc"]);
    const html = auditHtml(auditResult(POLICIES, Object.fromEntries(fleet)));
    expect(html.length).toBeLessThan(1_000_000);
    const { page } = await open(html);
    expect((await clustersIn(page, "policies")).slice(0, 3)).toEqual(["site-3211", "site-1", "site-2"]);
    expect(await page.locator("*").count()).toBeLessThan(3000);
    await page.getByRole("button", { name: "Next" }).click();
    expect((await clustersIn(page, "policies"))[0]).toBe("site-50");
    expect(await page.locator("#policies .pager span").textContent()).toBe("51 to 100 of 3,500");
    await page.getByRole("searchbox").fill("site-34");
    await page.evaluate(() =>
      addEventListener(
        "beforeprint",
        () => (document.title = document.querySelectorAll("#policies tbody tr").length),
      ),
    );
    await page.pdf();
    expect(await page.title()).toBe("111");
    expect(await clustersIn(page, "policies")).toHaveLength(50);
  });

  test.for(["light", "dark"])(
    "is legible in %s, and fits a narrow screen with 40 policies",
    async (colorScheme) => {
      const policies = Array.from({ length: 40 }, (_, i) => auditedPolicy(`policy-${i}`, [`AC-${i + 1}`]));
      const html = auditHtml(auditResult(policies, { ["long".repeat(15)]: "cnpu-".repeat(8) }));
      const { page } = await open(html, { colorScheme, viewport: { width: 360, height: 700 } });
      const pairs = await page
        .locator("body, .badge")
        .evaluateAll((elements) =>
          elements
            .map((element) => getComputedStyle(element))
            .map((style) => [style.color, style.backgroundColor]),
        );
      expect(luminance(pairs[0][1]) < 0.5).toBe(colorScheme === "dark");
      expect(pairs.filter((pair) => contrast(pair) < 4.5)).toEqual([]);
      for (const name of ["Causes", "By control", "By policy"]) {
        await page.getByRole("radio", { name }).click();
        expect(await overflowsSideways(page)).toBe(false);
      }
    },
  );
});

/** As WCAG 2 defines it. */
function luminance(color) {
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = color.match(/\d+/g).map((channel) => linear(channel / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(colors) {
  const [darker, lighter] = colors.map(luminance).toSorted((a, b) => a - b);
  return (lighter + 0.05) / (darker + 0.05);
}
