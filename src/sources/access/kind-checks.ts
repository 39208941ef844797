import { errorAt, warningAt, type Finding } from "../../core/finding.ts";
import { isLabelKey, isLabelValue } from "../../core/names.ts";
import type { Sourced } from "../../core/origin.ts";
import type { LabelSelector } from "../../core/selector.ts";
import { listAt, mapAt, stringAt, type Value } from "../../core/value.ts";
import { fieldOf, holdsMap, isFilled, itemsAt } from "./fields.ts";
import { selectorSchema } from "./schema.ts";

type Findings = Generator<Finding>;

/** The mistakes in an `Access` that its schema does not see, mostly fields that need or exclude others. */
export function* checkCombinations(access: Sourced): Findings {
  const common = fieldOf(access, "metadata");
  const entries = (...keys: string[]): Sourced[] =>
    keys.flatMap((key) => itemsAt(fieldOf(access, "spec"), key)).filter(holdsMap);
  const bindings = entries("roleBindings", "clusterRoleBindings");
  const subjects = bindings.flatMap((binding) => itemsAt(binding, "subjects")).filter(holdsMap);

  for (const entry of [common, ...bindings, ...entries("roles", "clusterRoles", "serviceAccounts")])
    yield* checkMetadata(entry);
  for (const entry of entries("roles", "roleBindings")) yield* checkScope(entry, common);
  for (const entry of entries("clusterRoles")) yield* checkClusterRole(entry);
  for (const entry of entries("serviceAccounts")) yield* checkAccount(entry, common);
  for (const entry of entries("users")) yield* checkUser(entry);
  for (const entry of entries("roleBindings")) yield* needs(entry, "a binding", "roles", "clusterRoles");
  for (const entry of bindings) yield* checkNaming(entry);
  for (const subject of subjects) yield* checkSubject(subject, common);
}

export function isSoundSelector(field: Sourced<Value>): field is Sourced<LabelSelector> {
  return holdsMap(field) && selectorSchema.safeParse(field.object).success;
}

function has({ object }: Sourced, key: string): boolean {
  return Object.hasOwn(object, key);
}

function wrong(field: Sourced<Value>, message: string, hint: string): Finding {
  return errorAt(field.origin([]), { rule: "access/wrong-value", message, hint });
}

function* needs(entry: Sourced, noun: string, ...keys: string[]): Findings {
  if (keys.some((key) => has(entry, key))) return;
  const wanted = keys.join(" or ");
  const message = `${noun} has no ${wanted}`;
  yield errorAt(entry.origin([]), { rule: "access/missing-field", message, hint: `add ${wanted}` });
}

function* excludes(entry: Sourced, first: string, second: string, hint: string): Findings {
  if (!has(entry, first) || !has(entry, second)) return;
  const message = `${first} and ${second} cannot be used together`;
  yield errorAt(entry.origin([second]), { rule: "access/conflicting-fields", message, hint });
}

function* checkMetadata(entry: Sourced<Value>): Findings {
  yield* checkLabels(fieldOf(entry, "labels"));
  const annotations = fieldOf(entry, "annotations");
  for (const key of Object.keys(mapAt(annotations.object)))
    yield* checkKey(key.toLowerCase(), fieldOf(annotations, key));
}

function* checkKey(key: string, at: Sourced<Value>): Findings {
  if (isLabelKey(key)) return;
  const hint = "use up to 63 letters, digits, -, _ and ., perhaps after a prefix such as example.com/";
  yield wrong(at, `${JSON.stringify(key)} is not a valid key`, hint);
}

function* checkLabels(labels: Sourced<Value>): Findings {
  for (const [key, value] of Object.entries(mapAt(labels.object))) {
    yield* checkKey(key, fieldOf(labels, key));
    if (typeof value !== "string" || isLabelValue(value)) continue;
    const hint = "use up to 63 letters, digits, -, _ and ., with a letter or digit at each end";
    yield wrong(fieldOf(labels, key), `the value of label ${JSON.stringify(key)} is not valid`, hint);
  }
}

function* checkScope(entry: Sourced, common: Sourced<Value>): Findings {
  if (!isFilled(common, "namespace")) yield* needs(entry, "this entry", "namespaces", "namespaceSelector");
  yield* checkSelector(fieldOf(entry, "namespaceSelector"), "Namespace");
}

