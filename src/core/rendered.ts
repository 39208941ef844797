import { hasErrors, type Finding } from "./finding.ts";
import type { Sourced } from "./origin.ts";

/** What reading a source gives, whatever its format. */
export interface Rendered {
  readonly objects: readonly Sourced[];
  /** Mistakes. An error means that objects may be missing. */
  readonly findings: readonly Finding[];
  /** Parts that cannot be evaluated offline, each a warning with its cause. Their objects are missing. */
  readonly unknowns: readonly Finding[];
}

export function rendered(parts: Partial<Rendered>): Rendered {
  return { objects: [], findings: [], unknowns: [], ...parts };
}

export function combine(parts: readonly Rendered[]): Rendered {
  return {
    objects: parts.flatMap((part) => part.objects),
    findings: parts.flatMap((part) => part.findings),
    unknowns: parts.flatMap((part) => part.unknowns),
  };
}

export function isComplete({ findings, unknowns }: Rendered): boolean {
  return unknowns.length === 0 && !hasErrors(findings);
}
