// What kube-apiserver checks before it stores a role or a binding.
import { isDnsLabel, isDnsSubdomain } from "../../core/names.ts";
import { SELECTOR_OPERATORS } from "../../core/selector.ts";
import { closest, didYouMean } from "../../core/suggest.ts";
import { isList, isMap, listAt, mapAt, stringAt, valueAt } from "../../core/value.ts";
import type { Path, Value, ValueMap } from "../../core/value.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";
import { looksTemplated } from "./model.ts";

interface Fault {
  readonly path: Path;
  readonly message: string;
  readonly hint: string;
  /** Something is left out, which an object already on the cluster may supply to a musthave fragment. */
  readonly isOmission?: boolean;
}

const RULE_FIELDS = ["verbs", "apiGroups", "resources", "resourceNames", "nonResourceURLs"];
const SUBJECT_KINDS = ["User", "Group", "ServiceAccount"];

export function* faultsOf(object: ValueMap): Generator<Fault> {
  yield* metadataFaults(object);
  const isRole = object.kind === "Role" || object.kind === "ClusterRole";
  const field = isRole ? "rules" : "subjects";
  if (!isListOf(object[field], isMap))
    yield { path: [field], message: `${field} is not a list of maps`, hint: "check its indentation" };
  for (const [index, item] of listAt(object, field).entries()) {
    if (!isMap(item)) continue;
    yield* (isRole ? ruleFaults : subjectFaults)(item, [field, index], object.kind as string);
  }
  if (!isRole) yield* roleRefFaults(object);
  if (object.kind === "ClusterRole" && isMap(object.aggregationRule)) yield* aggregationFaults(object);
}

function isListOf(value: Value | undefined, isItem: (item: Value) => boolean): boolean {
  if (value === undefined || value === null || looksTemplated(value)) return true;
  return isList(value) && value.every((item) => isItem(item) || looksTemplated(item));
}

/** Go decodes a null into the empty string. */
function isText(value: Value): boolean {
  return typeof value === "string" || value === null;
}

function isPathSegment(name: string): boolean {
  return looksTemplated(name) || !/^\.\.?$|[/%]/.test(name);
}

function omitted(parent: Value | undefined, path: Path, field: string, hint: string): Fault {
  const typo = closest(field, Object.keys(mapAt(parent)));
  const isTypo = typo !== undefined && typo !== field;
  return {
    path: isTypo ? [...path, typo] : path,
    message: `${path.length > 0 ? `${path[0]}${path.length > 1 ? `[${path[1]}]` : ""}` : "it"} has no ${field}`,
    hint: isTypo ? `did you mean "${field}"?` : hint,
    isOmission: true,
  };
}

function* metadataFaults(object: ValueMap): Generator<Fault> {
  if (object.apiVersion !== `${RBAC_GROUP}/v1`)
    yield { path: ["apiVersion"], message: "its version is not served", hint: `use ${RBAC_GROUP}/v1` };
  if (!isPathSegment(stringAt(object, "metadata", "name") ?? ""))
    yield { path: ["metadata", "name"], message: "its name cannot be part of a URL", hint: "drop / and %" };
  const namespace = stringAt(object, "metadata", "namespace");
  const isNamespaced = object.kind === "Role" || object.kind === "RoleBinding";
  if (isNamespaced && namespace && !isDnsLabel(namespace) && !looksTemplated(namespace)) {
    const hint = "use at most 63 lower-case letters, digits and hyphens";
    yield { path: ["metadata", "namespace"], message: "no namespace can have that name", hint };
  }
  for (const [key, value] of Object.entries(mapAt(object, "metadata", "labels"))) {
    const path = ["metadata", "labels", key];
    if (!isText(value)) yield { path, message: `label ${key} is not a string`, hint: "put it in quotes" };
  }
}

function* ruleFaults(rule: ValueMap, path: Path, kind: string): Generator<Fault> {
  const mistyped = RULE_FIELDS.find((field) => !isListOf(rule[field], isText));
  if (mistyped) {
    const hint = "write each entry as a string, within [ ]";
    return yield { path: [...path, mistyped], message: `${mistyped} is not a list of strings`, hint };
  }
  const has = (field: string): boolean => looksTemplated(rule[field]) || listAt(rule, field).length > 0;
  if (!has("verbs")) yield omitted(rule, path, "verbs", "list them, such as [get, list]");
  if (has("nonResourceURLs")) {
    const at = [...path, "nonResourceURLs"];
    if (kind === "Role")
      yield { path: at, message: "a Role cannot hold nonResourceURLs", hint: "move them to a ClusterRole" };
    else if (["apiGroups", "resources", "resourceNames"].some(has))
      yield { path: at, message: "one rule has both resources and nonResourceURLs", hint: "split the rule" };
    return;
  }
  if (!has("apiGroups")) yield omitted(rule, path, "apiGroups", 'add them; the core group is [""]');
  if (!has("resources")) yield omitted(rule, path, "resources", "list them, such as [pods]");
}

