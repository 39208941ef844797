// The namespaces and objects that an entry of `object-templates` is about.
import { identityOf, isDeleted } from "../../core/identity.ts";
import { isLabelKey, isLabelValue } from "../../core/names.ts";
import type { Sourced } from "../../core/origin.ts";
import { labelsOf, matchesSelector, SELECTOR_OPERATORS, type LabelRequirement } from "../../core/selector.ts";
import { listAt, stringAt, valueAt, type Value, type ValueMap } from "../../core/value.ts";
import { requirementsOf, selectorOf } from "../../apis/ocm/selectors.ts";
import type { Query } from "../../apis/ocm/templates/ports.ts";
import { selectNamespaces } from "../../apis/ocm/unwrap/namespaces.ts";
import type { ClusterView } from "./cluster.ts";
import { because, type Verdict } from "../../model/verdict.ts";

const SELECTOR = ["spec", "namespaceSelector"];
const NAMESPACES = { apiVersion: "v1", kind: "Namespace", namespace: "", name: "" };
/** What Go's `filepath.Match` takes: every bracket closed and not empty, and no backslash at the end. */
const GLOB = /^(?:[^[\\]|\\.|\[\^?(?:[^\]\\]|\\.)+\])*$/;

export function hasNamespaceSelector(policy: ValueMap): boolean {
  return selectNamespaces(valueAt(policy, ...SELECTOR), new Map()) !== undefined;
}

/** The names that a ConfigurationPolicy's selector chooses, or why it cannot choose. */
export function chooseNamespaces({ object, origin }: Sourced, view: ClusterView): string[] | Verdict {
  if (!hasNamespaceSelector(object)) return [];
  const selector = valueAt(object, ...SELECTOR);
  const patterns = [...listAt(selector, "include"), ...listAt(selector, "exclude")];
  const isMalformed = patterns.some((pattern) => typeof pattern !== "string" || !GLOB.test(pattern));
  const flaw = isMalformed ? "a pattern is malformed" : flawOf(selector);
  if (flaw)
    return because("error", origin(SELECTOR), { message: `the namespaceSelector is invalid: ${flaw}` });
  const answer = view.lookup(NAMESPACES);
  if (answer.status === "unknown")
    return because("unknown", origin(SELECTOR), {
      message: `the namespaceSelector cannot be applied: ${answer.cause}`,
    });
  const skipsTerminating = stringAt(selector, "terminatingInclusion") === "Never";
  const known = new Map(
    (answer.status === "found" ? answer.objects : [])
      .filter((namespace) => !(skipsTerminating && isTerminating(namespace)))
      .map((namespace) => [identityOf(namespace).name, labelsOf(namespace)]),
  );
  return (selectNamespaces(selector, known)?.names ?? []).filter((name) => known.has(name));
}

/** The objects that an entry's objectSelector chooses in one namespace, or why it cannot choose. */
export function chooseObjects(
  { object, origin }: Sourced,
  query: Query,
  { view, isSensitive }: { readonly view: ClusterView; readonly isSensitive: boolean },
): ValueMap[] | Verdict {
  const flaw = flawOf(object.objectSelector);
  if (flaw)
    return because("error", origin(["objectSelector"]), {
      message: `the objectSelector is invalid: ${flaw}`,
    });
  const answer = view.lookup(query);
  if (answer.status === "unknown")
    return because("unknown", origin(["objectSelector"]), {
      // The cause names the namespace, which may have come from a Secret.
      message: `the objectSelector cannot be applied: ${isSensitive ? "its list fails" : answer.cause}`,
    });
  const selector = selectorOf(object.objectSelector);
  return answer.status === "found"
    ? answer.objects.filter((each) => matchesSelector(selector, labelsOf(each)))
    : [];
}

function isTerminating(namespace: ValueMap): boolean {
  return isDeleted(namespace) || valueAt(namespace, "status", "phase") === "Terminating";
}

function flawOf(selector: Value | undefined): string | undefined {
  return requirementsOf(selector).map(flawOfRequirement).find(Boolean);
}

function flawOfRequirement({ key, operator, values = [] }: LabelRequirement): string | undefined {
  if (!SELECTOR_OPERATORS.includes(operator))
    return `an operator is not one of ${SELECTOR_OPERATORS.join(", ")}`;
  if (operator.endsWith("In") !== values.length > 0)
    return `${operator} ${values.length > 0 ? "takes no" : "needs"} values`;
  return isLabelKey(key) && values.every(isLabelValue)
    ? undefined
    : "a label is not one that Kubernetes takes";
}
