// The files that the audit command writes, from real sources and snapshots.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MARKUP, useBrowser } from "./support/browser.ts";
import { fleetward } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

const role = (tier, more = {}) =>
  JSON.stringify(
    {
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRole",
      metadata: { name: MARKUP, labels: { tier }, ...more },
    },
    null,
    2,
  );
const secret = (token) =>
  JSON.stringify({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "api", namespace: "default" },
    stringData: { token },
  });
const EDITED = {
  managedFields: [
    {
      manager: "kubectl-edit",
      operation: "Update",
      fieldsV1: { "f:metadata": { "f:labels": { "f:tier": {} } } },
    },
  ],
};

const FILES = {
  "sources/generator.yaml": `
apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: baseline}
policyDefaults: {namespace: policies}
policies:
  - {name: roles, controls: [ac-06 Least Privilege], manifests: [{path: role.yaml}]}
  - {name: token, manifests: [{path: secret.yaml}]}
`,
  "sources/role.yaml": role("gold"),
  "sources/secret.yaml": secret("wanted-value"),
  "drifted/objects.yaml": `${role("=1+1", EDITED)}\n---\n${secret("actual-value")}`,
  "intact/objects.yaml": `${role("gold")}\n---\n${secret("wanted-value")}`,
  "lost/objects.yaml": "",
};

function reports() {
  const cwd = folder(FILES);
  const formats = ["html", "csv", "junit"];
  const snapshots = ["drifted", "intact", "lost"].map((name) => `--snapshot=${name}`);
  const { status } = fleetward(
    ["audit", "sources", ...snapshots, ...formats.map((format) => `--report=${format}=${format}`)],
    { cwd },
  );
  expect(status).toBe(1);
  return Object.fromEntries(formats.map((format) => [format, readFileSync(join(cwd, format), "utf8")]));
}

test("CSV and JUnit give each cluster's result, and no report holds a Secret's value", () => {
  const { html, csv, junit } = reports();
  expect(
    csv
      .trimEnd()
      .split("\r\n")
      .slice(1)
      .map((row) => row.split(",", 5).join()),
  ).toEqual([
    "drifted,AC-6,Least Privilege,fail,false",
    "drifted,CM-2,Baseline Configuration,fail,true",
    "intact,AC-6,Least Privilege,pass,false",
    "intact,CM-2,Baseline Configuration,pass,true",
    "lost,AC-6,Least Privilege,unknown,false",
    "lost,CM-2,Baseline Configuration,unknown,true",
  ]);
  expect(junit).toContain('<testsuite name="drifted" tests="2" failures="2" errors="0"');
  expect(junit).toContain('<testsuite name="lost" tests="3" failures="0" errors="3"');
  expect(junit).not.toContain(":0:");
  for (const value of ["wanted-value", "actual-value"].flatMap((text) => [text, btoa(text)]))
    expect(html + csv + junit).not.toContain(value);
});

test("--policy passes no control, whose other policies it may have left out", () => {
  const args = ["audit", "sources", "--snapshot=intact", "--policy=roles", "-o", "csv"];
  const { status, stdout } = fleetward(args, { cwd: folder(FILES) });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^intact,AC-6,Least Privilege,unknown,.*,roles,Compliant,/m);
});

describeWith(["chromium"], "in a browser", () => {
  const open = useBrowser();

  test("a cell leads to the field of an object with markup in its name", async () => {
    const { page } = await open(reports().html);
    await page.getByTitle("drifted, roles: NonCompliant").click();
    expect(await page.locator("dialog h3").textContent()).toContain(MARKUP);
    expect(await page.locator("dialog .card td").allTextContents()).toEqual([
      "metadata.labels.tier",
      '"gold"',
      '"=1+1"',
      "kubectl-edit",
      "sources/role.yaml:7",
    ]);
    expect(await page.locator("mark").count()).toBe(0);
  });
});
