import type { Position } from "./origin.ts";

export type Severity = "error" | "warning" | "info";

/** What is wrong and how to fix it, before a place is known. Neither text may hold a secret value. */
export interface Problem {
  /** `area/name`, such as `generator/missing-path`. */
  readonly rule: string;
  readonly message: string;
  readonly hint: string;
}

export interface Finding extends Problem, Position {
  readonly severity: Severity;
}

/** Worst first. */
export const SEVERITIES: readonly Severity[] = ["error", "warning", "info"];

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

export function errorAt(at: Position, problem: Problem): Finding {
  return findingAt("error", at, problem);
}

export function warningAt(at: Position, problem: Problem): Finding {
  return findingAt("warning", at, problem);
}

export function findingAt(severity: Severity, at: Position, { rule, message, hint }: Problem): Finding {
  return { rule, severity, message, hint, file: at.file, line: at.line, column: at.column };
}

export function hasErrors(findings: readonly Finding[]): boolean {
  return findings.some(({ severity }) => severity === "error");
}

/** Whether findings stop a build. Under `strict`, warnings do too. */
export function failsRun(findings: readonly Finding[], strict = false): boolean {
  return findings.some(({ severity }) => severity === "error" || (strict && severity === "warning"));
}

/** Puts findings in reading order, without the repeats that come from a file being used many times. */
export function tidyFindings<T extends Finding>(findings: readonly T[]): T[] {
  const distinct = new Map(
    findings.map((f) => [[f.file, f.line, f.column, f.rule, f.message].join("\n"), f]),
  );
  return [...distinct.values()].toSorted(
    (a, b) => Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line || a.column - b.column,
  );
}
