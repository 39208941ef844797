import { hasErrors, type Finding } from "../core/finding.ts";
import type { LetGo } from "../core/lifecycle.ts";
import type { Sourced } from "../core/origin.ts";

/** What reading a source gives, whatever its format. */
export interface Rendered {
  readonly objects: readonly Sourced[];
  /** Mistakes. An error means that objects may be missing. */
  readonly findings: readonly Finding[];
  /** Parts that cannot be evaluated offline, each a warning with its cause. Their objects are missing. */
  readonly unknowns: readonly Finding[];
  /**
   * Firewall rules from Terraform and from listings, with their own mistakes and unknowns. They are analysed
   * but sent to no cluster, so nothing here is built, applied, or a reason not to.
   */
  readonly cloud?: Rendered;
  /** What the source has stopped describing, and does not want deleted. */
  readonly letGo?: readonly LetGo[];
}

export function rendered(parts: Partial<Rendered>): Rendered {
  return { objects: [], findings: [], unknowns: [], ...parts };
}

export function combine(parts: readonly Rendered[]): Rendered {
  const clouds = parts.flatMap((part) => part.cloud ?? []);
  const letGo = parts.flatMap((part) => part.letGo ?? []);
  return {
    objects: parts.flatMap((part) => part.objects),
    findings: parts.flatMap((part) => part.findings),
    unknowns: parts.flatMap((part) => part.unknowns),
    ...(clouds.length > 0 ? { cloud: combine(clouds) } : {}),
    ...(letGo.length > 0 ? { letGo } : {}),
  };
}

/** Moves everything to the part that is sent to no cluster. */
export function asCloud({ cloud, ...own }: Rendered): Rendered {
  return rendered({ cloud: combine(cloud ? [own, cloud] : [own]) });
}

export function isComplete({ findings, unknowns }: Rendered): boolean {
  return unknowns.length === 0 && !hasErrors(findings);
}
