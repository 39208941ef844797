import type { Discovery } from "../../adapters/kube/discovery.ts";
import {
  apiResources,
  BUILTIN_RESOURCES,
  resourceOfKind,
  type ApiResource,
} from "../../core/api-resources.ts";
import { toBase64 } from "../../core/encodings.ts";
import type { Problem } from "../../core/finding.ts";
import { identityOf, type Identity } from "../../core/identity.ts";
import { formatPosition } from "../../core/origin.ts";
import { didYouMean } from "../../core/suggest.ts";
import { isMap, listAt, mapAt, sameValue, withField, type ValueMap } from "../../core/value.ts";
import { failed, type Step, type Wanted } from "./model.ts";
import { groupKindOf, keyOf } from "./order.ts";

/** What an exported object carries from the cluster that it came from. */
const SERVER_METADATA = [
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
  "managedFields",
  "selfLink",
];

/** Gives each object its address and the form in which it is sent. Each is `created` until compared. */
export function prepareSteps(sources: readonly Wanted[], discovery: Discovery, namespace: string): Step[] {
  const defined = apiResources(sources).slice(BUILTIN_RESOURCES.length);
  const steps = new Map<string, Step>();
  for (const source of sources) {
    const identity = identityOf(source.object);
    const resource = servedAs(discovery, identity) ?? resourceOfKind(defined, identity.group, identity.kind);
    const step = stepFor(source, resource, namespace);
    const first = steps.get(keyOf(step));
    if (!first) steps.set(keyOf(step), resource ? step : failed(step, unknownKind(identity, discovery)));
    else if (!sameValue(first.object, step.object)) steps.set(keyOf(step), failed(first, clash(source)));
    else if (source.life.keptBy !== undefined && first.action !== "failed") steps.set(keyOf(step), step);
  }
  return [...steps.values()];
}

export function servedAs({ resources }: Discovery, { apiVersion, kind }: Identity): ApiResource | undefined {
  return resources.find((resource) => resource.kind === kind && resource.apiVersion === apiVersion);
}

function stepFor(source: Wanted, resource: ApiResource | undefined, fallback: string): Step {
  const { apiVersion, name, namespace: written } = identityOf(source.object);
  const namespace = (resource ? resource.isNamespaced && (written || fallback) : written) || undefined;
  const object = withField(sendable(source.object), ["metadata", "namespace"], namespace);
  const address = { apiVersion, plural: resource?.plural ?? "", namespace, name };
  return { action: "created", object, fresh: object, address, source, notes: [] };
}

function sendable(written: ValueMap): ValueMap {
  const metadata = Object.entries(mapAt(written, "metadata")).filter(
    ([key]) => !SERVER_METADATA.includes(key),
  );
  const object = { ...written, metadata: Object.fromEntries(metadata) };
  const kind = groupKindOf(object);
  if (kind === "Secret") return withoutStringData(object);
  // The controller fills these rules in, and an empty list would fight it on every run.
  const isAggregate = kind === "ClusterRole.rbac.authorization.k8s.io" && isMap(written.aggregationRule);
  return isAggregate && listAt(written, "rules").length === 0
    ? withField(object, ["rules"], undefined)
    : object;
}

/** The server tracks no owner for what `stringData` writes: a key removed from it would stay for ever. */
function withoutStringData(secret: ValueMap): ValueMap {
  const entries = Object.entries(mapAt(secret, "stringData"));
  const encoded = entries.flatMap(([key, text]) =>
    typeof text === "string" ? [[key, toBase64(text)] as const] : [],
  );
  if (entries.length === 0 || encoded.length < entries.length) return secret;
  const data = { ...mapAt(secret, "data"), ...Object.fromEntries(encoded) };
  return withField({ ...secret, data }, ["stringData"], undefined);
}

function unknownKind({ apiVersion, kind }: Identity, { resources, unavailable }: Discovery): Problem {
  const versions = resources.filter((each) => each.kind === kind).map((each) => each.apiVersion);
  const kinds = resources.map((each) => each.kind);
  let hint = didYouMean(kind, kinds, "install its CustomResourceDefinition, or add that to the sources");
  if (versions.length > 0) hint = `use ${versions.join(" or ")}`;
  if (unavailable.includes(apiVersion))
    hint = "the server behind that API is down; run again when it is back";
  return { rule: "apply/unknown-kind", message: `the cluster serves no ${kind} in ${apiVersion}`, hint };
}

function clash({ origin }: Wanted): Problem {
  return {
    rule: "source/duplicate-object",
    message: `it is also defined, differently, at ${formatPosition(origin([]))}`,
    hint: "send this cluster only one of the two",
  };
}
