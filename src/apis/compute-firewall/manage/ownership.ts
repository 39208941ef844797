// Whether a live rule is an object's own, to be deleted with it. A rule has no label that could say.
import { isMap, stringAt, valueAt, type ValueMap } from "../../../core/value.ts";
import { differencesFrom } from "./decide.ts";
import { desiredOf, type Desired, type Refusal } from "./desired.ts";
import type { RuleTarget } from "./target.ts";

/** Whether the object has created its rule, or read it back equal. `managedRule` alone shows only an attempt. */
export function hasHadRule(object: ValueMap): boolean {
  return stringAt(object, "status", "selfLink") !== undefined;
}

/** `asked` is what the object's spec asks for at present. */
export function isOwnRule(
  object: ValueMap,
  { target, resource }: { readonly target: RuleTarget; readonly resource: ValueMap },
  asked: Desired | Refusal,
): boolean {
  // Another time means another rule, which someone has made under the same name.
  const created = valueAt(object, "status", "creationTimestamp") ?? resource.creationTimestamp;
  if (hasHadRule(object) && created === resource.creationTimestamp) return true;
  // A write whose outcome was never recorded, as after a crash, shows in the rule itself.
  const spec = valueAt(object, "status", "lastSpec");
  const sent = isMap(spec)
    ? [desiredOf({ metadata: { name: target.name }, spec }, target, () => undefined)]
    : [];
  return [asked, ...sent].some((each) => "rule" in each && differencesFrom(each, resource).length === 0);
}
