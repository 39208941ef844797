// Turns the fields of roles and bindings into the model's parts. Templates stay as text that matches nothing.
import type { Sourced } from "../../core/origin.ts";
import type { Labels, LabelSelector } from "../../core/selector.ts";
import {
  isList,
  isMap,
  listAt,
  mapAt,
  stringAt,
  valueAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../core/value.ts";
import { looksTemplated, type PolicyRule, type RbacSite, type RoleName } from "./model.ts";
import { account, group, user, type Subject } from "./subjects.ts";

interface ListedSubject {
  readonly subject: Subject;
  readonly site: RbacSite | undefined;
}

const NONE: readonly string[] = [];

function strings(value: Value | undefined): readonly string[] {
  if (typeof value === "string") return [value];
  return isList(value) ? value.map((item) => (typeof item === "string" ? item : "")) : NONE;
}

export function readRules(object: ValueMap, owner: RoleName, source: Sourced | undefined): PolicyRule[] {
  return listAt(object, "rules").flatMap((rule, index) => {
    if (!isMap(rule)) return [];
    return {
      verbs: strings(rule.verbs),
      apiGroups: strings(rule.apiGroups),
      resources: strings(rule.resources),
      resourceNames: strings(rule.resourceNames),
      nonResourceURLs: strings(rule.nonResourceURLs),
      owner,
      site: source && { source, path: ["rules", index] },
    };
  });
}

export function readSubjects(object: ValueMap, scope: string, source: Sourced | undefined): ListedSubject[] {
  return listAt(object, "subjects").flatMap((item, index) => {
    const subject = subjectOf(item, scope);
    return subject ? { subject, site: source && { source, path: ["subjects", index] } } : [];
  });
}

function subjectOf(item: Value, scope: string): Subject | undefined {
  const [kind, name] = [stringAt(item, "kind"), stringAt(item, "name")];
  if (!name) return undefined;
  if (kind === "User") return user(name);
  if (kind === "Group") return group(name);
  const namespace = stringAt(item, "namespace") || scope;
  return kind === "ServiceAccount" && namespace ? account(namespace, name) : undefined;
}

export function readRoleRef(object: ValueMap, scope: string): RoleName | undefined {
  const [kind, name] = [stringAt(object, "roleRef", "kind"), stringAt(object, "roleRef", "name")];
  return kind && name ? { kind, namespace: kind === "Role" ? scope : "", name } : undefined;
}

/** A value that lacks its quotes is read as it is meant. */
export function readLabels(map: ValueMap): Labels {
  return Object.fromEntries(
    Object.entries(map).map(([key, value]) => [key, typeof value === "object" ? "" : String(value)]),
  );
}

export function readSelectors(object: ValueMap): LabelSelector[] {
  return listAt(object, "aggregationRule", "clusterRoleSelectors")
    .filter((selector) => templatesIn(selector).length === 0)
    .map((selector) => ({
      matchLabels: readLabels(mapAt(selector, "matchLabels")),
      matchExpressions: listAt(selector, "matchExpressions").map((item) => ({
        key: stringAt(item, "key") ?? "",
        operator: stringAt(item, "operator") ?? "",
        values: strings(valueAt(item, "values")),
      })),
    }));
}

/** The paths of the templates within a value that stands at `path`. */
export function templatesIn(value: Value | undefined, path: Path = []): Path[] {
  if (typeof value !== "object" || value === null) return looksTemplated(value) ? [path] : [];
  const entries = isList(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([step, child]) => templatesIn(child, [...path, step]));
}
