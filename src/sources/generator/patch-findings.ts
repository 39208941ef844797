import { errorAt, warningAt, type Finding } from "../../core/finding.ts";
import { describeObject, identityOf, type Identity } from "../../core/identity.ts";
import { formatPosition, type Origin, type Sourced } from "../../core/origin.ts";
import { DIRECTIVES, type MergeIssue } from "../../core/patch/strategic-merge.ts";
import { closest, didYouMean } from "../../core/suggest.ts";
import { describeType, formatPath, type Path, type ValueMap } from "../../core/value.ts";
import { isWrapper } from "./patch-identity.ts";

/** Searching for the object that was meant takes a look at each one, so it is done for the first few patches. */
const EXPLAINED_STRAYS = 50;

export function nothingToPatch({ origin }: Sourced): Finding {
  return errorAt(origin([]), {
    rule: "generator/patch-nothing",
    message: "there are patches, but no objects under this entry's path",
    hint: "point path at the manifests to patch, or remove the entry",
  });
}

export function duplicateObject(again: Sourced, first: Sourced): Finding {
  return errorAt(again.origin(["metadata", "name"]), {
    rule: "generator/patch-duplicate-object",
    message: `${describeObject(again.object)} is under this patched path twice; the first is at ${formatPosition(first.origin([]))}`,
    hint: "remove or rename one of them, or give each its own manifest entry",
  });
}

/** A JSON Patch operation or an item of a kustomization's `patches` is merged in as so many fields. */
export function foreignPatch({ object, origin }: Sourced, target: ValueMap): Finding | undefined {
  const field = ["path", "patch"].find((key) => typeof object[key] === "string" && !(key in target));
  if (!field) return undefined;
  return warningAt(origin([field]), {
    rule: "generator/patch-other-form",
    message: `this adds a field named ${field} to ${describeObject(target)}: only strategic merge patches are understood`,
    hint: "write the fields to change as they stand in the object, or patch it in a kustomization",
  });
}

export function deletedTarget(patch: Sourced, deleter: Sourced): Finding {
  return errorAt(patch.origin([]), {
    rule: "generator/patch-no-target",
    message: `${describeObject(patch.object)} was deleted by the patch at ${formatPosition(deleter.origin([]))}`,
    hint: "remove one of the two patches",
  });
}

/** Explains patches that match none of `objects`. `written` is the objects before Lists were unpacked. */
export function missingTargets(
  strays: readonly Sourced[],
  objects: readonly Sourced[],
  written: readonly Sourced[],
): Finding[] {
  if (strays.length === 0) return [];
  const known = objects.map(({ object }) => identityOf(object));
  const wrappers = new Set(
    written.filter(({ object }) => isWrapper(object)).map(({ object }) => object.kind),
  );
  return strays.map((patch, i) => {
    const wanted = identityOf(patch.object);
    if (wrappers.has(wanted.kind)) return listAsTarget(patch, wanted.kind);
    const [path, hint] =
      i < EXPLAINED_STRAYS ? nearMiss(wanted, known) : [[], "give the patch the identity of one of them"];
    const mayBeRename = known.length === 1 && path[0] === "metadata";
    return errorAt(patch.origin(path), {
      rule: "generator/patch-no-target",
      message: `this patch is for ${describeObject(patch.object)} (${wanted.apiVersion}), which is not among the path's objects`,
      hint: mayBeRename
        ? `${hint} (to rename or move an object, use a single patch on a file that holds it alone)`
        : hint,
    });
  });
}

function listAsTarget({ origin }: Sourced, kind: string): Finding {
  return errorAt(origin([]), {
    rule: "generator/patch-list",
    message: `a ${kind} cannot be the target of a patch: patching unpacks it into its items`,
    hint: "give the patch the apiVersion, kind, metadata.name and metadata.namespace of one of the items",
  });
}

function nearMiss(wanted: Identity, known: readonly Identity[]): [Path, string] {
  const ofKind = known.filter(({ kind }) => kind === wanted.kind);
  const namesakes = ofKind.filter(({ name }) => name === wanted.name);
  const namesake = namesakes.find(({ namespace }) => namespace === wanted.namespace) ?? namesakes[0];
  if (namesake && namesake.apiVersion !== wanted.apiVersion) {
    return [["apiVersion"], `set apiVersion to ${namesake.apiVersion}, as the object has it`];
  }
  if (namesake) {
    const fix = namesake.namespace
      ? `set metadata.namespace to ${namesake.namespace}`
      : "remove metadata.namespace";
    return [["metadata", "namespace"], `${fix}, as in the object`];
  }
  if (ofKind.length > 0) return [["metadata", "name"], offer(wanted.name, ofKind, "name")];
  return [["kind"], offer(wanted.kind, known, "kind")];
}

