import { hasErrors, type Finding } from "../core/finding.ts";
import type { Sourced } from "../core/origin.ts";
import { gapOfError, type Gap } from "./gap.ts";

/** What reading a source gives, whatever its format. */
export interface Rendered {
  readonly objects: readonly Sourced[];
  /** Mistakes. An error means that objects may be missing. */
  readonly findings: readonly Finding[];
  /** The parts that cannot be evaluated offline. */
  readonly gaps: readonly Gap[];
  /**
   * Firewall rules from Terraform and from listings, with their own mistakes and gaps. They are analysed
   * but sent to no cluster, so nothing here is built, applied, or a reason not to.
   */
  readonly cloud?: Rendered;
}

export function rendered(parts: Partial<Rendered>): Rendered {
  return { objects: [], findings: [], gaps: [], ...parts };
}

export function combine(given: readonly Partial<Rendered>[]): Rendered {
  const parts = given.map(rendered);
  const clouds = parts.flatMap((part) => part.cloud ?? []);
  return {
    objects: parts.flatMap((part) => part.objects),
    findings: parts.flatMap((part) => part.findings),
    gaps: parts.flatMap((part) => part.gaps),
    ...(clouds.length > 0 ? { cloud: combine(clouds) } : {}),
  };
}

/** Moves everything to the part that is sent to no cluster. */
export function asCloud({ cloud, ...own }: Rendered): Rendered {
  return rendered({ cloud: combine(cloud ? [own, cloud] : [own]) });
}

export function isComplete({ findings, gaps }: Rendered): boolean {
  return gaps.length === 0 && !hasErrors(findings);
}

/** All that may be missing from a source, by mistake or not. */
export function gapsOf({ findings, gaps }: Pick<Rendered, "findings" | "gaps">): Gap[] {
  return [...findings.filter(({ severity }) => severity === "error").map(gapOfError), ...gaps];
}
