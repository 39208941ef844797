// The verdict on one object that a definition names, or that a selector chose.
import { identityOf } from "../../core/identity.ts";
import { sameValue, stringAt, type Path, type ValueMap } from "../../core/value.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";
import type { ClusterView, DryRun } from "./cluster.ts";
import type { Difference } from "./compare.ts";
import { serverRules } from "./server.ts";
import { describeName, fieldsOf, nameOf, type Definition } from "./showing.ts";
import {
  asExpected,
  because,
  NOTHING_WRONG,
  together,
  type Statement,
  type Verdict,
} from "../../model/verdict.ts";
import { compareObject, type ObjectComparison } from "./whole-object.ts";

export function complianceTypeOf(entry: ValueMap, field = "complianceType"): string | undefined {
  return stringAt(entry, field)?.toLowerCase() || undefined;
}

export function judgeNamed(definition: Definition, view: ClusterView): Verdict {
  const answer = view.lookup(identityOf(definition.object));
  if (answer.status === "unknown") return unreadable(definition, answer.cause);
  const [live] = answer.status === "found" ? answer.objects : [];
  const object = nameOf(definition.object, definition);
  if (complianceTypeOf(definition.entry) === "mustnothave")
    return live ? forbidden(definition, live, "delete") : asExpected(object);
  if (live) return judgePresent(definition, live, view);
  const message = `${describeName(object)} is missing`;
  return because("missing", definition.origin([]), { message, object, enforcing: "create" });
}

export function unreadable(definition: Definition, cause: string, upstream?: Statement["upstream"]): Verdict {
  const object = nameOf(definition.object, definition);
  const message = `${describeName(object)} cannot be read${definition.isPublic ? "" : `: ${cause}`}`;
  return because("unknown", definition.origin([]), { message, object, ...(upstream && { upstream }) });
}

export function forbidden(definition: Definition, live: ValueMap, enforcing?: "delete"): Verdict {
  const object = nameOf(live, definition);
  const message = `${describeName(object)} exists, but must not`;
  return because("forbidden", definition.origin([]), { message, object, ...(enforcing && { enforcing }) });
}

export function judgePresent(definition: Definition, live: ValueMap, view: ClusterView): Verdict {
  const type = complianceTypeOf(definition.entry);
  const isMetadataExact =
    (complianceTypeOf(definition.entry, "metadataComplianceType") ?? type) === "mustonlyhave";
  const rules = { ...serverRules(live, view), isExact: type === "mustonlyhave", isFinal: false };
  const comparison = compareObject(definition.object, live, rules, isMetadataExact);
  const isAskable =
    comparison.differences.some(isEnforceable) &&
    !comparison.differences.some(({ doubt }) => doubt === "sealed");
  const dryRun = isAskable
    ? view.dryRun(
        live,
        comparison.merged,
        comparison.differences.every(({ doubt }) => doubt),
      )
    : undefined;
  const differences = settled(comparison.differences, dryRun);
  const certain = differences.filter(({ doubt }) => !doubt);
  const verdict =
    differences.length === 0
      ? matching(definition, live, comparison)
      : certain.length > 0
        ? mismatch(definition, live, certain, dryRun)
        : undecided(definition, live, differences);
  return rules.isExact ? verdict : together([verdict, furtherGrants(definition, live, view)]);
}

function isEnforceable({ path }: Difference): boolean {
  return path[0] !== "status";
}

/** Leaves what the server would really change. It has no say on `status`. */
function settled(differences: readonly Difference[], dryRun: DryRun | undefined): readonly Difference[] {
  if (!dryRun) return differences;
  const status = differences.filter((each) => !isEnforceable(each));
  if (dryRun.status === "accepted" && dryRun.changed.length === 0) return status;
  const changed = dryRun.status === "accepted" ? dryRun.changed : [];
  const sent = differences.filter(isEnforceable);
  const shown = sent.filter(({ path, doubt }) => !doubt || changed.some((other) => startsWith(other, path)));
  return [...(shown.length > 0 ? shown : sent).map((each) => ({ ...each, doubt: undefined })), ...status];
}

