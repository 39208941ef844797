// What the output of `tofu show -json` says of objects' lives. It shows no `lifecycle` block, though the
// values of a plan already follow `ignore_changes`.
import type { LetGo, Lifecycle, SourceConnection } from "../../../core/lifecycle.ts";
import {
  childOf,
  fingerprint,
  listAt,
  mapAt,
  sameValue,
  stringAt,
  stringsAt,
  valueAt,
  type Value,
  type ValueMap,
} from "../../../core/value.ts";
import { CLUSTER_ARGUMENTS, connectionFrom, forgotten, PREVENT_DESTROY, withoutKeys } from "./lifecycle.ts";
import { holdsObjects, resourceType } from "./resource-types.ts";
import type { ResourceType } from "./schema.ts";

export function plannedLifecycle(plan: ValueMap, resource: ValueMap, block: Value | undefined): Lifecycle {
  const key = stringAt(block, "provider_config_key");
  return {
    address: withoutKeys(addressOf(resource)),
    mayBeKeptBy: PREVENT_DESTROY,
    connection: key === undefined ? undefined : connectionAt(plan, key, addressOf(resource)),
  };
}

function connectionAt(plan: ValueMap, key: string, user: string): SourceConnection {
  const provider = mapAt(plan, "configuration", "provider_config", key);
  const module = stringAt(provider, "module_address") ?? "";
  const settings = CLUSTER_ARGUMENTS.flatMap((argument) => {
    const expression = valueAt(provider, "expressions", argument);
    if (expression === undefined) return [];
    const constant = childOf(expression, "constant_value");
    // A plan gives only an expression's references, which two different templates may share.
    const [isKnown, isVague] = [constant !== undefined, stringsAt(expression, "references").length === 0];
    const unknown = `${isVague ? key : module} ${fingerprint(expression)}`;
    return [{ argument, isKnown, text: isKnown ? fingerprint(constant ?? null) : unknown }];
  });
  // Nor does it say which instance of a provider with `for_each` a resource uses.
  if (settings.some(({ text, isKnown }) => !isKnown && text.includes('"each.')))
    return connectionFrom(`${key}[…]`, user, [{ argument: "for_each", text: user, isKnown: false }]);
  return connectionFrom(key, `${module} ${stringAt(provider, "alias") ?? ""}`, settings);
}

export function isForgetting(change: Value): boolean {
  return sameValue(valueAt(change, "change", "actions"), ["forget"]);
}

/** OpenTofu does not mark a plan made with `-target`, but it says nothing of the rest of its state. */
export function isTargeted(plan: ValueMap): boolean {
  const listed = [
    ...listAt(plan, "resource_changes"),
    ...resourcesBelow(valueAt(plan, "planned_values", "root_module")),
  ];
  const planned = new Set(listed.map(addressOf));
  return resourcesBelow(valueAt(plan, "prior_state", "values", "root_module")).some(
    (resource) => givesObjects(resource) && !planned.has(addressOf(resource)),
  );
}

/** What a plan forgets, and what it declares and yet says nothing of, as one made with `-target` does. */
export function letGoBy(plan: ValueMap): LetGo[] {
  const changes = listAt(plan, "resource_changes");
  const planned = new Set(changes.map((change) => withoutKeys(addressOf(change))));
  const silent = declaredIn(valueAt(plan, "configuration", "root_module"), "").filter(
    (address) => !planned.has(address),
  );
  return [
    ...changes
      .filter((change) => isForgetting(change) && givesObjects(change))
      .map((change) => forgotten(withoutKeys(addressOf(change)), typeOf(change).kind)),
    ...silent.map((address) => ({
      address,
      isForGood: false,
      reason: `the plan says nothing of ${address}, so it may have been made with -target`,
    })),
  ];
}

function addressOf(resource: Value): string {
  return stringAt(resource, "address") ?? "";
}

function typeOf(resource: Value): ResourceType {
  return resourceType(stringAt(resource, "type") ?? "");
}

function givesObjects(resource: Value): boolean {
  return childOf(resource, "mode") === "managed" && holdsObjects(typeOf(resource));
}

function resourcesBelow(module: Value | undefined): Value[] {
  return [...listAt(module, "resources"), ...listAt(module, "child_modules").flatMap(resourcesBelow)];
}

function declaredIn(module: Value | undefined, prefix: string): string[] {
  return [
    ...listAt(module, "resources")
      .filter(givesObjects)
      .map((resource) => prefix + addressOf(resource)),
    ...Object.entries(mapAt(module, "module_calls")).flatMap(([name, call]) =>
      declaredIn(childOf(call, "module"), `${prefix}module.${name}.`),
    ),
  ];
}
