import { expect, test } from "vitest";
import { auditedPolicy } from "../../../test/support/audit-result.ts";
import { controlsOf, controlStanding } from "./controls.ts";

test.for([
  ["AC-6 Least Privilege", [["AC-6", "Least Privilege"]]],
  [" ac-06: Least Privilege ", [["AC-6", "Least Privilege"]]],
  ["AC6", [["AC-6", ""]]],
  ["AC\u20116", [["AC-6", ""]]],
  ["AC-6 (01) Authorize Access", [["AC-6(1)", "Authorize Access"]]],
  ["ac-6.10", [["AC-6(10)", ""]]],
  ["AC-2a", [["AC-2", ""]]],
  ["AC-2(3)(b) Disable Accounts", [["AC-2(3)", "Disable Accounts"]]],
  ["AC-6 (Least Privilege)", [["AC-6", "Least Privilege"]]],
  ["IA-2 Identification (Organizational Users)", [["IA-2", "Identification (Organizational Users)"]]],
  [
    "NIST SP 800-53 SC-28 Protection of Information at Rest",
    [["SC-28", "Protection of Information at Rest"]],
  ],
  [
    "SC-7; AC-3",
    [
      ["AC-3", ""],
      ["SC-7", ""],
    ],
  ],
  [
    "SC-7 and AC-3",
    [
      ["AC-3", ""],
      ["SC-7", ""],
    ],
  ],
  ["SC-8 Encryption at 2 layers", [["SC-8", "Encryption at 2 layers"]]],
  ["pr.ds-01 Data-at-rest", [["PR.DS-1", "Data-at-rest"]]],
  ["PR.AC-4", [["PR.AC-4", ""]]],
  ["CIS 5.1.1", [["CIS 5.1.1", ""]]],
  ["RBAC-1", [["RBAC-1", ""]]],
  ["AC-100", [["AC-100", ""]]],
  [" ", [["", ""]]],
])("reads the control %j", ([text, expected]) => {
  expect(controlsOf([auditedPolicy("p", [text])]).map(({ id, title }) => [id, title])).toEqual(expected);
});

test("joins the spellings of a control, in the order of the ids", () => {
  const lists = [[], ["ac-10"], ["AC-2", "ac-02"], ["AC-10 Sessions", "AC-2(1)"]];
  expect(controlsOf(lists.map((controls) => auditedPolicy("p", controls)))).toEqual([
    { id: "AC-2", title: "", policies: [2] },
    { id: "AC-2(1)", title: "", policies: [3] },
    { id: "AC-10", title: "Sessions", policies: [1, 3] },
    { id: "", title: "", policies: [0] },
  ]);
});

test.for([
  [["Compliant", "NotPlaced"], "Compliant", "Unknown"],
  [["NotPlaced"], "NotPlaced", "Unknown"],
  [["Compliant", "Pending"], "Unknown", "Unknown"],
  [["Compliant", "Unknown"], "Unknown", "Unknown"],
  [["Unknown", "NonCompliant"], "NonCompliant", "NonCompliant"],
])("a control whose policies are %j is %s, or %s in an incomplete audit", ([standings, ...expected]) => {
  expect([true, false].map((complete) => controlStanding(standings, { complete }))).toEqual(expected);
});
