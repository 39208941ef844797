import type { Skip } from "../../model/source.ts";

export const UNNAMED_VARIABLES: Skip = { reason: "variable files that no source names", cause: "skipped" };

const OWN_LIST = /(?:^|[{,]|\*\/)[ \t]*"?(?:roles_list|cluster_roles_list|sa_list)"?\s*[=:]/m;
const BINDINGS = /(?:^|[{,]|\*\/)[ \t]*"?bindings"?\s*[=:]/m;

/**
 * Whether a variable file is meant for the RBAC module, judged without parsing so that a broken one
 * still counts. Other modules have `bindings` too, so that name alone is not enough.
 */
export function looksLikeAccessVariables(text: string): boolean {
  return OWN_LIST.test(text) || (BINDINGS.test(text) && /role_?binding|cluster_roles/i.test(text));
}
