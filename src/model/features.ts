import type { Extent } from "../core/extent.ts";
import type { AnalysisRow } from "./analysis.ts";
import type { Deliverer, DelivererRow } from "./deliverer.ts";
import type { Evaluator } from "./evaluator.ts";
import type { Fleet, Root } from "./fleet.ts";
import type { Row } from "./row.ts";
import type { Secrecy } from "./secrecy.ts";
import { rootKindOf, type SourceRow } from "./source.ts";

/** The registries. The engine is handed them, and names no format itself. */
export interface Features {
  readonly sources: readonly SourceRow[];
  readonly deliverers: readonly DelivererRow[];
  readonly analyses: readonly AnalysisRow[];
  readonly evaluators: readonly Row<Evaluator>[];
}

/** A fleet with the features that read it. */
export interface LoadedFleet extends Fleet {
  readonly features: Features;
  /** The deliverers whose kinds appear, by id. */
  readonly deliverers: ReadonlyMap<string, Deliverer>;
  /** Absent where no sources were read. */
  readonly secrecy?: Secrecy;
}

export function everyRow({ sources, deliverers, analyses, evaluators }: Features): Row<unknown>[] {
  return [...sources, ...deliverers, ...analyses, ...evaluators];
}

/** The kinds that make a cluster send things on to others. */
export function onwardKinds({ deliverers }: Features): Extent[] {
  return deliverers.filter(({ sendsOnward }) => sendsOnward).flatMap(({ reads = [] }) => reads);
}

/** Whether a root is a folder of files that are each rendered alone. */
export function isLoose({ kind }: Pick<Root, "kind">, { sources }: Features): boolean {
  return sources.some((row) => rootKindOf(row) === kind && row.files.some(({ is }) => is === "loose"));
}
