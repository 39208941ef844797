// The functions with which Open Cluster Management reads a cluster.
import { meetsTerm, parseTerm, splitTerms } from "../../../core/label-query.ts";
import { labelsOf, type Labels } from "../../../core/selector.ts";
import { stringAt, type ValueMap } from "../../../core/value.ts";
import { CLUSTER_GROUP } from "../../../core/well-known.ts";
import { goError } from "../../../languages/go-template/failure.ts";
import { goFunction, spendOnWalk, variadic } from "../../../languages/go-template/functions/define.ts";
import { bytesOf, textOfBytes } from "../../../languages/go-template/values/bytes.ts";
import { toJson } from "../../../languages/go-template/values/json.ts";
import {
  Dict,
  Slice,
  type GoFunction,
  type GoFunctions,
} from "../../../languages/go-template/values/value.ts";
import type { Query } from "../../../model/cluster-view.ts";
import { protect } from "./encryption.ts";
import { confinement, findObjects, LookupFailure } from "./lookups.ts";
import { objectForTemplate } from "./object-value.ts";
import type { PolicyRun } from "./ports.ts";

/** Far above what a URL can carry to an API server. */
const LONGEST_SELECTOR = 10_000;

function parseLabelQuery(text: string): (labels: Labels) => boolean {
  if (text.trim() === "") return () => true;
  const terms = text.length > LONGEST_SELECTOR ? [undefined] : splitTerms(text).map(parseTerm);
  if (terms.every((term) => term !== undefined))
    return (labels) => terms.every((term) => meetsTerm(term, labels));
  throw goError(
    "the label selector is not valid",
    "write it as for kubectl -l, such as env=prod or tier in (web,db)",
  );
}

function listValue(objects: readonly ValueMap[], run: PolicyRun): Dict {
  return new Dict([["items", new Slice(objects.map((object) => objectForTemplate(object, run)))]]);
}

function lookup(values: readonly string[], run: PolicyRun): Dict {
  const [apiVersion = "", kind = "", namespace = "", name = "", ...selectors] = values.map(textOfBytes);
  const selects = parseLabelQuery(selectors[0] ? selectors.join() : "");
  const found = findObjects({ apiVersion, kind, namespace, name }, run);
  if (name) return objectForTemplate(found[0], run);
  return listValue(
    found.filter((object) => selects(labelsOf(object))),
    run,
  );
}

function missing(query: Query): Error {
  return new LookupFailure(
    query,
    goError(`the ${query.kind} does not exist`, "create it, correct the name, or test for it with lookup"),
  );
}

/** The `data` of a ConfigMap or a Secret that must exist. */
function dataOf(kind: string, namespace: string, name: string, run: PolicyRun): Dict {
  if (!name || !(namespace || confinement(run)))
    throw goError("the namespace and the name are required", "pass both");
  const query = { apiVersion: "v1", kind, namespace: textOfBytes(namespace), name: textOfBytes(name) };
  const found = findObjects(query, run);
  if (found.length === 0) throw missing(query);
  const data = objectForTemplate(found[0], run).entries.get("data");
  return data instanceof Dict ? data : new Dict(null);
}

/** A hub encrypts what it takes from a Secret. */
function release(kind: string, value: unknown, run: PolicyRun): string {
  const bytes = typeof value === "string" ? value : "";
  return kind === "Secret" && run.context.phase === "hub" ? protect(bytes, run) : bytes;
}

function keyReader(kind: string): GoFunction {
  return goFunction(["string", "string", "string"], ([namespace, name, key], run: PolicyRun) => {
    if (!key) throw goError("the key is required", "name the key to read");
    return release(kind, dataOf(kind, namespace, name, run).entries.get(key), run);
  });
}

function dataCopier(kind: string): GoFunction {
  return goFunction(["string", "string"], ([namespace, name], run: PolicyRun) => {
    const data = dataOf(kind, namespace, name, run);
    spendOnWalk(run, data);
    return toJson(
      data.isNil ? data : new Dict(data.sorted().map(([key, value]) => [key, release(kind, value, run)])),
    );
  });
}

function claimReader(isRequired: boolean): GoFunction {
  return goFunction(["string"], ([name], run: PolicyRun) => {
    if (!name) throw goError("the name of the claim is required", "pass it");
    const query = {
      apiVersion: `${CLUSTER_GROUP}/v1alpha1`,
      kind: "ClusterClaim",
      namespace: "",
      name: textOfBytes(name),
    };
    const [claim] = findObjects(query, run);
    if (!claim && isRequired) throw missing(query);
    return bytesOf(stringAt(claim, "spec", "value") ?? "");
  });
}

const ROLE = "node-role.kubernetes.io";

/** Any node may be a worker besides. */
function nodesWithRoles(roles: readonly string[], run: PolicyRun): ValueMap[] {
  const wanted = roles.filter((role) => role.trim() !== "").map((role) => `${ROLE}/${role}`);
  if (wanted.length === 0) throw goError("at least one role is required", 'name one, such as "infra"');
  const selects = parseLabelQuery(wanted.join());
  const isAllowed = (key: string): boolean =>
    !key.startsWith(ROLE) || key === `${ROLE}/worker` || wanted.includes(key);
  const objects = findObjects({ apiVersion: "v1", kind: "Node", namespace: "", name: "" }, run);
  return objects.filter((node) => selects(labelsOf(node)) && Object.keys(labelsOf(node)).every(isAllowed));
}

export const CLUSTER_FUNCTIONS: GoFunctions = {
  lookup: variadic(["string", "string", "string", "string"], "string", lookup),
  fromConfigMap: keyReader("ConfigMap"),
  fromSecret: keyReader("Secret"),
  copyConfigMapData: dataCopier("ConfigMap"),
  copySecretData: dataCopier("Secret"),
  fromClusterClaim: claimReader(true),
  lookupClusterClaim: claimReader(false),
  getNodesWithExactRoles: variadic([], "string", (roles, run: PolicyRun) =>
    listValue(nodesWithRoles(roles, run), run),
  ),
  hasNodesWithExactRoles: variadic(
    [],
    "string",
    (roles, run: PolicyRun) => nodesWithRoles(roles, run).length > 0,
  ),
  protect: goFunction(["string"], ([value], run: PolicyRun) => {
    if (run.context.phase === "hub") return protect(value, run);
    throw goError("only a hub template can encrypt", "use it between {{hub and hub}}");
  }),
};

/** Thrown by `skipObject`. Nothing that a template does afterwards can undo a skip, so it ends there. */
export class SkipSignal extends Error {}

export const SKIP_OBJECT = variadic([], "any", ([skips = true, ...extra]) => {
  if (typeof skips !== "boolean" || extra.length > 0)
    throw goError("expected no argument, or one bool", "pass one condition");
  if (skips) throw new SkipSignal();
  return "";
});
