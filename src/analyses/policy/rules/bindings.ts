import { describeObject, identityOf } from "../../../core/identity.ts";
import { listAt, stringAt, type Path } from "../../../core/value.ts";
import type { Placed } from "../../../model/placed.ts";
import type { Rule } from "../../../model/rule.ts";
import { absence, hubReferenceTo, type Hub } from "./hub.ts";

export const danglingBinding: Rule<Hub> = {
  id: "policy/dangling-binding",
  severity: "error",
  title: "A binding or policy set names something that is not in the sources",
  explanation:
    "The hub accepts it and places nothing, so the policy that was meant is silently not in force. Where a root is partial, a missing policy or set is a warning. A missing placement is an error only in a complete root that has other placements in that namespace; otherwise it is just unknown (`placement/not-in-sources`).",
  fix: "Correct the name. A binding, its placement and its subjects must share one namespace.",
  nist: ["CM-6"],
  *check(hub) {
    const placed = new Set(hub.objects.filter(isPlacement).map(({ object }) => identityOf(object).namespace));
    for (const source of hub.objects) {
      const { namespace } = identityOf(source.object);
      for (const [path, kind, name] of referencesIn(source)) {
        const mayBeElsewhere = path[0] === "placementRef" && !(hub.isComplete && placed.has(namespace));
        const absent = mayBeElsewhere ? undefined : absence(hub, kind, namespace, name);
        const message = `${describeObject(source.object)} names ${kind} ${name}, which is not in the sources`;
        if (absent) yield { ...absent, source, path, message };
      }
    }
  },
};

export function isPlacement({ object: { kind } }: Placed): boolean {
  return kind === "Placement" || kind === "PlacementRule";
}

function referencesIn({ object }: Placed): [Path, kind: string, name: string][] {
  if (object.kind === "PolicySet") {
    return listAt(object, "spec", "policies").map((_, i) => [
      ["spec", "policies", i],
      "Policy",
      stringAt(object, "spec", "policies", i) ?? "",
    ]);
  }
  if (object.kind !== "PlacementBinding") return [];
  const paths: Path[] = [["placementRef"], ...listAt(object, "subjects").map((_, i) => ["subjects", i])];
  return paths.map((at) => [
    [...at, "name"],
    stringAt(object, ...at, "kind") ?? "",
    stringAt(object, ...at, "name") ?? "",
  ]);
}

export const unplaced: Rule<Hub> = {
  id: "policy/unplaced",
  severity: "warning",
  title: "No binding places a policy",
  explanation:
    "A policy that is not bound, directly or through a set, reaches no cluster and reports no violation. A binding with `subFilter: restricted` does not count. It is a note where the root is partial or holds no binding at all, and disabled policies are left alone.",
  fix: "Bind the policy or add it to a bound set; or set `disabled: true` to say that this is meant.",
  nist: ["CM-6"],
  *check({ policies, objects, bound, isComplete }) {
    const hasBindings = objects.some(({ object }) => object.kind === "PlacementBinding");
    for (const source of policies) {
      if (source.isDisabled || bound.has(hubReferenceTo(source.object))) continue;
      yield {
        source,
        path: ["metadata", "name"],
        message: `no PlacementBinding places Policy ${source.name}, so it reaches no cluster`,
        hint: "bind it, add it to a bound PolicySet, or disable it",
        severity: isComplete && hasBindings ? "warning" : "info",
      };
    }
  },
};
