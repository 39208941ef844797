import type { Origin, Sourced } from "../core/origin.ts";
import { isList, isMap, type Value } from "../core/value.ts";

/** An object as one destination is sent it: directly, or unwrapped from a policy. */
export interface Placed extends Sourced {
  /**
   * Only `applied` objects grant anything: those sent directly or by an `enforce` policy. An
   * `inform` policy only expects its objects, and `mustnothave` forbids them.
   */
  readonly intent: "applied" | "expected" | "forbidden";
  /** The path of the root that it comes from. */
  readonly root: string;
  readonly via?: Carrier;
  /** Some of its values are templates, which only a hub or a cluster can work out. */
  readonly hasTemplates?: boolean;
}

/** The policy that carries an object, with its settings after every override. */
export interface Carrier {
  /** `NAMESPACE/NAME` of the Policy, or the name of a bare ConfigurationPolicy. */
  readonly policy: string;
  readonly template: string;
  /** Under `musthave` the object is a fragment: it need not be complete, and adds to what is there. */
  readonly complianceType: "musthave" | "mustonlyhave" | "mustnothave";
  readonly remediationAction: "inform" | "enforce";
  readonly pruneObjectBehavior: "None" | "DeleteIfCreated" | "DeleteAll";
  /** Set when the namespace comes from a `namespaceSelector`, even one that selects none that is known. */
  readonly usesNamespaceSelector?: boolean;
  /** The origin of the ConfigurationPolicy. */
  readonly origin: Origin;
}

/** Whether an object may leave fields out: it is a pattern to compare with, or adds to what is there. */
export function isFragment({ via }: Placed): boolean {
  return via !== undefined && via.complianceType !== "mustonlyhave";
}

/** Whether text is filled in on the hub or the cluster, and so cannot be judged offline. */
export function isTemplated({ via, hasTemplates = true }: Placed, text: string): boolean {
  return via !== undefined && hasTemplates && text.includes("{{");
}

/** Whether any key or string in a value matches the way that a template opens. */
export function holdsTemplate(value: Value | undefined, opening: RegExp): boolean {
  if (typeof value === "string") return opening.test(value);
  if (isList(value)) return value.some((item) => holdsTemplate(item, opening));
  return (
    isMap(value) && Object.keys(value).some((key) => opening.test(key) || holdsTemplate(value[key], opening))
  );
}
