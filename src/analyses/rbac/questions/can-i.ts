import { authorize, grantsFor, namespaceOf, type Caller } from "../../../apis/rbac/authorize.ts";
import { effectivePermissions } from "../../../apis/rbac/permissions.ts";
import { requestSpelt, type Spelling } from "../../../apis/rbac/spelling.ts";
import type { CanIResult, ListResult } from "../../../model/results/access.ts";
import type { Fleet } from "../../../model/fleet.ts";
import { answerEach, granted, missingRoles, NEVER_SEEN, viewsOf, vocabularyOf } from "./views.ts";

export function canI(fleet: Fleet, caller: Caller, spelling: Spelling): CanIResult {
  const views = viewsOf(fleet);
  const request = requestSpelt(spelling, vocabularyOf(views));
  const answers = answerEach(views, ({ rbac }) => {
    const { allowed, evidence } = authorize(rbac, caller, request);
    const unseen = allowed ? [] : missingRoles(grantsFor(rbac, caller, namespaceOf(request)));
    return { allowed, request, grants: evidence.map(granted), unseen };
  }).toSorted((a, b) => Number(b.allowed) - Number(a.allowed));
  const allowed = answers.some((answer) => answer.allowed);
  const certain = allowed || answers.every(({ complete }) => complete);
  return { ...caller, allowed, certain, answers, unseen: NEVER_SEEN };
}

/** All that a caller may do in a namespace; without one, in every scope. */
export function listPermissions(fleet: Fleet, caller: Caller, namespace: string | undefined): ListResult {
  const answers = answerEach(viewsOf(fleet), ({ rbac }) => {
    const grants = grantsFor(rbac, caller, namespace);
    return { grants: effectivePermissions(grants).map(granted), unseen: missingRoles(grants) };
  });
  return { ...caller, answers, unseen: NEVER_SEEN };
}
