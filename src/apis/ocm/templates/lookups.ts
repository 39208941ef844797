// Asks the lookup port, within the limits that a hub sets.
import { BUILTIN_RESOURCES, resourceOfKind } from "../../../core/api-resources.ts";
import { identityOf } from "../../../core/identity.ts";
import { byBytes } from "../../../core/order.ts";
import { stringAt, type ValueMap } from "../../../core/value.ts";
import { CLUSTER_GROUP } from "../../../core/well-known.ts";
import { invalid, unknown, type Failure } from "../../../languages/go-template/failure.ts";
import type { Answer, HubContext, Query } from "./ports.ts";
import { spend, type Run } from "../../../languages/go-template/run.ts";

export function about(query: Query | undefined, failure: Failure): Failure {
  return Object.assign(failure, { query });
}

/** The namespace that a hub's lookups are confined to, if any. */
export function confinement({ context }: Run): string | undefined {
  if (context.phase !== "hub" || stringAt(context.policy, "spec", "hubTemplateOptions", "serviceAccountName"))
    return undefined;
  return identityOf(context.policy).namespace || undefined;
}

/** By namespace and name, as an API server lists them. */
export function find(query: Query, run: Run): ValueMap[] {
  if (!query.apiVersion || !query.kind)
    throw invalid("the apiVersion and the kind are required", "pass both");
  const [home, { context }] = [confinement(run), run];
  const answer = home && context.phase === "hub" ? askConfined(query, home, context) : ask(query, context);
  const found = settle(answer.answer, answer.query);
  spend(run, 10 + found.length);
  return found;
}

function ask(query: Query, { lookup }: Run["context"]): { query: Query; answer: Answer } {
  return { query, answer: lookup(query) };
}

function askConfined(query: Query, home: string, context: HubContext): { query: Query; answer: Answer } {
  const refusal = (): Failure =>
    about(
      query,
      invalid(
        "a hub template may read only its Policy's namespace and its own ManagedCluster",
        "move the object to that namespace, or set spec.hubTemplateOptions.serviceAccountName",
      ),
    );
  if (query.namespace && query.namespace !== home) throw refusal();
  const { group } = identityOf({ apiVersion: query.apiVersion });
  if (group === CLUSTER_GROUP && query.kind === "ManagedCluster") {
    if (query.name !== context.cluster.name) throw refusal();
    return ask({ ...query, namespace: "" }, context);
  }
  if (resourceOfKind(BUILTIN_RESOURCES, group, query.kind)?.isNamespaced === false) throw refusal();
  const asked = ask({ ...query, namespace: home }, context);
  if ("isClusterScoped" in asked.answer && asked.answer.isClusterScoped) throw refusal();
  return asked;
}

export function settle(answer: Answer, query?: Query): ValueMap[] {
  if (answer.status === "unknown")
    throw about(query, unknown(answer.cause, "run audit where this object can be read"));
  if (answer.status === "not-served")
    throw about(
      query,
      invalid(
        "the cluster does not serve this kind",
        "check the apiVersion and the kind, or make the policy depend on the one that installs it",
      ),
    );
  if (answer.status === "absent") return [];
  const key = (object: ValueMap): string => `${identityOf(object).namespace}/${identityOf(object).name}`;
  return answer.objects.toSorted((a, b) => byBytes(key(a), key(b)));
}
