import { formatPosition } from "../../core/origin.ts";
import { junitXml, type TestCase } from "../junit.ts";
import type { CheckFinding, CheckResult, RootCoverage } from "../../model/results/check.ts";
import { coverageLines, messageLines } from "./wording.ts";

/** A test for each finding and each root. What does not fail the run, and what was not fully read, is skipped rather than passed. */
export function checkJunit(result: CheckResult, fails: (finding: CheckFinding) => boolean): string {
  const findings = [
    ...result.findings.map((finding) =>
      findingCase(finding, fails(finding) ? "failure" : "skipped", finding.severity),
    ),
    ...result.waived.map((finding) => findingCase(finding, "skipped", `waived (${finding.waiver.reason})`)),
    ...result.baselined.map((finding) => findingCase(finding, "skipped", "baselined")),
  ];
  const roots = result.roots.map(rootCase);
  if (result.summary.coverage === "none")
    roots.push({ name: "any source", outcome: "error", lines: ["nothing was analysed"] });
  return junitXml("fleetward check", [
    { name: "findings", cases: findings },
    { name: "coverage", cases: roots, output: coverageLines(result) },
  ]);
}

function findingCase(finding: CheckFinding, outcome: "failure" | "skipped", label: string): TestCase {
  const [message, ...rest] = messageLines(finding);
  return {
    classname: finding.rule,
    name: formatPosition(finding),
    outcome,
    lines: [`${label}: ${message}`, ...rest],
  };
}

function rootCase({ path, status, reasons }: RootCoverage): TestCase {
  const name = `${path} is fully analysed`;
  return status === "complete"
    ? { name }
    : { name, outcome: "skipped", lines: [`${status}: ${reasons.join(", ")}`] };
}
