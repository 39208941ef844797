import { hasErrors, type Finding } from "../core/finding.ts";
import type { LetGo } from "../core/lifecycle.ts";
import type { Sourced } from "../core/origin.ts";
import { gapOfError, type Gap } from "./gap.ts";

/** What reading a source gives, whatever its format. */
export interface Rendered {
  readonly objects: readonly Sourced[];
  /** Mistakes. An error means that objects may be missing. */
  readonly findings: readonly Finding[];
  /** The parts that cannot be evaluated offline. */
  readonly gaps: readonly Gap[];
  readonly facts?: readonly Fact[];
  /** What the source has stopped describing, and does not want deleted. */
  readonly letGo?: readonly LetGo[];
}

/**
 * What a source knows that is analysed but sent to no cluster, such as cloud rules or a store's entries.
 * Nothing here is built, applied, or a reason not to. The folder in `apis` that gives it a type reads it.
 */
export interface Fact extends Partial<Omit<Rendered, "facts" | "letGo">> {
  readonly kind: string;
}

export function factsOf<T extends Fact>(kind: T["kind"], parts: readonly Rendered[]): T[] {
  return parts.flatMap(({ facts = [] }) => facts.filter((fact): fact is T => fact.kind === kind));
}

export function rendered(parts: Partial<Rendered>): Rendered {
  return { objects: [], findings: [], gaps: [], ...parts };
}

export function combine(given: readonly Partial<Rendered>[]): Rendered {
  const parts = given.map(rendered);
  const facts = parts.flatMap((part) => part.facts ?? []);
  const letGo = parts.flatMap((part) => part.letGo ?? []);
  return {
    objects: parts.flatMap((part) => part.objects),
    findings: parts.flatMap((part) => part.findings),
    gaps: parts.flatMap((part) => part.gaps),
    ...(facts.length > 0 && { facts }),
    ...(letGo.length > 0 && { letGo }),
  };
}

export function isComplete({ findings, gaps }: Rendered): boolean {
  return gaps.length === 0 && !hasErrors(findings);
}

/** All that may be missing from a source, by mistake or not. */
export function gapsOf({ findings, gaps }: Pick<Rendered, "findings" | "gaps">): Gap[] {
  return [...findings.filter(({ severity }) => severity === "error").map(gapOfError), ...gaps];
}
