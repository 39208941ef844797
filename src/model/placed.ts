import { extentOf, type Extent } from "../core/extent.ts";
import type { Sourced } from "../core/origin.ts";
import { isList, isMap, nodesOf, type Path, type Value, type ValueMap } from "../core/value.ts";

/** An object as one destination is sent it: directly, or by a deployer. */
export interface Placed extends Sourced {
  /**
   * Only `applied` objects grant anything: those sent directly or by an `enforce` policy. An
   * `inform` policy only expects its objects, and `mustnothave` forbids them.
   */
  readonly intent: "applied" | "expected" | "forbidden";
  /** The path of the root that it comes from. */
  readonly root: string;
  /** The name of that root's environment. Two environments of a root never hold at one place together. */
  readonly environment?: string;
  readonly via?: Hop;
  /** Some of its values are templates, which only a hub or a cluster can work out. */
  readonly hasTemplates?: boolean;
}

/** A deployer on an object's way to its destination. Each deliverer adds its own settings. */
export interface Hop {
  /** The id of the deliverer's row. */
  readonly deliverer: string;
  /** Together these name the deployer in messages, as in `Policy policies/support`. */
  readonly kind: string;
  readonly name: string;
  /** What running text calls it, where that is not its kind. */
  readonly noun?: string;
  /** The object need not be complete: it is a pattern to compare with, or adds to what is there. */
  readonly isFragment: boolean;
  /** It deletes a forbidden object, and does not only report it. */
  readonly deletes?: boolean;
  /** Set when the namespace comes from a selector, even one that selects none that is known. */
  readonly usesNamespaceSelector?: boolean;
  /** It can give a namespace, on the cluster, to an object that has none. */
  readonly picksNamespaces?: boolean;
  /** Differs between two revisions when the same object is sent to a different effect. */
  readonly terms: string;
  /** How the deployer itself came, unless it was sent directly. */
  readonly previous?: Hop;
}

/** The deployers on an object's way, outermost first, each as `policy policies/support`. */
export function hopsTo({ via }: Pick<Placed, "via">): string[] {
  return via ? [...hopsTo({ via: via.previous }), describeHop(via)] : [];
}

export function describeHop({ kind, noun = kind, name }: Hop): string {
  return `${noun} ${name}`;
}

export function isFragment({ via }: Placed): boolean {
  return via?.isFragment ?? false;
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

/** The fields whose values or keys are templates. */
export function templatedPaths({ object, hasTemplates }: Pick<Placed, "object" | "hasTemplates">): Path[] {
  if (!hasTemplates) return [];
  return [...nodesOf(object, [])].flatMap(([path, value]) => {
    if (String(path.at(-1)).includes("{{")) return [path.slice(0, -1)];
    return typeof value === "string" && value.includes("{{") ? [path] : [];
  });
}

/** An object, or fields of it, where any part of its name may be a template. */
export function extentsOf(object: ValueMap, paths?: readonly Path[]): Extent[] {
  const named = Object.entries(extentOf(object)).filter(([, text]) => !String(text).includes("{{"));
  const whole: Extent = Object.fromEntries(named);
  return paths?.map((path) => (path.length > 0 ? { ...whole, path } : whole)) ?? [whole];
}
