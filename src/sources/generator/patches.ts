import { derivedOrigin } from "../../core/derived-origin.ts";
import { hasErrors, type Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import type { Origin, Sourced } from "../../core/origin.ts";
import { BUILTIN_SCHEMA } from "../../core/patch/builtin-shapes.ts";
import { layered, type MergeSchema } from "../../core/patch/merge-schema.ts";
import { Quoting, scalarText } from "../../core/patch/quoting.ts";
import { strategicMerge, type Merge } from "../../core/patch/strategic-merge.ts";
import { rendered, type Rendered } from "../../model/rendered.ts";
import { definedFields, mapAt, sameValue, valueAt, type ValueMap } from "../../core/value.ts";
import {
  deletedTarget,
  duplicateObject,
  foreignPatch,
  issueFinding,
  missingTargets,
  nothingToPatch,
  schemaDifference,
} from "./patch-findings.ts";
import {
  addressedTo,
  checkPatch,
  checkPatchable,
  isPlainlyFor,
  passing,
  renamed,
  unpacked,
} from "./patch-identity.ts";
import { finished } from "./patch-side-effects.ts";

interface PatchRequest {
  readonly objects: readonly Sourced[];
  /** Not empty. */
  readonly patches: readonly Sourced[];
  /** Whether the entry's path is a file, whose only object its only patch may rename. */
  readonly isSingleFile: boolean;
  /** The entry's own `openapi.path`. */
  readonly schema: MergeSchema | undefined;
  /** What upstream would still have active from an earlier entry. It is only used to warn of a difference. */
  readonly earlierSchema: MergeSchema | undefined;
}

interface Addressed extends Pick<PatchRequest, "objects" | "patches"> {
  /** Whether every object of the entry is among `objects`. */
  readonly isWhole: boolean;
}

interface Target {
  readonly source: Sourced;
  readonly patches: Sourced[];
}

/** Applies a manifest entry's strategic merge patches to its objects. After an error there are no objects. */
export function patchObjects(request: PatchRequest): Rendered {
  if (request.objects.length === 0)
    return rendered({ findings: request.patches.slice(0, 1).map(nothingToPatch) });
  const findings: Finding[] = [];
  const schema = layered(request.schema, BUILTIN_SCHEMA);
  const upstream = request.earlierSchema ? layered(request.schema, request.earlierSchema) : request.schema;
  const objects: Sourced[] = [];
  for (const target of findTargets(request, schema, findings)) {
    const object = applyPatches(target, schema, findings);
    if (!object) continue;
    const first = target.patches[0];
    if (first && upstream && !sameValue(object, applyPatches(target, upstream, []))) {
      findings.push(schemaDifference(first, object, request.earlierSchema !== undefined));
    }
    const result = finished(object);
    if (result) objects.push({ object: result, origin: originOf(result, target, target.patches.length) });
  }
  return rendered({ objects: hasErrors(findings) ? [] : objects, findings });
}

function originOf(result: ValueMap, { source, patches }: Target, applied: number): Origin {
  return applied === 0 ? source.origin : derivedOrigin(result, () => [source, ...patches.slice(0, applied)]);
}

/** The objects in their order, each with the patches that name it. */
function findTargets(request: PatchRequest, schema: MergeSchema, findings: Finding[]): Iterable<Target> {
  const only = request.objects.length === 1 ? request.objects[0] : undefined;
  // The usual entry needs no search, and there may be thousands of them.
  if (only && request.patches.every(({ object }) => isPlainlyFor(only.object, object))) {
    return [{ source: only, patches: request.patches.slice() }];
  }
  const { objects, patches, isWhole } = addressed(request, findings);
  const targets = new Map<string, Target>();
  for (const source of objects) {
    const key = targetKey(source.object, schema);
    const first = targets.get(key);
    if (first) findings.push(duplicateObject(source, first.source));
    else targets.set(key, { source, patches: [] });
  }
  const strays: Sourced[] = [];
  for (const patch of patches) (targets.get(targetKey(patch.object, schema))?.patches ?? strays).push(patch);
  // An object that could not be read may be the one that a stray patch means.
  if (isWhole) for (const finding of missingTargets(strays, objects, request.objects)) findings.push(finding);
  return targets.values();
}

/** The objects and patches that have a whole identity, once the rules for a single object are applied. */
function addressed(request: PatchRequest, findings: Finding[]): Addressed {
  const count = request.objects.length;
  let { objects } = request;
  let patches: readonly Sourced[] = passing(request.patches, (patch) => checkPatch(patch, count), findings);
  const [only] = count === 1 ? objects : [];
  if (only) {
    const [renamer] = request.isSingleFile && request.patches.length === 1 ? patches : [];
    const target = renamer ? renamed(only, renamer) : only;
    objects = [target];
    patches = patches.map(({ object, origin }) => ({ object: addressedTo(target.object, object), origin }));
  }
  const before = findings.length;
  objects = unpacked(passing(objects, checkPatchable, findings), checkPatchable, findings);
  const isWhole = findings.length === before;
  return {
    objects,
    isWhole,
    patches: unpacked(patches, (patch) => checkPatch(patch, Math.max(2, objects.length)), findings),
  };
}

/** No namespace means `default`, and a cluster-scoped object is found whatever namespace is written. */
function targetKey(object: ValueMap, schema: MergeSchema): string {
  const { apiVersion, kind, name } = identityOf(object);
  const namespace = schema.isClusterScoped(apiVersion, kind) ? "" : namespaceOf(object) || "default";
  return `${apiVersion}\0${kind}\0${namespace}\0${name}`;
}

function namespaceOf(object: ValueMap): string {
  const written = valueAt(object, "metadata", "namespace");
  return written === undefined || typeof written === "object" ? "" : scalarText(written);
}

/** Undefined when a patch deletes the object. */
function applyPatches(target: Target, schema: MergeSchema, findings: Finding[]): ValueMap | undefined {
  const merge: Merge = { schema, issues: [], quoting: new Quoting() };
  let { object } = target.source;
  let applied = 0;
  for (const patch of target.patches) {
    const foreign = foreignPatch(patch, object);
    if (foreign) findings.push(foreign);
    const merged = strategicMerge(object, patch.object, merge);
    for (const issue of merge.issues.splice(0)) {
      findings.push(issueFinding(issue, patch.origin, originOf(object, target, applied), object));
    }
    applied++;
    if (!merged) {
      for (const late of target.patches.slice(applied)) findings.push(deletedTarget(late, patch));
      return undefined;
    }
    object = withIdentityOf(target.source.object, merged);
  }
  return object;
}

/** A patch only names its target: it cannot move it, nor take its name away. */
function withIdentityOf(original: ValueMap, merged: ValueMap): ValueMap {
  const own = mapAt(original, "metadata");
  const metadata = mapAt(merged, "metadata");
  const namespace = namespaceOf(original) ? own.namespace : undefined;
  if (metadata.name === own.name && metadata.namespace === namespace) return merged;
  return { ...merged, metadata: definedFields({ ...metadata, name: own.name, namespace }) };
}
