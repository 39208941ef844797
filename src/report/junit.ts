// JUnit's XML, as CI systems read it.
import { xmlText } from "./markup.ts";

export interface TestCase {
  readonly name: string;
  /** The suite's name, unless it is given. */
  readonly classname?: string;
  /** Absent for a test that passed. */
  readonly outcome?: "failure" | "error" | "skipped";
  /** The first is the outcome's message. */
  readonly lines?: readonly string[];
}

export interface TestSuite {
  readonly name: string;
  readonly cases: readonly TestCase[];
  readonly output?: readonly string[];
}

export function junitXml(name: string, suites: readonly TestSuite[], time?: string): string {
  const stamp = time ? ` timestamp="${xmlText(time)}"` : "";
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${xmlText(name)}" ${totals(suites.flatMap(({ cases }) => cases))}${stamp}>`,
    ...suites.flatMap((suite) => [
      `  <testsuite name="${xmlText(suite.name)}" ${totals(suite.cases)}>`,
      ...suite.cases.map((one) => caseXml(one, suite)),
      ...(suite.output ? [`    ${outputXml(suite.output)}`] : []),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");
}

function totals(cases: readonly TestCase[]): string {
  const count = (wanted: TestCase["outcome"]): number =>
    cases.filter(({ outcome }) => outcome === wanted).length;
  return `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
}

function caseXml({ name, classname, outcome, lines = [] }: TestCase, suite: TestSuite): string {
  const start = `    <testcase classname="${xmlText(classname ?? suite.name)}" name="${xmlText(name)}"`;
  if (!outcome) return lines.length > 0 ? `${start}>${outputXml(lines)}</testcase>` : `${start}/>`;
  const texts = lines.map(xmlText);
  return `${start}><${outcome} message="${texts[0] ?? ""}">${texts.join("\n")}</${outcome}></testcase>`;
}

function outputXml(lines: readonly string[]): string {
  return `<system-out>${lines.map(xmlText).join("\n")}</system-out>`;
}
