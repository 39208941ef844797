// Which roles, accounts and namespaces can be taken to exist.
import { append } from "../../core/groups.ts";
import { identityOf } from "../../core/identity.ts";
import { closest } from "../../core/suggest.ts";
import { looksTemplated, type Rbac, type RoleName } from "./model.ts";

const KINDS = new Set(["Role", "ClusterRole", "ServiceAccount", "Namespace"]);

/** A suggestion compares a name with every known one, so only this many are made. */
const MOST_SUGGESTIONS = 200;

const PROVIDED_NAMESPACES =
  /^(kube-|openshift(-|$)|open-cluster-management|cnrm-system$|gke-|config-management-)/;
const PROVIDED_PREFIXES = /^(system:|open-cluster-management:|openshift-|cnrm-|gce:|eks:)/;
const OPENSHIFT_ROLES = new Set([
  ..."basic-user cluster-debugger cluster-reader cluster-status self-access-reviewer self-provisioner".split(
    " ",
  ),
  ..."sudoer storage-admin registry-admin registry-editor registry-viewer cluster-monitoring-view".split(" "),
  ..."monitoring-edit monitoring-rules-edit monitoring-rules-view alert-routing-edit".split(" "),
]);

export function isProvidedNamespace(namespace: string): boolean {
  return PROVIDED_NAMESPACES.test(namespace);
}

/** Whether a common distribution or add-on installs a role of this name. */
export function isProvidedRole({ kind, namespace, name }: RoleName): boolean {
  return kind === "Role"
    ? isProvidedNamespace(namespace)
    : PROVIDED_PREFIXES.test(name) || OPENSHIFT_ROLES.has(name);
}

/** What Kubernetes ships, and what the sources apply or expect. An object that is rejected has its own finding. */
export class DeclaredNames {
  /** Names, by kind and namespace. */
  readonly #names = new Map<string, Set<string>>();
  /** Namespaces, by kind and name. */
  readonly #namespaces = new Map<string, string[]>();
  readonly #unnamed = new Set<string>();
  #suggestions = 0;

  constructor({ objects, roles }: Rbac) {
    for (const role of roles.values()) this.#add(role);
    for (const { object, intent } of objects) {
      if (intent === "forbidden" || !KINDS.has(object.kind as string)) continue;
      const { kind, namespace, name } = identityOf(object);
      if (looksTemplated(name)) this.#unnamed.add(kind);
      else
        this.#add({
          kind,
          name,
          namespace: kind === "ClusterRole" || looksTemplated(namespace) ? "" : namespace,
        });
    }
  }

  /** An object written without a namespace may be installed into any. */
  has({ kind, namespace, name }: RoleName): boolean {
    return [namespace, ""].some((one) => this.#names.get(`${kind}/${one}`)?.has(name));
  }

  hasNamespace(name: string): boolean {
    return this.has({ kind: "Namespace", namespace: "", name });
  }

  /** Whether a template names some object of the kind, which may then be any. */
  hasUnnamed(kind: string): boolean {
    return this.#unnamed.has(kind);
  }

  namespacesOf({ kind, name }: RoleName): readonly string[] {
    return this.#namespaces.get(`${kind}/${name}`) ?? [];
  }

  closest({ kind, namespace, name }: RoleName): string | undefined {
    const known = this.#names.get(`${kind}/${namespace}`);
    return known && this.#suggestions++ < MOST_SUGGESTIONS ? closest(name, known) : undefined;
  }

  #add({ kind, namespace, name }: RoleName): void {
    const key = `${kind}/${namespace}`;
    this.#names.set(key, (this.#names.get(key) ?? new Set<string>()).add(name));
    append(this.#namespaces, `${kind}/${name}`, namespace);
  }
}
