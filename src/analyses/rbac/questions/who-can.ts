import {
  answerEach,
  knownOf,
  missingRolesIn,
  NEVER_SEEN,
  reached,
  viewsOf,
  vocabularyOf,
} from "../../../apis/rbac/answers.ts";
import { namespaceOf } from "../../../apis/rbac/authorize.ts";
import { routesToRequest, secretReaders } from "../../../apis/rbac/goals.ts";
import { buildGraph } from "../../../apis/rbac/graph.ts";
import { CHAIN_READS } from "../../../apis/rbac/reads.ts";
import { requestSpelt } from "../../../apis/rbac/spelling.ts";
import { describeRequest, type AccessRequest, type Spelling } from "../../../model/access.ts";
import type { Fleet } from "../../../model/fleet.ts";
import type { WhoCanResult } from "../../../model/results/access.ts";

/** Besides the verbs of RBAC it takes `read`, for every way to learn what a Secret holds. */
export function whoCan(fleet: Fleet, spelling: Spelling): WhoCanResult {
  const views = viewsOf(fleet);
  const isRead = spelling.verb === "read";
  const request = requestSpelt({ ...spelling, verb: isRead ? "get" : spelling.verb }, vocabularyOf(views));
  const secret = secretOf(request);
  if (isRead && !secret) throw new Error('"read" is for a secret or a passsecret: use get, list or watch');
  const answers = answerEach(views, (view) => {
    const graph = buildGraph(view.rbac);
    const { complete, unseen } = knownOf(view, { reads: CHAIN_READS });
    return {
      question: describeRequest({ ...request, verb: spelling.verb }),
      subjects: reached(
        graph,
        isRead && secret ? secretReaders(graph, secret) : routesToRequest(graph, request),
      ),
      unseen: [...unseen, ...missingRolesIn(view.rbac, namespaceOf(request))],
      complete,
    };
  });
  const wider = secret && !isRead ? ["other verbs and workloads that reveal a Secret: ask who-can read"] : [];
  return { answers, unseen: [...wider, ...NEVER_SEEN] };
}

function secretOf(request: AccessRequest): { namespace: string; name: string } | undefined {
  return "resource" in request && request.resource === "secrets" && request.group === ""
    ? request
    : undefined;
}
