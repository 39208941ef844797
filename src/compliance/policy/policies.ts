// The Policies of one cluster: dependencies, then the hub's templates, then each template in turn.
import type { Templates } from "../../apis/ocm/templates/engine.ts";
import { unrendered } from "../../apis/ocm/templates/render.ts";
import {
  partsOf,
  POLICY_TEMPLATES,
  rendersTemplates,
  type PolicyPart,
} from "../../apis/ocm/unwrap/contents.ts";
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import type { ValueMap } from "../../core/value.ts";
import type { Arrival, Inner, Site } from "../../model/evaluator.ts";
import { holdsTemplate } from "../../model/placed.ts";
import { because, ofTemplate, together, type Verdict } from "../../model/verdict.ts";
import { waitFor, type Dependency, type State } from "./dependencies.ts";

export interface PolicySite extends Site {
  readonly templates: Templates;
  /** Every Policy and PolicySet of the sources, by `KIND/NAMESPACE/NAME`. */
  readonly declared: ReadonlyMap<string, ValueMap>;
}

/** Gives the verdict on any Policy. Each template is evaluated once, and only if it is asked about. */
export function policyJudge(site: PolicySite, inner: Inner): (arrival: Arrival) => Verdict {
  const parts = new Map(site.arrivals.map((arrival) => [arrival, partsOf(arrival.policy)]));
  // An entry without a verdict is under way: whoever meets it has gone round a cycle.
  const judged = new Map<PolicyPart, Verdict | undefined>();

  function judgePart({ policy }: Arrival, part: PolicyPart): Verdict | undefined {
    if (judged.has(part)) return judged.get(part);
    judged.set(part, undefined);
    const waiting = waitFor(policy, part.entry, { ...site, stateOf });
    const verdict =
      inner(part, () => waiting ?? deliver(policy, part, site)) ?? waiting ?? notEvaluated(part);
    judged.set(part, ofTemplate(identityOf(part.object).name, verdict));
    return judged.get(part);
  }

  function stateOf({ kind, namespace, name }: Dependency): State | undefined {
    const isIt = ({ object }: Sourced): boolean => object.kind === kind && identityOf(object).name === name;
    for (const [arrival, own] of parts) {
      const isWhole =
        kind === "Policy" &&
        isIt(arrival.policy) &&
        identityOf(arrival.policy.object).namespace === namespace;
      const wanted = isWhole ? own : own.filter((part) => kind !== "Policy" && isIt(part));
      if (!isWhole && wanted.length === 0) continue;
      if (arrival.gap) return "Unknown";
      const verdicts = wanted.map((part) => judgePart(arrival, part));
      if (verdicts.includes(undefined)) return "none";
      const verdict = together(verdicts.filter((each) => each !== undefined));
      // A template that waits is not on the cluster, whatever its Policy reports for it.
      return !isWhole && verdict.isWaiting ? "none" : verdict.compliant;
    }
    return undefined;
  }

  return (arrival) => {
    const own = parts.get(arrival) ?? partsOf(arrival.policy);
    return together([
      ...flawsOf(arrival.policy, own),
      ...own.flatMap((part) => judgePart(arrival, part) ?? []),
    ]);
  };
}

function flawsOf(policy: Sourced, parts: readonly PolicyPart[]): Verdict[] {
  // A hub gives such a policy no status, and a misspelt key must not pass for compliance.
  if (parts.length === 0)
    return [
      because("unknown", policy.origin(POLICY_TEMPLATES), { message: "the policy has no policy-templates" }),
    ];
  const names = parts.map(({ object }) => identityOf(object).name);
  return parts
    .filter((_, index) => names.indexOf(names[index] ?? "") < index)
    .map(({ origin }) =>
      because("error", origin(["metadata", "name"]), {
        message: "two templates of the policy have one name",
        hint: "rename one of them",
      }),
    );
}

function notEvaluated({ object, origin }: Sourced): Verdict {
  return because("unknown", origin(["kind"]), {
    message: `templates of kind ${identityOf(object).kind || "(none)"} are not evaluated`,
    hint: "read this template's status on the hub",
  });
}

/** A template as the hub sends it, or why the hub cannot. */
function deliver(policy: Sourced, part: PolicyPart, site: PolicySite): Arrival | Verdict {
  const { templates, cluster } = site;
  if (!part.entry) return { policy: part };
  if (!rendersTemplates(policy.object)) return { policy: part, written: part };
  if (!cluster.labels && holdsTemplate(part.object, /ManagedClusterLabels/))
    return because("unknown", part.origin([]), {
      message: "a hub template reads the cluster's labels, which are not known",
      hint: "list the cluster in fleetward.yaml",
    });
  const rendering = templates.renderDefinition(part, {
    phase: "hub",
    lookup: site.hub(policy),
    cluster: { name: cluster.name, labels: cluster.labels ?? {} },
    policy: policy.object,
  });
  return rendering.status === "rendered"
    ? { policy: rendering.value, written: part, isSensitive: rendering.isSensitive }
    : unrendered(rendering);
}