function startsWith(path: Path, prefix: Path): boolean {
  return sameValue(path.slice(0, prefix.length), prefix);
}

export function matching(
  definition: Definition,
  live: ValueMap,
  { falseAlarm }: Pick<ObjectComparison, "falseAlarm">,
): Verdict {
  const object = nameOf(live, definition);
  if (!falseAlarm) return asExpected(object);
  const note = because("note", definition.origin([]), {
    message: `${describeName(object)} is as specified, though a hub would not say so`,
    object,
    upstream: { compliant: "NonCompliant", reason: falseAlarm },
  });
  return together([asExpected(object), note]);
}

/** Why upstream would see none of the differences, if that is so. */
export function missedUpstream(differences: readonly Difference[]): string | undefined {
  return differences.every((each) => each.missedUpstream) ? differences[0]?.missedUpstream : undefined;
}

function mismatch(
  definition: Definition,
  live: ValueMap,
  differences: readonly Difference[],
  dryRun: DryRun | undefined,
): Verdict {
  const object = nameOf(live, definition);
  const reason = missedUpstream(differences);
  return because("mismatch", definition.origin([]), {
    message: `${describeName(object)} is not as specified`,
    object,
    fields: fieldsOf(differences, definition, live),
    ...(differences.some(isEnforceable)
      ? remedy(definition, dryRun)
      : { hint: "status is compared, but never enforced" }),
    ...(reason && { upstream: { compliant: "Compliant", reason } }),
  });
}

function remedy(
  { entry, object }: Definition,
  dryRun: DryRun | undefined,
): Pick<Statement, "enforcing" | "hint"> {
  // What was found by a search is never enforced.
  if (!identityOf(object).name) return {};
  if (entry.recreateOption === "Always") return { enforcing: "recreate" };
  if (dryRun?.status !== "refused") return { enforcing: "update" };
  if (dryRun.reason !== "Invalid") return { hint: `the server refuses the update (${dryRun.reason})` };
  if (entry.recreateOption === "IfRequired") return { enforcing: "recreate" };
  return {
    hint: "the server refuses the update as invalid; if a field is immutable, set recreateOption: IfRequired",
  };
}

export function undecided(
  definition: Definition,
  live: ValueMap,
  differences: readonly Difference[],
): Verdict {
  const object = nameOf(live, definition);
  const isSealed = differences.some(({ doubt }) => doubt === "sealed");
  return because("unknown", definition.origin([]), {
    message: isSealed
      ? `${describeName(object)} cannot be compared, as the snapshot withholds its secret values`
      : `${describeName(object)} differs only in what the API server may default or drop`,
    hint: isSealed
      ? "set FLEETWARD_SNAPSHOT_KEY for both snapshot and audit, or audit the live cluster"
      : "make the definition spell these fields as the server does, or allow a dry-run update",
    object,
    fields: fieldsOf(differences, definition, live),
  });
}

/** `musthave` on a role or a binding passes however much more it grants. */
function furtherGrants(definition: Definition, live: ValueMap, view: ClusterView): Verdict {
  if (identityOf(live).group !== RBAC_GROUP) return NOTHING_WRONG;
  const rules = { ...serverRules(live, view), isExact: true, isFinal: false };
  const extra = compareObject(definition.object, live, rules, false).differences.filter(
    ({ path: [field = ""], isItem, actual }) =>
      (field === "rules" || field === "subjects") &&
      Object.hasOwn(definition.object, field) &&
      isItem &&
      actual !== undefined,
  );
  if (extra.length === 0) return NOTHING_WRONG;
  const object = nameOf(live, definition);
  return because("note", definition.origin([]), {
    message: `${describeName(object)} grants more than the policy lists, which musthave tolerates`,
    hint: "use mustonlyhave to forbid the rest",
    object,
    fields: fieldsOf(extra, definition, live),
  });
}
