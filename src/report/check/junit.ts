import { formatPosition } from "../../core/origin.ts";
import { xmlText } from "../markup.ts";
import type { CheckFinding, CheckResult, RootCoverage } from "./result.ts";
import { coverageLines, messageLines } from "./wording.ts";

interface TestCase {
  readonly classname: string;
  readonly name: string;
  /** Absent for a test that passed. */
  readonly outcome?: { readonly tag: "failure" | "error" | "skipped"; readonly lines: readonly string[] };
}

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
    roots.push({
      classname: "coverage",
      name: "any source",
      outcome: { tag: "error", lines: ["nothing was analysed"] },
    });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="fleetward check" ${totals([...findings, ...roots])}>`,
    `  <testsuite name="findings" ${totals(findings)}>`,
    ...findings.map(caseXml),
    "  </testsuite>",
    `  <testsuite name="coverage" ${totals(roots)}>`,
    ...roots.map(caseXml),
    `    <system-out>${coverageLines(result).map(xmlText).join("\n")}</system-out>`,
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function findingCase(finding: CheckFinding, tag: "failure" | "skipped", label: string): TestCase {
  const [message, ...rest] = messageLines(finding);
  return {
    classname: finding.rule,
    name: formatPosition(finding),
    outcome: { tag, lines: [`${label}: ${message}`, ...rest] },
  };
}

function rootCase({ path, status, reasons }: RootCoverage): TestCase {
  const outcome = { tag: "skipped", lines: [`${status}: ${reasons.join(", ")}`] } as const;
  return {
    classname: "coverage",
    name: `${path} is fully analysed`,
    ...(status === "complete" ? {} : { outcome }),
  };
}

function totals(cases: readonly TestCase[]): string {
  const count = (tag: string): number => cases.filter(({ outcome }) => outcome?.tag === tag).length;
  return `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
}

function caseXml({ classname, name, outcome }: TestCase): string {
  const open = `    <testcase classname="${xmlText(classname)}" name="${xmlText(name)}"`;
  if (!outcome) return `${open}/>`;
  const lines = outcome.lines.map(xmlText);
  return `${open}><${outcome.tag} message="${lines[0]}">${lines.join("\n")}</${outcome.tag}></testcase>`;
}
