// The functions with which Open Cluster Management reads a cluster.
import { meetsTerm, parseTerm, splitTerms } from "../../../core/label-query.ts";
import { labelsOf, type Labels } from "../../../core/selector.ts";
import { stringAt, type ValueMap } from "../../../core/value.ts";
import { CLUSTER_GROUP } from "../../../core/well-known.ts";
import { protect } from "./encryption.ts";
import { invalid } from "../../../languages/go-template/failure.ts";
import { about, confinement, find } from "./lookups.ts";
import { objectValue } from "./object-value.ts";
import type { Query } from "./ports.ts";
import { spendOnWalk, type Run } from "../../../languages/go-template/run.ts";
import { bytesOf, textOf } from "../../../languages/go-template/values/bytes.ts";
import { toJson } from "../../../languages/go-template/values/json.ts";
import { Dict, Slice } from "../../../languages/go-template/values/value.ts";
import {
  define,
  variadic,
  type FunctionTable,
  type GoFunction,
} from "../../../languages/go-template/functions/define.ts";

/** Far above what a URL can carry to an API server. */
const LONGEST_SELECTOR = 10_000;

function parseLabelQuery(text: string): (labels: Labels) => boolean {
  if (text.trim() === "") return () => true;
  const terms = text.length > LONGEST_SELECTOR ? [undefined] : splitTerms(text).map(parseTerm);
  if (terms.every((term) => term !== undefined))
    return (labels) => terms.every((term) => meetsTerm(term, labels));
  throw invalid(
    "the label selector is not valid",
    "write it as for kubectl -l, such as env=prod or tier in (web,db)",
  );
}

function listValue(objects: readonly ValueMap[], run: Run): Dict {
  return new Dict([["items", new Slice(objects.map((object) => objectValue(object, run)))]]);
}

function lookup(values: readonly string[], run: Run): Dict {
  const [apiVersion = "", kind = "", namespace = "", name = "", ...selectors] = values.map(textOf);
  const selects = parseLabelQuery(selectors[0] ? selectors.join() : "");
  const found = find({ apiVersion, kind, namespace, name }, run);
  if (name) return objectValue(found[0], run);
  return listValue(
    found.filter((object) => selects(labelsOf(object))),
    run,
  );
}

function missing(query: Query): Error {
  return about(
    query,
    invalid(`the ${query.kind} does not exist`, "create it, correct the name, or test for it with lookup"),
  );
}

/** The `data` of a ConfigMap or a Secret that must exist. */
function dataOf(kind: string, namespace: string, name: string, run: Run): Dict {
  if (!name || !(namespace || confinement(run)))
    throw invalid("the namespace and the name are required", "pass both");
  const query = { apiVersion: "v1", kind, namespace: textOf(namespace), name: textOf(name) };
  const found = find(query, run);
  if (found.length === 0) throw missing(query);
  const data = objectValue(found[0], run).entries.get("data");
  return data instanceof Dict ? data : new Dict(null);
}

/** A hub encrypts what it takes from a Secret. */
function release(kind: string, value: unknown, run: Run): string {
  const bytes = typeof value === "string" ? value : "";
  return kind === "Secret" && run.context.phase === "hub" ? protect(bytes, run) : bytes;
}

function keyReader(kind: string): GoFunction {
  return define(["string", "string", "string"], ([namespace, name, key], run) => {
    if (!key) throw invalid("the key is required", "name the key to read");
    return release(kind, dataOf(kind, namespace, name, run).entries.get(key), run);
  });
}

function dataCopier(kind: string): GoFunction {
  return define(["string", "string"], ([namespace, name], run) => {
    const data = dataOf(kind, namespace, name, run);
    spendOnWalk(run, data);
    return toJson(
      data.isNil ? data : new Dict(data.sorted().map(([key, value]) => [key, release(kind, value, run)])),
    );
  });
}

function claimReader(isRequired: boolean): GoFunction {
  return define(["string"], ([name], run) => {
    if (!name) throw invalid("the name of the claim is required", "pass it");
    const query = {
      apiVersion: `${CLUSTER_GROUP}/v1alpha1`,
      kind: "ClusterClaim",
      namespace: "",
      name: textOf(name),
    };
    const [claim] = find(query, run);
    if (!claim && isRequired) throw missing(query);
    return bytesOf(stringAt(claim, "spec", "value") ?? "");
  });
}

const ROLE = "node-role.kubernetes.io";

/** Any node may be a worker besides. */
function nodesWithRoles(roles: readonly string[], run: Run): ValueMap[] {
  const wanted = roles.filter((role) => role.trim() !== "").map((role) => `${ROLE}/${role}`);
  if (wanted.length === 0) throw invalid("at least one role is required", 'name one, such as "infra"');
  const selects = parseLabelQuery(wanted.join());
  const isAllowed = (key: string): boolean =>
    !key.startsWith(ROLE) || key === `${ROLE}/worker` || wanted.includes(key);
  const objects = find({ apiVersion: "v1", kind: "Node", namespace: "", name: "" }, run);
  return objects.filter((node) => selects(labelsOf(node)) && Object.keys(labelsOf(node)).every(isAllowed));
}

export const CLUSTER_FUNCTIONS: FunctionTable = {
  lookup: variadic(["string", "string", "string", "string"], "string", lookup),
  fromConfigMap: keyReader("ConfigMap"),
  fromSecret: keyReader("Secret"),
  copyConfigMapData: dataCopier("ConfigMap"),
  copySecretData: dataCopier("Secret"),
  fromClusterClaim: claimReader(true),
  lookupClusterClaim: claimReader(false),
  getNodesWithExactRoles: variadic([], "string", (roles, run) => listValue(nodesWithRoles(roles, run), run)),
  hasNodesWithExactRoles: variadic([], "string", (roles, run) => nodesWithRoles(roles, run).length > 0),
  protect: define(["string"], ([value], run) => {
    if (run.context.phase === "hub") return protect(value, run);
    throw invalid("only a hub template can encrypt", "use it between {{hub and hub}}");
  }),
};

/** Thrown by `skipObject`. Nothing that a template does afterwards can undo a skip, so it ends there. */
export class Skip extends Error {}

export const SKIP_OBJECT = variadic([], "any", ([skips = true, ...extra]) => {
  if (typeof skips !== "boolean" || extra.length > 0)
    throw invalid("expected no argument, or one bool", "pass one condition");
  if (skips) throw new Skip();
  return "";
});
