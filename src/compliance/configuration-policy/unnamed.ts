// A definition without a name is a search: it is looked for, and never enforced.
import { identityOf } from "../../core/identity.ts";
import { withField, type ValueMap } from "../../core/value.ts";
import type { ClusterView } from "./cluster.ts";
import {
  complianceTypeOf,
  forbidden,
  judgePresent,
  matching,
  missedUpstream,
  undecided,
  unreadable,
} from "./named.ts";
import { serverRules } from "./server.ts";
import { describeName, fieldsOf, nameOf, type Definition } from "./showing.ts";
import { asExpected, because, together, type Verdict } from "../../model/verdict.ts";
import { compareObject, type ObjectComparison } from "./whole-object.ts";

interface Candidate extends Omit<ObjectComparison, "merged"> {
  readonly live: ValueMap;
}

const FAILED_LIST = {
  compliant: "Compliant",
  reason: "it takes a list that fails for an empty one",
} as const;

export function judgeUnnamed(definition: Definition, view: ClusterView): Verdict {
  const isForbidden = complianceTypeOf(definition.entry) === "mustnothave";
  const answer = view.lookup(identityOf(definition.object));
  if (answer.status === "unknown")
    return unreadable(
      definition,
      answer.cause,
      isForbidden && answer.cause.endsWith("denied") ? FAILED_LIST : undefined,
    );
  const objects = answer.status === "found" ? answer.objects : [];
  const candidates = objects.map(searchFor(definition, view));
  if (isForbidden) return judgeForbidden(definition, candidates);
  const matches = candidates.filter(({ differences }) => differences.length === 0);
  const [first] = matches;
  if (!first) return noMatch(definition, candidates);
  const falseAlarm = matches.every((match) => match.falseAlarm) ? first.falseAlarm : undefined;
  const verdict = matches.length === 1 ? judgePresent(definition, first.live, view) : undefined;
  if (verdict && (verdict.compliant !== "Compliant" || !falseAlarm)) return verdict;
  return together(matches.map(({ live }) => matching(definition, live, { falseAlarm })));
}

/** For `mustnothave` with an objectSelector: a selected object is forbidden only if it matches the body too. */
export function judgeSelectedForbidden(definition: Definition, live: ValueMap, view: ClusterView): Verdict {
  const unnamed = { ...definition, object: withField(definition.object, ["metadata", "name"], undefined) };
  return (
    offence(definition, searchFor(unnamed, view)(live), "delete") ?? asExpected(nameOf(live, definition))
  );
}

function searchFor({ object, entry }: Definition, view: ClusterView): (live: ValueMap) => Candidate {
  const isExact = complianceTypeOf(entry) === "mustonlyhave";
  const rules = { ...serverRules(object, view), isExact, isFinal: true };
  return (live) => {
    const { differences, falseAlarm } = compareObject(object, live, rules, isExact);
    return { live, differences, falseAlarm };
  };
}

function isUndecided({ differences }: Candidate): boolean {
  return differences.length > 0 && differences.every(({ doubt }) => doubt);
}

function offence(definition: Definition, candidate: Candidate, enforcing?: "delete"): Verdict | undefined {
  const { live, differences, falseAlarm } = candidate;
  if (isUndecided(candidate)) return undecided(definition, live, differences);
  if (differences.length > 0) return undefined;
  const verdict = forbidden(definition, live, enforcing);
  if (!falseAlarm) return verdict;
  const upstream = { compliant: "Compliant", reason: falseAlarm } as const;
  return { ...verdict, reasons: verdict.reasons.map((reason) => ({ ...reason, upstream })) };
}

function judgeForbidden(definition: Definition, candidates: readonly Candidate[]): Verdict {
  const offences = candidates.flatMap((candidate) => offence(definition, candidate) ?? []);
  if (offences.length > 0) return together(offences);
  const object = nameOf(definition.object, definition);
  const reason = candidates.map(({ differences }) => missedUpstream(differences)).find(Boolean);
  if (!reason) return asExpected(object);
  const message = `no ${describeName(object)} matches, though a hub would find one`;
  const upstream = { compliant: "NonCompliant", reason } as const;
  return together([
    asExpected(object),
    because("note", definition.origin([]), { message, object, upstream }),
  ]);
}

function noMatch(definition: Definition, candidates: readonly Candidate[]): Verdict {
  const open = candidates.find(isUndecided);
  if (open) return undecided(definition, open.live, open.differences);
  const [object, at] = [nameOf(definition.object, definition), definition.origin([])];
  const [closest] = candidates.toSorted((a, b) => a.differences.length - b.differences.length);
  if (!closest) return because("missing", at, { message: `there is no ${describeName(object)}`, object });
  const reason = candidates.map(({ differences }) => missedUpstream(differences)).find(Boolean);
  return because("mismatch", at, {
    message: `no ${describeName(object)} is as specified; the closest is ${nameOf(closest.live, definition).name}`,
    object,
    fields: fieldsOf(closest.differences, definition, closest.live),
    ...(reason && { upstream: { compliant: "Compliant", reason } }),
  });
}
