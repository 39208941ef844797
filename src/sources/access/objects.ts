import type {
  AccessBinding,
  AccessEntry,
  AccessModel,
  AccessRole,
  AccessScope,
  RoleReference,
  ServiceAccount,
  Word,
} from "../../apis/rbac/access-model.ts";
import { causedBy, wrapping, type Origin, type Sourced } from "../../core/origin.ts";
import { definedFields, mapAt, valueAt, type Path, type ValueMap } from "../../core/value.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";

type Parts = () => (readonly [Path, Origin])[];

interface Draft {
  readonly kind: string;
  readonly name: Word;
  readonly namespace: Word | undefined;
  readonly body: ValueMap;
  /** Where the parts of the body were written. */
  readonly parts: Parts;
}

/** The Kubernetes objects of a model whose selectors are resolved, in an order that can be applied. */
export function accessObjectsOf({ serviceAccounts, roles, bindings }: AccessModel): Sourced[] {
  return [
    ...serviceAccounts.flatMap(accountObjects),
    ...roles.flatMap(roleObjects),
    ...bindings.flatMap(bindingObjects),
  ];
}

function eachNamespace(scope: AccessScope | undefined): readonly (Word | undefined)[] {
  return scope?.namespaces ?? [undefined];
}

function itemParts(key: string, items: readonly Sourced[]): ReturnType<Parts> {
  return items.map(({ origin }, index) => [[key, index], origin]);
}

function accountObjects(account: ServiceAccount): Sourced[] {
  const { name, namespace, automountServiceAccountToken, tokenSecret } = account;
  const draft = { name, namespace, parts: () => [] };
  const made = make(account, {
    ...draft,
    kind: "ServiceAccount",
    body: definedFields({ automountServiceAccountToken }),
  });
  if (tokenSecret === undefined) return [made];
  const annotations = {
    "kubernetes.io/service-account.name": name.object,
    "kubernetes.io/service-account.namespace": namespace.object,
  };
  const metadata = [...account.metadata, { object: { annotations }, origin: causedBy(name.origin) }];
  const body = { type: "kubernetes.io/service-account-token" };
  const secret = { ...draft, kind: "Secret", name: { ...name, object: tokenSecret }, body };
  return [made, make({ ...account, metadata }, secret)];
}

function roleObjects(role: AccessRole): Sourced[] {
  const { name, scope, rules, aggregationRule } = role;
  // An aggregated role has no `rules` at all: an empty list would fight the controller that fills them.
  const body: ValueMap = aggregationRule
    ? { aggregationRule: aggregationRule.object }
    : { rules: rules.map(({ object }) => object) };
  const parts: Parts = () => [
    ...itemParts("rules", rules),
    [["rules"], causedBy(role.origin, "rules")],
    [["aggregationRule"], aggregationRule?.origin ?? role.origin],
  ];
  const kind = scope ? "Role" : "ClusterRole";
  return eachNamespace(scope).map((namespace) => make(role, { kind, name, namespace, body, parts }));
}

function bindingObjects(binding: AccessBinding): Sourced[] {
  const kind = binding.scope ? "RoleBinding" : "ClusterRoleBinding";
  const subjects = binding.subjects.map(({ object }) => object);
  return eachNamespace(binding.scope).flatMap((namespace) =>
    binding.roles.map((role) =>
      make(binding, {
        kind,
        name: bindingName(binding, role),
        namespace,
        body: { roleRef: { apiGroup: RBAC_GROUP, kind: role.kind, name: role.name.object }, subjects },
        parts: () => [[["roleRef"], causedBy(role.name.origin)], ...itemParts("subjects", binding.subjects)],
      }),
    ),
  );
}

/** The RBAC module's names, so that objects it made are taken over and not made again. */
function bindingName({ naming, scope }: AccessBinding, role: RoleReference): Word {
  if (naming.exact) return naming.text;
  const ending = role.kind === "Role" ? "-role" : "-cluster-role";
  // The role is what tells one object of the entry from the next, and unlike a prefix it is always written.
  return { ...role.name, object: `${role.name.object}-${naming.text.object}${scope ? ending : ""}` };
}

function make(entry: AccessEntry, { kind, name, namespace, body, parts }: Draft): Sourced {
  const metadata = definedFields({
    name: name.object,
    namespace: namespace?.object,
    labels: merged(entry, "labels"),
    annotations: merged(entry, "annotations"),
  });
  const apiVersion = kind.includes("Role") ? `${RBAC_GROUP}/v1` : "v1";
  const origin = wrapping(causedBy(entry.origin), () => [
    [["metadata", "name"], name.origin],
    [["metadata", "namespace"], namespace?.origin ?? entry.origin],
    [["metadata"], (path) => metadataOrigin(entry, path)],
    ...parts(),
  ]);
  return { object: { apiVersion, kind, metadata, ...body }, origin };
}

function merged({ metadata }: AccessEntry, key: string): ValueMap | undefined {
  if (!metadata.some(({ object }) => key in object)) return undefined;
  const pairs = metadata.flatMap(({ object }) => Object.entries(mapAt(object, key)));
  return pairs.length === 0 ? undefined : Object.fromEntries(pairs);
}

function metadataOrigin({ metadata, origin }: AccessEntry, path: Path): ReturnType<Origin> {
  const layer = metadata.findLast(({ object }) => path.length > 0 && valueAt(object, ...path) !== undefined);
  return layer?.origin(path) ?? origin([]);
}
