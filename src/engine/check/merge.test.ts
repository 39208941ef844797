import { expect, test } from "vitest";
import { FEATURES } from "../../cli/features.ts";
import { everyRow } from "../../model/features.ts";
import { withoutEchoes } from "./merge.ts";

const ECHOES = everyRow(FEATURES).flatMap(({ echoes = [] }) => echoes);

test.for([
  [["warning access/undeclared-role", "warning rbac/missing-role"], ["access/undeclared-role"]],
  [["warning access/undeclared-role", "error rbac/missing-role"], ["rbac/missing-role"]],
  [["error rbac/rejected-object", "error schema/unknown-field"], ["schema/unknown-field"]],
  [["warning generator/unknown-value", "error schema/wrong-value"], ["schema/wrong-value"]],
  [
    ["warning rbac/wildcard", "error schema/wrong-value"],
    ["rbac/wildcard", "schema/wrong-value"],
  ],
])("of %j at one place, %j stay", ([found, kept]) => {
  const findings = found.map((text) => {
    const [severity, rule] = text.split(" ");
    return { severity, rule, file: "a.yaml", line: 1, column: 1 };
  });
  expect(withoutEchoes(findings, ECHOES).map(({ rule }) => rule)).toEqual(kept);
});