function offer(word: string, known: readonly Identity[], part: "name" | "kind"): string {
  const words = [...new Set(known.map((identity) => identity[part]))];
  const meant = closest(word, words);
  if (meant !== undefined) return `did you mean "${meant}"?`;
  if (words.length === 0) return "remove the patch, or add the object";
  return `use the ${part} of an object under this path: ${words.slice(0, 5).join(", ")}${words.length > 5 ? ", …" : ""}`;
}

/** Words what a merge ran into. Values are never quoted, since the object may be a Secret. */
export function issueFinding(issue: MergeIssue, patch: Origin, target: Origin, object: ValueMap): Finding {
  const field = formatPath(issue.patchPath);
  const at = patch(issue.patchPath);
  switch (issue.kind) {
    case "type-mismatch":
      return errorAt(at, {
        rule: "generator/patch-type-mismatch",
        message: `${field} is ${describeType(issue.patch)} in this patch, but ${describeType(issue.own)} in ${describeObject(object)} at ${formatPosition(target(issue.objectPath))}`,
        hint: `write ${describeType(issue.own)} here, or set the field to null in a patch before this one`,
      });
    case "unknown-directive":
      return errorAt(at, {
        rule: "generator/patch-unknown-directive",
        message: `${field} is not a known directive`,
        hint: didYouMean(
          typeof issue.directive === "string" ? issue.directive : "",
          DIRECTIVES,
          `use one of ${DIRECTIVES.join(", ")}`,
        ),
      });
    case "not-a-map": {
      const isInPatch = issue.objectPath.at(-1) === -1;
      return errorAt(isInPatch ? at : target(issue.objectPath), {
        rule: "generator/patch-no-merge-key",
        message: `${isInPatch ? field : formatPath(issue.objectPath)} must be a map, since this list of ${describeObject(object)} is merged by key`,
        hint: "write the item as a map, such as `- name: …`",
      });
    }
    case "ignored-patch":
      return warningAt(at, {
        rule: "generator/patch-ignored",
        message: `this patch is not applied to ${describeObject(object)}: as in Kustomize, a whole object cannot be replaced`,
        hint: "move `$patch: replace` into each map that is to be replaced, such as spec or data",
      });
    case "not-a-value":
      return errorAt(at, {
        rule: "generator/patch-no-merge-key",
        message: `${formatPath(issue.objectPath)} of ${describeObject(object)} is merged as a set of plain values, but holds a map or a list`,
        hint: "list only plain values, or give the list an x-kubernetes-patch-merge-key in its schema",
      });
    case "literal-directive":
      return warningAt(at, {
        rule: "generator/patch-directive-kept",
        message: `${field} is not carried out, and ends up in ${describeObject(object)} as a field`,
        hint: "remove it: only $patch is understood, and not inside a list without merge keys, which is replaced whole",
      });
    case "ignored-item":
      return warningAt(at, {
        rule: "generator/patch-item-ignored",
        message: `${field} of this patch is not applied to ${describeObject(object)}, as in Kustomize`,
        hint: `${keyAdvice(issue.keys)}; to replace an item, delete it in one patch and add it in the next`,
      });
    case "damaged-item":
      return warningAt(target(issue.objectPath), {
        rule: "generator/patch-item-lost",
        message: `patching ${describeObject(object)} drops or repeats ${formatPath(issue.objectPath)}, as in Kustomize`,
        hint: keyAdvice(issue.keys),
      });
  }
}

function keyAdvice(keys: readonly string[]): string {
  return `give every item of the list its own ${keys.join(" and ")}, in the manifest and in the patch`;
}

export function schemaDifference(patch: Sourced, object: ValueMap, hasEarlier: boolean): Finding {
  const cause = hasEarlier
    ? "it keeps an earlier entry's OpenAPI schema active, in place of the built-in merge keys"
    : "there, an OpenAPI schema displaces the built-in merge keys";
  return warningAt(patch.origin([]), {
    rule: "generator/patch-schema-differs",
    message: `the original PolicyGenerator can merge the lists of ${describeObject(object)} differently: ${cause}`,
    hint: "check the result; for both tools to agree, give this entry an openapi.path that defines this kind",
  });
}
