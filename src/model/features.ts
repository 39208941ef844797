import type { AnalysisRow } from "./analysis.ts";
import type { Evaluator } from "./evaluator.ts";
import type { Row } from "./row.ts";
import type { SourceRow } from "./source.ts";

/** The registries. The engine is handed them, and names no format itself. */
export interface Features {
  readonly sources: readonly SourceRow[];
  readonly analyses: readonly AnalysisRow[];
  readonly evaluators: readonly Row<Evaluator>[];
}
