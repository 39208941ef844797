import { namespaceOf, type Request } from "../../../apis/rbac/authorize.ts";
import { secretReaders, whoCan as routesFor } from "../../../apis/rbac/goals.ts";
import { buildGraph } from "../../../apis/rbac/graph.ts";
import { requestSpelt, type Spelling } from "../../../apis/rbac/spelling.ts";
import { describeRequest } from "../../../apis/rbac/wording.ts";
import type { WhoCanResult } from "../../../model/results/access.ts";
import type { Fleet } from "../../../model/fleet.ts";
import { passSecretReaders } from "../../secrets/who-can-read.ts";
import { reached } from "./reached.ts";
import { answerEach, missingRolesIn, NEVER_SEEN, viewsOf, vocabularyOf } from "./views.ts";

const PASS_SECRET = /^passsecrets?(?:\.[^/]*)?(?:\/(.*))?$/i;

/** Besides the verbs of RBAC it takes `read`, for every way to learn what a Secret or a PassSecret holds. */
export function whoCan(fleet: Fleet, spelling: Spelling): WhoCanResult {
  const views = viewsOf(fleet);
  const isRead = spelling.verb === "read";
  const passSecret = isRead && PASS_SECRET.exec(spelling.resource);
  if (passSecret) {
    const name = passSecret[1] || spelling.name;
    if (!name) throw new Error("name the PassSecret, as in passsecret/database");
    return passSecretReaders(fleet, views, { name, namespace: spelling.namespace });
  }
  const request = requestSpelt({ ...spelling, verb: isRead ? "get" : spelling.verb }, vocabularyOf(views));
  const secret = secretOf(request);
  if (isRead && !secret) throw new Error('"read" is for a secret or a passsecret: use get, list or watch');
  const answers = answerEach(views, ({ rbac }) => {
    const graph = buildGraph(rbac);
    return {
      question: describeRequest({ ...request, verb: spelling.verb }),
      subjects: reached(graph, isRead && secret ? secretReaders(graph, secret) : routesFor(graph, request)),
      unseen: missingRolesIn(rbac, namespaceOf(request)),
    };
  });
  const wider = secret && !isRead ? ["other verbs and workloads that reveal a Secret: ask who-can read"] : [];
  return { answers, unseen: [...wider, ...NEVER_SEEN] };
}

function secretOf(request: Request): { namespace: string; name: string } | undefined {
  return "resource" in request && request.resource === "secrets" && request.group === ""
    ? request
    : undefined;
}
