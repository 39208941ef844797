// Access files travel with the other objects, unexpanded, until the Namespaces around them are known.
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { contentsOf } from "../../apis/ocm/unwrap/contents.ts";
import { accessModelsOf, type AccessFact, type ReadAccess } from "../../apis/rbac/access-model.ts";
import { identityOf } from "../../core/identity.ts";
import { within, type Sourced } from "../../core/origin.ts";
import { isMap, stringAt } from "../../core/value.ts";
import { FLEETWARD_GROUP } from "../../core/well-known.ts";
import type { Linked } from "../../model/context.ts";
import type { Rendered } from "../../model/rendered.ts";
import { expandAccess } from "./expand.ts";
import { checkMentions } from "./references.ts";
import { namespacesAmong } from "./scopes.ts";

/** Stands for a variable file among a source's objects. It passes for an `Access`, and is already read. */
export interface ReadVariables extends Sourced {
  readonly access: ReadAccess;
}

/**
 * Replaces each access file by its objects. A part is what is applied as a whole: a source of a run,
 * or an entry of a generator. Names collide within a part; selectors see the Namespaces of all.
 */
export async function linkAccess<T extends Rendered>(given: readonly T[]): Promise<Linked<T>> {
  const declared = given.flatMap(({ objects }) => objects.flatMap(withContents));
  const namespaces = namespacesAmong(declared);
  const expanded = new Map<T, T>();
  for (const part of new Set(given)) {
    const files = part.objects.filter(isAccess);
    if (files.length === 0) continue;
    const beside = part.objects.filter((source) => !isAccess(source));
    const results = expandAccess(await Promise.all(files.map(read)), { beside, namespaces });
    const made = new Map(files.map((file, index) => [file, results[index]?.objects]));
    expanded.set(part, {
      ...part,
      objects: part.objects.flatMap((source) => made.get(source) ?? source),
      findings: [...part.findings, ...results.flatMap(({ findings }) => findings)],
      facts: [...(part.facts ?? []), ...results.map(({ model }): AccessFact => ({ kind: "access", model }))],
    });
  }
  const parts = given.map((part) => expanded.get(part) ?? part);
  return { parts, findings: () => checkMentions(accessModelsOf([...new Set(parts)]), declared) };
}

/** Any version counts, so that a wrong one gets a message instead of passing for a manifest. */
function isAccess({ object }: Sourced): boolean {
  return object.kind === "Access" && identityOf(object).group === FLEETWARD_GROUP;
}

async function read(file: Sourced | ReadVariables): Promise<ReadAccess> {
  if ("access" in file) return file.access;
  const { readAccess } = await import("./kind.ts");
  return readAccess(file);
}

/** An object and, for a policy, the objects that it asks for. */
function withContents(source: Sourced): Sourced[] {
  const kind = ocmKindOf(source.object);
  if (kind !== "Policy" && kind !== "ConfigurationPolicy") return [source];
  return contentsOf(source).flatMap((template) => [
    template,
    ...template.entries.flatMap(({ object: entry, origin }) => {
      const object = entry.objectDefinition;
      const isWanted = isMap(object) && stringAt(entry, "complianceType")?.toLowerCase() !== "mustnothave";
      return isWanted ? withContents({ object, origin: within(origin, "objectDefinition") }) : [];
    }),
  ]);
}
