// A folder of manifests without an index, such as `kubectl get -o yaml` writes, is taken as the whole cluster.
import { dirname, join } from "node:path";
import { withEncodedData } from "../../apis/ocm/comparison/whole-object.ts";
import { apiResources, resourceOfKind } from "../../core/api-resources.ts";
import type { Files } from "../../core/files.ts";
import { warningAt, type Finding } from "../../core/finding.ts";
import { groupBy } from "../../core/groups.ts";
import { describeObject, identityOf } from "../../core/identity.ts";
import { unpackLists } from "../../core/lists.ts";
import { DATA_FILE } from "../../core/manifests.ts";
import { missingFields } from "../../core/object-checks.ts";
import { formatPosition, type Sourced } from "../../core/origin.ts";
import { kindsDefinedBy, SHIPPED_KINDS } from "../../core/schemas/known-kinds.ts";
import { sameValue, stringAt, withField, type ValueMap } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import type { Answer, KindScope, Query } from "../../model/cluster-view.ts";
import { combine } from "../../model/rendered.ts";
import { digestOf } from "./format.ts";
import { lookUp, OFFLINE, queryKey, Shelf, unreachable, type Reader } from "./reader.ts";

const BUILT_IN = new Set(
  SHIPPED_KINDS.filter(({ from }) => from === "kubernetes").map(
    ({ apiVersion, kind }) => `${apiVersion} ${kind}`,
  ),
);
const IDENTITY = [["apiVersion"], ["kind"], ["metadata", "name"]];

export function openPlain(folder: string, files: Files): Reader {
  const paths = manifestsIn(folder, files, new Set());
  const texts = paths.map((path) => files.read(path));
  const read = combine(texts.map((text) => readObjects(text, "kubectl")));
  const sources = unpackLists(read.objects);
  const mistakes = [...read.findings, ...sources.flatMap((source) => missingFields(source, IDENTITY))];
  // What cannot be read may be the very object that a policy forbids.
  if (mistakes[0])
    return unreachable(`the snapshot cannot be read at ${formatPosition(mistakes[0])}`, mistakes);
  if (sources.length === 0) return unreachable(`${files.display(folder)} holds no snapshot and no manifests`);
  const byKind = groupBy(sources, ({ object }) => groupKind(identityOf(object)));
  const scopeOf = scopes(sources, byKind);
  const { stored, twins } = store(sources, scopeOf);
  const findings = twins.map(ignored);
  // Together, one cluster's objects would stand in for those that another lacks.
  const rivals = twins.find(mayBeOfTwoClusters);
  if (rivals) {
    const places = rivals.map(({ origin }) => formatPosition(origin([]))).join(" and at ");
    return unreachable(
      `${describeObject(rivals[0].object)} is at ${places}, so the folder may hold several clusters; give each cluster's folder its own --snapshot`,
    );
  }
  const shelf = new Shelf();
  for (const object of stored.keys()) shelf.put(object);

  function answer(query: Query): Answer {
    const other = byKind.get(groupKind(query))?.find(({ object }) => object.apiVersion !== query.apiVersion);
    if (other)
      return {
        status: "unknown",
        cause: `the snapshot holds ${query.kind} as ${identityOf(other.object).apiVersion}, which only a server can convert`,
      };
    if (query.namespace !== "default" || scopeOf(query.apiVersion, query.kind).status !== "either")
      return shelf.answer(query);
    const found = shelf.answer({ ...query, namespace: "" });
    if (found.status !== "found") return found;
    return {
      ...found,
      objects: found.objects.map((object) => withField(object, ["metadata", "namespace"], "default")),
    };
  }

  const listing = paths.map(
    (path, i) => `${path.slice(folder.length).replaceAll("\\", "/")} ${digestOf(texts[i]?.text ?? "")}\n`,
  );
  return {
    ...OFFLINE,
    findings,
    scopeOf,
    snapshot: { digest: digestOf(listing.join("")) },
    originOf: (object) => stored.get(object)?.origin,
    lookup: (query) => lookUp(query, scopeOf(query.apiVersion, query.kind), answer),
  };
}

function manifestsIn(folder: string, files: Files, seen: Set<string>): string[] {
  const real = files.realPath(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  return files.list(folder).flatMap((name) => {
    const path = join(folder, name);
    if (name.startsWith(".")) return [];
    if (files.kind(path) === "directory") return manifestsIn(path, files, seen);
    return DATA_FILE.test(name) ? path : [];
  });
}

function groupKind({ apiVersion, kind }: Query): string {
  return `${identityOf({ apiVersion }).group} ${kind}`;
}

function scopes(
  sources: readonly Sourced[],
  byKind: ReadonlyMap<string, readonly Sourced[]>,
): Reader["scopeOf"] {
  const resources = apiResources(sources);
  const held = [
    ...sources.flatMap(({ object }) => kindsDefinedBy(object)),
    ...sources.map(({ object }) => identityOf(object)),
  ];
  const served = new Set(held.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`));
  return (apiVersion, kind) => {
    const { group } = identityOf({ apiVersion });
    const resource = resourceOfKind(resources, group, kind);
    if (!served.has(`${apiVersion} ${kind}`) && !BUILT_IN.has(`${apiVersion} ${kind}`))
      return { status: "not-served" };
    if (resource)
      return { status: resource.isNamespaced ? "namespaced" : "cluster", plural: resource.plural };
    const hasNamespace = byKind.get(`${group} ${kind}`)?.some(({ object }) => identityOf(object).namespace);
    return hasNamespace ? { status: "namespaced", plural: "" } : { status: "either" };
  };
}

/** An object's first copy in path order, and a later one. */
type Twins = readonly [Sourced, Sourced];

/** The objects as a server would store them, each with its source. */
function store(
  sources: readonly Sourced[],
  scopeOf: Reader["scopeOf"],
): { stored: Map<ValueMap, Sourced>; twins: Twins[] } {
  const [stored, firsts] = [new Map<ValueMap, Sourced>(), new Map<string, Sourced>()];
  const twins: Twins[] = [];
  for (const source of sources) {
    const { apiVersion, kind } = identityOf(source.object);
    const object = asStored(source.object, scopeOf(apiVersion, kind));
    const first = firsts.get(queryKey(identityOf(object)));
    if (first) twins.push([first, source]);
    else {
      firsts.set(queryKey(identityOf(object)), source);
      stored.set(object, source);
    }
  }
  return { stored, twins };
}

function ignored([first, later]: Twins): Finding {
  return warningAt(later.origin([]), {
    rule: "snapshot/duplicate-object",
    message: `${describeObject(later.object)} is ignored, as ${formatPosition(first.origin([]))} holds it too`,
    hint: "remove one of the two",
  });
}

/** Dumps of one cluster may overlap. Without uids to tell, only a copy beside the first that adds nothing is such. */
function mayBeOfTwoClusters([first, later]: Twins): boolean {
  const [one, other] = [first, later].map(({ object }) => stringAt(object, "metadata", "uid"));
  if (one && other) return one !== other;
  const [here, there] = [first, later].map(({ origin }) => dirname(origin([]).file));
  const { apiVersion, kind, name } = identityOf(later.object);
  const addsNothing = [first.object, { apiVersion, kind, metadata: { name } }].some((each) =>
    sameValue(each, later.object),
  );
  return here !== there || !addsNothing;
}

function asStored(object: ValueMap, { status }: KindScope): ValueMap {
  const written = identityOf(object).namespace;
  const namespace = status === "namespaced" ? written || "default" : "";
  return withEncodedData(
    namespace === written ? object : withField(object, ["metadata", "namespace"], namespace || undefined),
  );
}
