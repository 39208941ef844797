import {
  answerEach,
  granted,
  knownOf,
  missingRoles,
  NEVER_SEEN,
  viewsOf,
  vocabularyOf,
} from "../../../apis/rbac/answers.ts";
import { grantsFor, namespaceOf } from "../../../apis/rbac/authorize.ts";
import { effectivePermissions } from "../../../apis/rbac/permissions.ts";
import { requestSpelt } from "../../../apis/rbac/spelling.ts";
import type { Fleet } from "../../../model/fleet.ts";
import type { Questions } from "../../../model/questions.ts";
import type { CanIResult, ListResult } from "../../../model/results/access.ts";
import { answerOn, moreFor, overall } from "./dependence.ts";

export function canI(fleet: Fleet, { caller, spelling }: Questions["can-i"]["question"]): CanIResult {
  const views = viewsOf(fleet);
  const request = requestSpelt(spelling, vocabularyOf(views));
  const answers = answerEach(views, (view) => {
    const { allowed, certain, evidence, complete, unseen } = answerOn(view, caller, request);
    const missing = allowed ? [] : missingRoles(grantsFor(view.rbac, caller, namespaceOf(request)));
    return {
      allowed,
      certain,
      request,
      grants: evidence.map(granted),
      unseen: [...unseen, ...missing],
      complete,
    };
  }).toSorted((a, b) => Number(b.allowed) - Number(a.allowed));
  return { ...caller, ...overall(answers), answers, unseen: NEVER_SEEN };
}

/** All that a caller may do in a namespace; without one, in every scope. */
export function listPermissions(
  fleet: Fleet,
  { caller, namespace }: Questions["can-i --list"]["question"],
): ListResult {
  const answers = answerEach(viewsOf(fleet), (view) => {
    const grants = grantsFor(view.rbac, caller, namespace);
    const { complete, unseen } = knownOf(view, moreFor(view, caller, namespace));
    return {
      grants: effectivePermissions(grants).map(granted),
      unseen: [...unseen, ...missingRoles(grants)],
      complete,
    };
  });
  return { ...caller, answers, unseen: NEVER_SEEN };
}
