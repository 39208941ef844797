import { identityOf } from "../../core/identity.ts";
import type { Rendered } from "../../model/rendered.ts";
import type { ValueMap } from "../../core/value.ts";

// Every build runs these tests, so this file imports nothing else of the folder.

/** Any version counts, so that a wrong one gets a message instead of passing for a manifest. */
export function isAccessObject(object: ValueMap): boolean {
  return object["kind"] === "Access" && identityOf(object).group === "fleetward.dev";
}

export function holdsAccess({ objects }: Rendered): boolean {
  return objects.some(({ object }) => isAccessObject(object));
}

export function isVariableFile(path: string): boolean {
  return /\.tfvars(\.json)?$/.test(path);
}

const OWN_LIST = /(?:^|[{,]|\*\/)[ \t]*"?(?:roles_list|cluster_roles_list|sa_list)"?\s*[=:]/m;
const BINDINGS = /(?:^|[{,]|\*\/)[ \t]*"?bindings"?\s*[=:]/m;

/**
 * Whether a variable file is meant for the RBAC module, judged without parsing so that a broken one
 * still counts. Other modules have `bindings` too, so that name alone is not enough.
 */
export function looksLikeAccessVariables(text: string): boolean {
  return OWN_LIST.test(text) || (BINDINGS.test(text) && /role_?binding|cluster_roles/i.test(text));
}
