import { errorAt, warningAt, type Finding, type Problem } from "../../core/finding.ts";
import type { Origin } from "../../core/origin.ts";
import type { Path } from "../../core/value.ts";

/** Collects the findings of one run, so that it can go on past each mistake. */
export class Report {
  readonly findings: Finding[] = [];

  error(origin: Origin, path: Path, problem: Problem): void {
    this.findings.push(errorAt(origin(path), problem));
  }

  warn(origin: Origin, path: Path, problem: Problem): void {
    this.findings.push(warningAt(origin(path), problem));
  }

  add(findings: readonly Finding[]): void {
    for (const finding of findings) this.findings.push(finding);
  }
}
