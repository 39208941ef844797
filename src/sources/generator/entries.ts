import { fileProblem } from "../../core/files.ts";
import { within, type Sourced } from "../../core/origin.ts";
import { readMergeSchema, type MergeSchema } from "../../core/patch/merge-schema.ts";
import type { Gap } from "../../model/gap.ts";
import { isComplete, type Fact } from "../../model/rendered.ts";
import type { LoadedEntry, Loader } from "./loader.ts";
import { patchObjects } from "./patches.ts";
import type { GeneratorPlan, PlannedEntry } from "./plan.ts";
import type { Report } from "./report.ts";

export interface EntryContents {
  /** Each entry's objects, after its patches. */
  readonly objects: ReadonlyMap<PlannedEntry, readonly Sourced[]>;
  /** Entries that may lack objects. The cause is already reported, so what follows from it is not. */
  readonly incomplete: ReadonlySet<PlannedEntry>;
  readonly gaps: readonly Gap[];
  readonly facts: readonly Fact[];
}

/** Loads and patches every manifest entry. */
export async function loadContents(
  plan: GeneratorPlan,
  loader: Loader,
  report: Report,
): Promise<EntryContents> {
  const all = plan.policies.flatMap((policy) => policy.entries);
  const entries = all.filter(({ written }) => written.path !== "");
  const loaded = await loader.entries(
    entries.map(({ written, origin }) => ({ path: written.path, at: () => origin(["path"]) })),
  );
  const schemaOf = schemaReader(loader, report);
  const objects = new Map<PlannedEntry, readonly Sourced[]>();
  const incomplete = new Set(all.filter(({ written }) => written.path === ""));
  let earlierSchema: MergeSchema | undefined;

  for (const [index, entry] of entries.entries()) {
    const source = loaded[index] as LoadedEntry;
    const schema = schemaOf(entry);
    const patches = (entry.written.patches ?? []).map((object, i) => ({
      object,
      origin: within(entry.origin, "patches", i),
    }));
    report.add(source.findings);
    if (!isComplete(source)) {
      incomplete.add(entry);
      // Unpatched objects would pass for the real ones.
      objects.set(entry, patches.length > 0 ? [] : source.objects);
    } else if (patches.length === 0) objects.set(entry, source.objects);
    else {
      const patched = patchObjects({
        objects: source.objects,
        patches,
        isSingleFile: source.isFile,
        schema,
        earlierSchema,
      });
      report.add(patched.findings);
      if (!isComplete(patched)) incomplete.add(entry);
      objects.set(entry, patched.objects);
      earlierSchema = schema ?? earlierSchema;
    }
  }
  // Objects that are sent to no cluster cannot travel in a policy.
  const facts = [...new Set(loaded.flatMap((source) => source.facts ?? []))].filter((fact) => !fact.objects);
  const gaps = loaded.some((source) => source.gaps.length > 0)
    ? (await import("./gaps.ts")).carriedGaps(
        plan,
        new Map(entries.map((entry, i) => [entry, loaded[i]?.gaps ?? []])),
      )
    : [];
  return { objects, incomplete, gaps, facts };
}

/** Many entries name one large schema, so each file is parsed once. */
function schemaReader(loader: Loader, report: Report): (entry: PlannedEntry) => MergeSchema | undefined {
  const schemas = new Map<string, MergeSchema | undefined>();
  return ({ written, origin }) => {
    const path = written.openapi?.path;
    if (!path || schemas.has(path)) return schemas.get(path ?? "");
    try {
      const source = loader.readSchema(path);
      // Upstream needs the file to exist, but looks inside only when there is something to patch.
      if (!written.patches?.length) return undefined;
      const { schema, findings } = readMergeSchema(source);
      report.add(findings);
      schemas.set(path, schema);
    } catch (error) {
      report.error(origin, ["openapi", "path"], fileProblem(error));
    }
    return schemas.get(path);
  };
}