function* subjectFaults(subject: ValueMap, path: Path, bindingKind: string): Generator<Fault> {
  const [kind, name] = [stringAt(subject, "kind"), stringAt(subject, "name")];
  if (!name) yield omitted(subject, path, "name", "name the subject, in quotes if it is a number");
  if (!kind) return yield omitted(subject, path, "kind", `use one of ${SUBJECT_KINDS.join(", ")}`);
  if (looksTemplated(kind)) return;
  if (!SUBJECT_KINDS.includes(kind)) {
    const hint = didYouMean(kind, SUBJECT_KINDS, `use one of ${SUBJECT_KINDS.join(", ")}`);
    return yield { path: [...path, "kind"], message: `"${kind}" is not a kind of subject`, hint };
  }
  yield* groupFaults(subject, path, kind === "ServiceAccount" ? "" : RBAC_GROUP);
  if (kind !== "ServiceAccount") return;
  if (name && !isDnsSubdomain(name) && !looksTemplated(name)) {
    const hint = "write the account's own name, and its namespace beside it";
    yield { path: [...path, "name"], message: `no service account can be called "${name}"`, hint };
  }
  if (bindingKind === "ClusterRoleBinding" && !stringAt(subject, "namespace"))
    yield omitted(subject, path, "namespace", "add the namespace of the service account");
}

function* groupFaults(reference: ValueMap, path: Path, wanted: string): Generator<Fault> {
  const written = stringAt(reference, "apiGroup");
  if (!written || written === wanted || looksTemplated(written)) return;
  const hint = wanted ? `use ${wanted}` : "remove it: service accounts are in the core group";
  yield { path: [...path, "apiGroup"], message: `"${written}" is the wrong apiGroup here`, hint };
}

function* roleRefFaults(object: ValueMap): Generator<Fault> {
  const { roleRef } = object;
  if (looksTemplated(roleRef)) return;
  if (!isMap(roleRef)) return yield omitted(object, [], "roleRef", "name the role that it grants");
  yield* groupFaults(roleRef, ["roleRef"], RBAC_GROUP);
  const [kind, name] = [stringAt(roleRef, "kind"), stringAt(roleRef, "name")];
  const kinds = object.kind === "RoleBinding" ? ["Role", "ClusterRole"] : ["ClusterRole"];
  const hint = `use ${kinds.join(" or ")}`;
  if (!kind) yield omitted(roleRef, ["roleRef"], "kind", hint);
  else if (!kinds.includes(kind) && !looksTemplated(kind))
    yield { path: ["roleRef", "kind"], message: `a ${object.kind as string} cannot name a ${kind}`, hint };
  if (!name) yield omitted(roleRef, ["roleRef"], "name", "name the role");
  else if (!isPathSegment(name))
    yield { path: ["roleRef", "name"], message: `no role can be called "${name}"`, hint: "drop / and %" };
}

function* aggregationFaults(object: ValueMap): Generator<Fault> {
  const path = ["aggregationRule", "clusterRoleSelectors"];
  if (looksTemplated(valueAt(object, ...path))) return;
  const selectors = listAt(object, ...path);
  if (selectors.length === 0)
    yield omitted(object.aggregationRule, ["aggregationRule"], "clusterRoleSelectors", "add one selector");
  for (const [index, selector] of selectors.entries()) {
    if (isSelector(selector)) continue;
    const hint = "quote label values; give values to In and NotIn, and none to Exists and DoesNotExist";
    yield { path: [...path, index], message: "a selector is not valid", hint };
  }
}

function isSelector(selector: Value): boolean {
  const isRequirement = (item: Value): boolean => {
    const operator = stringAt(item, "operator") ?? "";
    const hasValues = listAt(item, "values").length > 0;
    return SELECTOR_OPERATORS.includes(operator) && hasValues === operator.endsWith("In");
  };
  return (
    (isMap(selector) || selector === null || looksTemplated(selector)) &&
    Object.values(mapAt(selector, "matchLabels")).every(isText) &&
    isListOf(valueAt(selector, "matchExpressions"), isRequirement)
  );
}
