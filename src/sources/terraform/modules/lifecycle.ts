// A resource's `lifecycle` block and provider. Nothing here is evaluated until `apply` asks.
import type { Problem } from "../../../core/finding.ts";
import type { Lifecycle } from "../../../core/lifecycle.ts";
import { didYouMean } from "../../../core/suggest.ts";
import type { Path, ValueMap } from "../../../core/value.ts";
import type { Scope } from "../../../languages/hcl/evaluate/scope.ts";
import { PREVENT_DESTROY } from "../resources/lifecycle.ts";
import type { Instance, ResourceType } from "../resources/schema.ts";
import type { Block, Expression } from "../../../languages/hcl/syntax/ast.ts";
import { toData } from "../../../languages/hcl/values/data.ts";
import { addressOf, blocksOfType } from "./configuration.ts";
import { connectionOf } from "./providers.ts";
import type { Module } from "./run.ts";
import { staticPath, valueIfSound } from "./static.ts";

interface Resource {
  readonly module: Module;
  readonly block: Block;
  readonly scope: Scope;
  readonly type: ResourceType;
  readonly instance: Instance;
}

export function lifecycleOf(resource: Resource, object: ValueMap): Lifecycle {
  const { module, block, scope, type, instance } = resource;
  const own = type.lifecycle?.(instance, object) ?? {};
  const { ignored = [], mistake } = ignoredChanges(lifecycleArgument(block, "ignore_changes"), resource);
  return {
    address: blockAddress(module, block),
    ignored: [...ignored, ...(own.ignored ?? [])],
    keptBy: mayBeTrue(lifecycleArgument(block, PREVENT_DESTROY), scope) ? PREVENT_DESTROY : own.keptBy,
    connection: connectionOf(module, block, scope),
    mistake: mistake ?? own.mistake,
  };
}

/** The address that all instances of a block share. */
export function blockAddress({ caller }: Module, block: Block): string {
  return (caller ? `${blockAddress(caller.module, caller.block)}.` : "") + addressOf(block);
}

export function lifecycleArgument({ body }: Block, name: string): Expression | undefined {
  return blocksOfType(body, "lifecycle")[0]?.body.attributes.get(name)?.expression;
}

function mayBeTrue(expression: Expression | undefined, scope: Scope): boolean {
  if (!expression) return false;
  const value = valueIfSound(expression, scope);
  return (
    !value || !["bool", "string"].includes(value.kind) || ![false, "false"].includes(toData(value) as string)
  );
}

function ignoredChanges(list: Expression | undefined, { type, instance }: Resource): Lifecycle {
  if (!list) return {};
  if (staticPath(list)?.join() === "all") return { ignored: [[]] };
  const refused = (what: string, hint: string): { mistake: Problem } => ({
    mistake: {
      rule: "terraform/invalid-resource",
      message: `the ignore_changes of ${instance.address} ${what}`,
      hint,
    },
  });
  const entries = list.kind === "tuple" ? list.items.map(staticPath) : [undefined];
  if (!entries.every((entry): entry is Path => entry !== undefined))
    return refused("is not a list of plain references", 'write all, or a list such as [data["key"]]');
  const known = [...type.schema.members.keys(), "id"];
  const stray = entries.map(([name]) => String(name)).find((name) => !known.includes(name));
  if (stray !== undefined)
    return refused(
      `names ${stray}, which is no argument of it`,
      didYouMean(stray, known, "remove the entry"),
    );
  return { ignored: entries.flatMap((entry) => type.fieldsOf?.(entry, instance) ?? []) };
}
