// Most namespaces keep to themselves, so a search for chains between sources can leave them out.
import { identityOf } from "../../core/identity.ts";
import type { Placed } from "../../model/placed.ts";
import { storedName } from "./admit.ts";
import { readSubjects } from "./read.ts";
import { accountGroupNamespace } from "./subjects.ts";

/**
 * The objects by which one root can add to what another grants: all that is cluster-wide, the namespaces that
 * several roots share, and those at either end of a binding that names another namespace's accounts.
 */
export function crossingParts(objects: readonly Placed[]): Placed[] {
  const open = new Set(["", "kube-system"]);
  const firstRoots = new Map<string, string>();
  for (const placed of objects) {
    const scope = storedName(placed)?.namespace;
    if (scope === undefined) continue;
    if (!firstRoots.has(scope)) firstRoots.set(scope, placed.root);
    if (firstRoots.get(scope) !== placed.root) open.add(scope);
    for (const { subject } of readSubjects(placed.object, scope, undefined)) {
      const home = accountGroupNamespace(subject) ?? subject.namespace;
      if (home !== "" && home !== scope) open.add(home).add(scope);
    }
  }
  return objects.filter((placed) => open.has((storedName(placed) ?? identityOf(placed.object)).namespace));
}
