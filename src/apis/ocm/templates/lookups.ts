// Asks the lookup port, within the limits that a hub sets.
import { BUILTIN_RESOURCES, resourceOfKind } from "../../../core/api-resources.ts";
import { identityOf } from "../../../core/identity.ts";
import { byBytes } from "../../../core/order.ts";
import { stringAt, type ValueMap } from "../../../core/value.ts";
import { CLUSTER_GROUP } from "../../../core/well-known.ts";
import { Failure, goError, unknown } from "../../../languages/go-template/failure.ts";
import { spendSteps } from "../../../languages/go-template/run.ts";
import type { Answer, Query } from "../../../model/cluster-view.ts";
import type { HubContext, PolicyRun } from "./ports.ts";

/** A failure with the lookup that is at fault. */
export class LookupFailure extends Failure {
  readonly query: Query | undefined;

  constructor(query: Query | undefined, { status, problem }: Failure) {
    super(status, problem);
    this.query = query;
  }
}

/** The namespace that a hub's lookups are confined to, if any. */
export function confinement({ context }: PolicyRun): string | undefined {
  if (context.phase !== "hub" || stringAt(context.policy, "spec", "hubTemplateOptions", "serviceAccountName"))
    return undefined;
  return identityOf(context.policy).namespace || undefined;
}

/** By namespace and name, as an API server lists them. */
export function findObjects(query: Query, run: PolicyRun): ValueMap[] {
  if (!query.apiVersion || !query.kind)
    throw goError("the apiVersion and the kind are required", "pass both");
  const [home, { context }] = [confinement(run), run];
  const answer = home && context.phase === "hub" ? askConfined(query, home, context) : ask(query, context);
  const found = settle(answer.answer, answer.query);
  spendSteps(run, 10 + found.length);
  return found;
}

function ask(query: Query, { lookup }: PolicyRun["context"]): { query: Query; answer: Answer } {
  return { query, answer: lookup(query) };
}

function askConfined(query: Query, home: string, context: HubContext): { query: Query; answer: Answer } {
  const refusal = (): Failure =>
    new LookupFailure(
      query,
      goError(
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
    throw new LookupFailure(query, unknown(answer.cause, "run audit where this object can be read"));
  if (answer.status === "not-served")
    throw new LookupFailure(
      query,
      goError(
        "the cluster does not serve this kind",
        "check the apiVersion and the kind, or make the policy depend on the one that installs it",
      ),
    );
  if (answer.status === "absent") return [];
  const key = (object: ValueMap): string => `${identityOf(object).namespace}/${identityOf(object).name}`;
  return answer.objects.toSorted((a, b) => byBytes(key(a), key(b)));
}