function* checkSelector(selector: Sourced<Value>, kind: string): Findings {
  if (!isSoundSelector(selector)) return;
  const { matchLabels = {}, matchExpressions = [] } = selector.object;
  yield* checkLabels(fieldOf(selector, "matchLabels"));
  for (const [index, { key, operator, values = [] }] of matchExpressions.entries()) {
    const item = fieldOf(fieldOf(selector, "matchExpressions"), index);
    yield* checkKey(key, fieldOf(item, "key"));
    const compares = operator === "In" || operator === "NotIn";
    if (compares && values.length === 0) yield wrong(item, `${operator} needs values`, "list at least one");
    if (!compares && values.length > 0) yield wrong(item, `${operator} takes no values`, "remove values");
  }
  if (Object.keys(matchLabels).length + matchExpressions.length === 0)
    yield* checkEmptySelector(selector, kind);
}

function* checkEmptySelector(selector: Sourced<LabelSelector>, kind: string): Findings {
  // `{}` is how Kubernetes says every Namespace. An emptied list is what an edit leaves behind.
  if (kind === "Namespace" && Object.keys(selector.object).length === 0) return;
  yield errorAt(selector.origin([]), {
    rule: "access/empty-selector",
    message: `this selector is empty, so it matches every ${kind}`,
    hint:
      kind === "Namespace"
        ? "add a requirement; for every Namespace, write namespaceSelector: {}"
        : "add a requirement; for every permission, bind cluster-admin",
  });
}

function* checkClusterRole(role: Sourced): Findings {
  yield* needs(role, "a cluster role", "rules", "aggregationRule");
  const advice = "the cluster overwrites these rules: move them to a cluster role that the selector matches";
  yield* excludes(role, "aggregationRule", "rules", advice);
  for (const selector of itemsAt(fieldOf(role, "aggregationRule"), "clusterRoleSelectors"))
    yield* checkSelector(selector, "ClusterRole");
  for (const rule of itemsAt(role, "rules").filter(holdsMap)) {
    yield* needs(rule, "a rule", "resources", "nonResourceURLs");
    if (has(rule, "resources") && !has(rule, "nonResourceURLs")) yield* needs(rule, "a rule", "apiGroups");
    const other = ["resources", "apiGroups", "resourceNames"].find((key) => has(rule, key));
    if (other) yield* excludes(rule, other, "nonResourceURLs", "split the rule in two");
  }
}

function* checkAccount(account: Sourced, common: Sourced<Value>): Findings {
  if (stringAt(account.object, "namespace") === "")
    yield wrong(fieldOf(account, "namespace"), "namespace is empty", "name the account's namespace");
  if (!isFilled(common, "namespace")) yield* needs(account, "a service account", "namespace");
}

function* checkUser(user: Sourced): Findings {
  if (user.object["certificate"] === true || !isFilled(user, "groups")) return;
  yield warningAt(user.origin(["groups"]), {
    rule: "access/ignored-groups",
    message: "groups go only into a certificate, and this user gets none",
    hint: "add certificate: true, or remove groups and set them in your identity provider",
  });
}

function* checkNaming(binding: Sourced): Findings {
  yield* needs(binding, "a binding", "name", "nameSuffix");
  yield* excludes(binding, "name", "nameSuffix", "keep one of them");
  const count = listAt(binding.object, "roles").length + listAt(binding.object, "clusterRoles").length;
  if (count < 2 || !has(binding, "name") || has(binding, "nameSuffix")) return;
  yield errorAt(binding.origin(["name"]), {
    rule: "access/name-collision",
    message: `this entry makes a binding for each of ${count} roles, and they cannot share one name`,
    hint: "write nameSuffix in place of name, or give each role its own entry",
  });
}

function* checkSubject(subject: Sourced, common: Sourced<Value>): Findings {
  const kind = stringAt(subject.object, "kind");
  if (kind === "ServiceAccount") yield* checkAccount(subject, common);
  if ((kind === "User" || kind === "Group") && has(subject, "namespace")) {
    const hint = "remove it; the binding's own namespaces say where the grant holds";
    yield wrong(fieldOf(subject, "namespace"), `a ${kind} has no namespace`, hint);
  }
}
