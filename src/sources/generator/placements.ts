import { identityOf } from "../../core/identity.ts";
import { causedBy, wrapping, type Origin, type Sourced } from "../../core/origin.ts";
import { sameValue, type ValueMap } from "../../core/value.ts";
import { PLACEMENT_APIS, type PlacementKind } from "./api.ts";
import type { Report } from "./report.ts";
import type { PlacedSubject } from "./subjects.ts";

const SELECTOR_PATHS = {
  Placement: ["spec", "predicates", 0, "requiredClusterSelector", "labelSelector"],
  PlacementRule: ["spec", "clusterSelector"],
} as const;

/** A cluster that is briefly out of reach must keep its policies. */
const TOLERATIONS = ["unavailable", "unreachable"].map((taint) => ({
  key: `${PLACEMENT_APIS.Placement.group}/${taint}`,
  operator: "Exists",
}));

interface Selection {
  readonly selector: Sourced;
  readonly key: string;
}

/** Gives each subject its placement, making or copying one where that is needed. */
export class Placements {
  /** The subjects of each placement, by its name. */
  readonly subjects = new Map<string, PlacedSubject[]>();
  readonly #made = new Map<string, Sourced>();
  readonly #copied = new Set<string>();
  readonly #latestBySelector = new Map<string, string>();
  readonly #kind: PlacementKind;
  readonly #namespace: string;
  readonly #report: Report;

  constructor(kind: PlacementKind, namespace: string, report: Report) {
    this.#kind = kind;
    this.#namespace = namespace;
    this.#report = report;
  }

  get objects(): Sourced[] {
    return [...this.#made.values()];
  }

  place(subject: PlacedSubject): void {
    const name = this.#placementFor(subject);
    if (name === undefined) return;
    const others = this.subjects.get(name);
    if (others) others.push(subject);
    else this.subjects.set(name, [subject]);
  }

  #placementFor(subject: PlacedSubject): string | undefined {
    const { source } = subject;
    if (!source) return this.#generate(subject, everywhere(subject, this.#kind));
    if (source.way === "selector") return this.#generate(subject, source);
    if (source.way === "reference") return source.name;
    const placement = source.way === "file" ? source.load() : undefined;
    return placement && this.#copy(placement, source.origin);
  }

  #copy(placement: Sourced, origin: Origin): string {
    const { name } = identityOf(placement.object);
    if (!this.#copied.has(name)) this.#add(name, placement, origin);
    else if (!sameValue(this.#made.get(name)?.object, placement.object)) {
      this.#report.warn(origin, [], {
        rule: "generator/duplicate-placement",
        message: `an earlier file holds a different placement named ${name}, and that one is used`,
        hint: "rename the placement in one of the files",
      });
    }
    this.#copied.add(name);
    return name;
  }

  #generate(subject: PlacedSubject, selection: Selection): string {
    const chosen = subject.written.placement?.name;
    const shared = chosen ? undefined : subject.sharedName;
    const reusable = shared && this.#latestBySelector.get(selection.key);
    if (reusable) return reusable;
    const count = this.#latestBySelector.size;
    if (shared && count > 0) this.#warnOfSeparateRule(subject);
    const name = chosen || (shared ? `${shared}${count > 0 ? count + 1 : ""}` : `placement-${subject.name}`);
    this.#latestBySelector.set(selection.key, name);
    const object = placementObject(
      this.#kind,
      { name, namespace: this.#namespace },
      selection.selector.object,
    );
    const origin = wrapping(causedBy(selection.selector.origin), () => [
      [SELECTOR_PATHS[this.#kind], selection.selector.origin],
    ]);
    this.#add(name, { object, origin }, causedBy(subject.origin, "placement", "name"));
    return name;
  }

  #warnOfSeparateRule({ source }: PlacedSubject): void {
    if (source?.field !== "clusterSelector") return;
    this.#report.warn(source.origin, [], {
      rule: "generator/separate-placement-rule",
      message:
        "this selector gets its own PlacementRule; upstream's generator reuses an earlier, different one",
      hint: "check that these are the clusters you mean, and set placement.name here to confirm it",
    });
  }

  #add(name: string, placement: Sourced, namedAt: Origin): void {
    if (!this.#made.has(name)) {
      this.#made.set(name, placement);
      return;
    }
    this.#report.error(namedAt, [], {
      rule: "generator/duplicate-placement",
      message: `two placements would be named ${name}`,
      hint: `rename one; to share a placement, set placement.name in the defaults or use placementName: ${name}`,
    });
  }
}

function everywhere({ written, unselected }: PlacedSubject, kind: PlacementKind): Selection {
  // Upstream copies an empty selector as it stands, and tells it apart from having none.
  return kind === "Placement" && written.placement?.labelSelector
    ? { selector: { object: {}, origin: unselected }, key: "{}" }
    : { selector: { object: { matchExpressions: [] }, origin: unselected }, key: "" };
}

function placementObject(kind: PlacementKind, metadata: ValueMap, selector: ValueMap): ValueMap {
  const { group, version } = PLACEMENT_APIS[kind];
  const spec: ValueMap =
    kind === "Placement"
      ? { predicates: [{ requiredClusterSelector: { labelSelector: selector } }], tolerations: TOLERATIONS }
      : { clusterSelector: selector };
  return { apiVersion: `${group}/${version}`, kind, metadata, spec };
}
