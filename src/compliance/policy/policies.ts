// The policies of one cluster: the hub's templates, then dependencies, then each template in turn.
import { identityOf } from "../../core/identity.ts";
import { within, type Sourced } from "../../core/origin.ts";
import { holdsTemplate } from "../../model/placed.ts";
import type { Labels } from "../../core/selector.ts";
import { fingerprint, listAt, mapAt, stringAt, type ValueMap } from "../../core/value.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { type Lookup, type Templates } from "../../apis/ocm/templates/engine.ts";
import { rendersTemplates } from "../../apis/ocm/unwrap/contents.ts";
import type { ClusterView } from "../configuration-policy/cluster.ts";
import { judgeConfiguration, lastOfEach } from "../configuration-policy/configuration.ts";
import { waitFor, type Dependency, type State } from "./dependencies.ts";
import { unrendered } from "../configuration-policy/entry.ts";
import { pruning } from "../configuration-policy/pruning.ts";
import { doubted, slipsInObject } from "../configuration-policy/slips.ts";
import { because, together, type Verdict } from "../../model/verdict.ts";

/** A Policy or a bare ConfigurationPolicy that reaches a cluster. */
export interface Arrival {
  readonly policy: Sourced;
  /** After binding overrides. Undefined leaves it to each template. */
  readonly remediationAction?: "inform" | "enforce";
  /** Why it may not reach the cluster after all. */
  readonly doubt?: Verdict;
}

export interface Site {
  /** `labels` is undefined for a cluster that no inventory lists. */
  readonly cluster: { readonly name: string; readonly labels: Labels | undefined };
  readonly view: ClusterView;
  /** Answers the hub templates of a policy. */
  readonly hub: (policy: Sourced) => Lookup;
  readonly templates: Templates;
  readonly arrivals: readonly Arrival[];
  /** Every Policy and PolicySet of the sources, by `KIND/NAMESPACE/NAME`. */
  readonly declared: ReadonlyMap<string, ValueMap>;
}

interface Part extends Sourced {
  /** The entry of `policy-templates`. Absent for a bare ConfigurationPolicy. */
  readonly entry?: Sourced;
}

const TEMPLATES = ["spec", "policy-templates"];

function partsOf(policy: Sourced): Part[] {
  if (ocmKindOf(policy.object) !== "Policy") return [policy];
  return listAt(policy.object, ...TEMPLATES).map((item, index) => {
    const entry = { object: mapAt(item), origin: within(policy.origin, ...TEMPLATES, index) };
    return {
      object: mapAt(item, "objectDefinition"),
      origin: within(entry.origin, "objectDefinition"),
      entry,
    };
  });
}

export function isEnforced({ policy, remediationAction }: Arrival): boolean {
  return partsOf(policy).some(({ object }) => {
    const own = stringAt(object, "spec", "remediationAction")?.toLowerCase();
    return own !== "informonly" && (remediationAction ?? own) === "enforce";
  });
}

/** Gives the verdict on any arrival. Each template is evaluated once, and only if it is asked about. */
export function policyJudge(site: Site): (arrival: Arrival) => Verdict {
  const parts = new Map(site.arrivals.map((arrival) => [arrival, partsOf(arrival.policy)]));
  // An entry without a verdict is under way: whoever meets it has gone round a cycle.
  const judged = new Map<Part, Verdict | undefined>();

  function judgePart(arrival: Arrival, part: Part): Verdict | undefined {
    if (judged.has(part)) return judged.get(part);
    judged.set(part, undefined);
    const own =
      waitFor(arrival.policy, part.entry, { ...site, stateOf }) ?? deliver(arrival.policy, part, site);
    const { name: template, namespace } = identityOf(part.object);
    // A hub delivers each template into the cluster's own namespace.
    const home = (!part.entry && namespace) || site.cluster.name;
    const verdict = together([own, pruning(part, own, home, site.view)]);
    judged.set(part, { ...verdict, reasons: verdict.reasons.map((reason) => ({ template, ...reason })) });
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
      if (arrival.doubt) return "Unknown";
      const verdicts = wanted.map((part) => judgePart(arrival, part));
      if (verdicts.includes(undefined)) return "none";
      const verdict = together(verdicts.filter((each) => each !== undefined));
      // A template that waits is not on the cluster, whatever its Policy reports for it.
      return !isWhole && verdict.isWaiting ? "none" : verdict.compliant;
    }
    return undefined;
  }

  return (arrival) => {
    const own = parts.get(arrival) ?? [];
    const verdict = together([
      ...flawsOf(arrival.policy, own),
      ...own.flatMap((part) => judgePart(arrival, part) ?? []),
    ]);
    const passedFirst = verdict.relatedObjects.toSorted((a, b) => RANK[a.compliant] - RANK[b.compliant]);
    const whole = { ...verdict, relatedObjects: lastOfEach(passedFirst) };
    return arrival.doubt ? { ...together([arrival.doubt, whole]), compliant: "Unknown" } : whole;
  };
}

const RANK = { Compliant: 0, Unknown: 1, NonCompliant: 2 };

function flawsOf(policy: Sourced, parts: readonly Part[]): Verdict[] {
  // A hub gives such a policy no status, and a misspelt key must not pass for compliance.
  if (parts.length === 0)
    return [because("unknown", policy.origin(TEMPLATES), { message: "the policy has no policy-templates" })];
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

function deliver(policy: Sourced, part: Part, site: Site): Verdict {
  const { view, templates, cluster } = site;
  if (ocmKindOf(part.object) !== "ConfigurationPolicy")
    return because("unknown", part.origin(["kind"]), {
      message: `templates of kind ${identityOf(part.object).kind || "(none)"} are not evaluated`,
      hint: "read this template's status on the hub",
    });
  const isWritten = (word: string): boolean => fingerprint(part.object).includes(word);
  const judge = (delivered: Sourced, isSensitive: boolean): Verdict =>
    together([
      judgeConfiguration({ policy: delivered, view, templates, isWritten, isSensitive }),
      doubted(slipsInObject(delivered), isSensitive),
    ]);
  if (!part.entry || !rendersTemplates(policy.object)) return judge(part, false);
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
    ? judge(rendering.value, rendering.isSensitive)
    : unrendered(rendering);
}
