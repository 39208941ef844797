// What an API server would make of a change, as far as that can be told without asking it.
import { isZero, type ComparedField, type Rules } from "../../apis/ocm/comparison/compare.ts";
import { BUILTIN_RESOURCES, resourceOfKind } from "../../core/api-resources.ts";
import { identityOf } from "../../core/identity.ts";
import { SHIPPED_KINDS } from "../../core/schemas/known-kinds.ts";
import type { Schema } from "../../core/schemas/schema.ts";
import {
  childOf,
  isList,
  isMap,
  listAt,
  sameValue,
  valueAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../core/value.ts";
import { CRD_TYPE } from "../../core/well-known.ts";
import type { ClusterView } from "../../model/cluster-view.ts";
import { DEFAULTS, FILLED_IN, KEEPS_ZERO } from "./server-fields.ts";

const BUILT_IN = new Map(
  SHIPPED_KINDS.filter(({ from }) => from === "kubernetes").map((known) => [
    `${known.apiVersion} ${known.kind}`,
    known,
  ]),
);

export function serverRules(live: ValueMap, view: ClusterView): Omit<Rules, "isExact" | "isFinal"> {
  const { apiVersion, kind } = identityOf(live);
  const schemaAt = (path: Path): Schema | undefined =>
    path.reduce(stepInto, BUILT_IN.get(`${apiVersion} ${kind}`)?.schema());
  return {
    isSealedFrom: view.isSealedFrom,
    isQuantity: (path) =>
      schemaAt(path)?.type === "quantity" || path.at(-2) === "limits" || path.at(-2) === "requests",
    survives(change) {
      const { path, expected } = change;
      if (change.isItem || (expected !== undefined && !isZero(expected))) return true;
      if (path[0] === "metadata") return !(kind === "Namespace" && path[2] === "kubernetes.io/metadata.name");
      if (!schemaAt([])) return survivesInCustom(change, () => customSchema(live, view));
      // An entry of a map, such as a ConfigMap's data, is kept whatever it holds.
      if (schemaAt(path.slice(0, -1))?.others) return true;
      return survivesInBuiltIn(change, kind, schemaAt(path));
    },
  };
}

function stepInto(schema: Schema | undefined, step: string | number): Schema | undefined {
  return typeof step === "number" ? schema?.items : (schema?.fields?.get(step) ?? schema?.others);
}

function survivesInBuiltIn(
  { path, expected, actual }: ComparedField,
  kind: string,
  schema: Schema | undefined,
): boolean | undefined {
  const field = String(path.at(-1));
  if (expected !== undefined && expected !== null && KEEPS_ZERO.has(field)) return true;
  if (actual === undefined) return zeroSurvives(expected, field, schema);
  if (kind === "Secret" && actual === "Opaque" && field === "type") return false;
  if (kind === "Namespace" && field === "spec") return undefined;
  return mayComeBack(field, actual, schema) ? undefined : true;
}

function zeroSurvives(
  zero: Value | undefined,
  field: string,
  schema: Schema | undefined,
): boolean | undefined {
  // A field that the kind does not have is refused, unless the cluster is newer than the schemas.
  if (!schema) return undefined;
  if (isList(zero) || schema.others) return false;
  // A structure that is no pointer is always printed, so only a hand-written file can lack one.
  return isMap(zero) && field !== "resources" && field !== "metadata" ? true : undefined;
}

function mayComeBack(field: string, actual: Value, schema: Schema | undefined): boolean {
  if (!schema || isZero(actual) || FILLED_IN.has(field)) return true;
  return DEFAULTS.get(field)?.some((value) => value === actual) ?? false;
}

/** A custom resource keeps zero values, and gets back only what its CRD gives a default. */
function survivesInCustom(
  { path, expected, actual }: ComparedField,
  schema: () => Value | undefined,
): boolean | undefined {
  const isRemoved = expected === undefined || expected === null;
  if (!isRemoved && actual !== undefined) return true;
  const root = schema();
  if (root === undefined) return undefined;
  if (!isRemoved) return true;
  const fallback = childOf(path.reduce(stepIntoOpenApi, root), "default");
  if (fallback === undefined) return true;
  // The fields of a default that is a map get their own defaults in turn.
  return typeof fallback === "object" ? undefined : !sameValue(fallback, actual);
}

function stepIntoOpenApi(node: Value | undefined, step: string | number): Value | undefined {
  if (typeof step === "number") return childOf(node, "items");
  return valueAt(node, "properties", step) ?? childOf(node, "additionalProperties");
}

/** Undefined without a CRD: the kind may be served by a server of its own, with rules of its own. */
function customSchema(live: ValueMap, view: ClusterView): Value | undefined {
  const { apiVersion, group, version, kind } = identityOf(live);
  const scope = view.scopeOf(apiVersion, kind);
  if (!("plural" in scope) || resourceOfKind(BUILTIN_RESOURCES, group, kind)) return undefined;
  const answer = view.lookup({ ...CRD_TYPE, namespace: "", name: `${scope.plural}.${group}` });
  if (answer.status !== "found") return undefined;
  const served = listAt(answer.objects[0], "spec", "versions").find(
    (each) => childOf(each, "name") === version,
  );
  return valueAt(served, "schema", "openAPIV3Schema");
}
