// Access files travel with the other objects, unexpanded, until the Namespaces around them are known.
import { identityOf } from "../../core/identity.ts";
import { within, type Sourced } from "../../core/origin.ts";
import { rendered, type Rendered } from "../../model/rendered.ts";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.ts";
import { expandAccess } from "./expand.ts";
import type { AccessModel, ReadAccess } from "../../apis/rbac/access-model.ts";
import { isAccessObject } from "./recognise.ts";
import { checkReferences } from "./references.ts";
import { namespacesAmong } from "./scopes.ts";
import type { RenderContext } from "../../model/context.ts";

/** Stands for a variable file among a source's objects. It passes for an `Access`, and is already read. */
export interface ReadVariables extends Sourced {
  readonly access: ReadAccess;
}

interface ExpandedParts<T extends Rendered> {
  readonly parts: readonly T[];
  readonly models: readonly AccessModel[];
}

/** Expands the access files of a run's sources. `models` holds those inside generators, and gains the rest. */
export async function expandSources(
  sources: readonly Rendered[],
  models: AccessModel[],
): Promise<Rendered[]> {
  const expanded = await expandParts(sources);
  for (const model of expanded.models) models.push(model);
  return [...expanded.parts, rendered({ findings: checkReferences(models, declaredBy(sources)) })];
}

/** Expands the access files among the entries of one generator config. */
export async function expandEntries<T extends Rendered>(
  entries: readonly T[],
  { accessModels }: RenderContext,
): Promise<readonly T[]> {
  const { parts, models } = await expandParts(entries);
  if (accessModels) {
    for (const model of models) accessModels.push(model);
    return parts;
  }
  // As a Kustomize plugin, this config is the whole run.
  const warnings = checkReferences(models, declaredBy(entries));
  return parts.map((part, i) => (i === 0 ? { ...part, findings: [...part.findings, ...warnings] } : part));
}

/**
 * Replaces each access file by its objects. A part is what is applied as a whole: a source of a run,
 * or an entry of a generator. Names collide within a part; selectors see the Namespaces of all.
 */
async function expandParts<T extends Rendered>(parts: readonly T[]): Promise<ExpandedParts<T>> {
  const namespaces = namespacesAmong(declaredBy(parts));
  const expanded = new Map<T, T>();
  const models: AccessModel[] = [];
  for (const part of new Set(parts)) {
    const files = part.objects.filter(({ object }) => isAccessObject(object));
    if (files.length === 0) continue;
    const beside = part.objects.filter(({ object }) => !isAccessObject(object));
    const results = expandAccess(await Promise.all(files.map(read)), { beside, namespaces });
    const made = new Map(files.map((file, index) => [file, results[index]?.objects]));
    for (const { model } of results) models.push(model);
    expanded.set(part, {
      ...part,
      objects: part.objects.flatMap((source) => made.get(source) ?? source),
      findings: [...part.findings, ...results.flatMap(({ findings }) => findings)],
    });
  }
  return { parts: parts.map((part) => expanded.get(part) ?? part), models };
}

async function read(file: Sourced | ReadVariables): Promise<ReadAccess> {
  if ("access" in file) return file.access;
  const { readAccess } = await import("./kind.ts");
  return readAccess(file);
}

function declaredBy(parts: readonly Rendered[]): Sourced[] {
  return parts.flatMap(({ objects }) => objects.flatMap(withContents));
}

/** An object and, for a policy, the objects that it asks for. */
function withContents(source: Sourced): Sourced[] {
  if (identityOf(source.object).group !== "policy.open-cluster-management.io") return [source];
  return ["policy-templates", "object-templates"].flatMap((key) =>
    listAt(source.object, "spec", key).flatMap((template, index) => {
      const object = valueAt(template, "objectDefinition");
      if (!isMap(object) || stringAt(template, "complianceType")?.toLowerCase() === "mustnothave") return [];
      return withContents({ object, origin: within(source.origin, "spec", key, index, "objectDefinition") });
    }),
  );
}
