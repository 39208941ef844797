import { bodyBasis } from "../../../languages/hcl/evaluate/basis.ts";
import { evaluate } from "../../../languages/hcl/evaluate/evaluate.ts";
import type { Namespace, Scope } from "../../../languages/hcl/evaluate/scope.ts";
import type { Block } from "../../../languages/hcl/syntax/ast.ts";
import {
  holdsSensitive,
  isMapping,
  isSequence,
  tupleValue,
  unknownValue,
  unknownWord,
  type UnknownCause,
  type HclValue,
  type Mapping,
} from "../../../languages/hcl/values/value.ts";
import { rendered, type Rendered } from "../../../model/rendered.ts";
import { changeEntries, isEmpty, withEntries } from "../resources/fields.ts";
import { withLifecycle } from "../resources/lifecycle.ts";
import { resourceType } from "../resources/resource-types.ts";
import type { Instance, ResourceType, BlockSchema } from "../resources/schema.ts";
import { evaluateArguments } from "./arguments.ts";
import { queueConditions } from "./conditions.ts";
import { addressOf, blocksOfType } from "./configuration.ts";
import { lifecycleOf } from "./lifecycle.ts";
import { lazily, type Module } from "./run.ts";

/** One instance of a resource or a data source. Nothing is evaluated until it is asked for. */
export interface ResourceInstance {
  readonly reference: Namespace;
  readonly render: () => Rendered;
}

const CARRIERS = /^(terraform_|null_|local_|template_|external$|http$|kustomization_|helm_|kubectl_|utils_)/;

export function typeOfBlock({ type, labels: [name = ""] }: Block): ResourceType {
  return resourceType(type === "resource" ? name : `${type}.${name}`);
}

export function resourceInstance(
  module: Module,
  block: Block,
  suffix: string,
  scope: Scope,
): ResourceInstance {
  const { run } = module;
  const address = module.prefix + addressOf(block) + suffix;
  const type = typeOfBlock(block);
  const basis = bodyBasis(block.body, scope, evaluate);
  const instance = lazily(run, address, (): Instance => {
    const conditions = blocksOfType(block.body, "lifecycle").flatMap(({ body }) =>
      blocksOfType(body, "precondition"),
    );
    queueConditions(run, conditions, scope, { address });
    return { address, at: block, basis, values: evaluateArguments(run, block, type.schema, scope) };
  });
  const attributes = lazily(run, address, (): Mapping => {
    const values = withComputed(instance(block).values, type.schema, address);
    const derived = type.derive?.(instance(block), run) ?? {};
    run.hasUnmarkedSecrets ||= Object.values(derived).some(holdsSensitive);
    return withEntries(values, derived);
  });
  const reason = block.type === "resource" ? "is known only after apply" : "is read from a provider";
  // What a block sets may come back as an attribute, and these types exist to hand text on.
  const isWord = (key: string): boolean =>
    !block.body.attributes.has(key) && !CARRIERS.test(block.labels[0] ?? "");
  const foreign = opaque({ address, reason, basis }, isWord);
  const reference: Namespace = type.schema.partial
    ? {
        ...foreign,
        get: (key, at) =>
          type.schema.members.has(key) ? attributes(at).entries.get(key) : foreign.get(key, at),
      }
    : { kind: "namespace", get: () => undefined, value: attributes };
  const render = (): Rendered =>
    withLifecycle(type.render?.(instance(block)) ?? rendered({}), (object) =>
      lifecycleOf({ module, block, scope, type, instance: instance(block) }, object),
    );
  return { reference, render };
}

/** Something of which every part is unknown. The cause names the part that was asked for. */
export function opaque(
  whole: Opaque,
  isWord: (key: string) => boolean = () => false,
  key?: string,
): Namespace {
  const { address, reason, basis } = whole;
  return {
    kind: "namespace",
    get: (step) =>
      opaque(
        { ...whole, address: /^[a-z_][\w-]*$/i.test(step) ? `${address}.${step}` : `${address}[${step}]` },
        isWord,
        key ?? step,
      ),
    value: (at) => ({
      ...(key !== undefined && isWord(key) ? unknownWord : unknownValue)({ address, reason }, undefined, at),
      basis,
    }),
  };
}

interface Opaque extends UnknownCause {
  /** That of its block. */
  readonly basis: () => string | undefined;
}

/** A computed argument that was not set is left out of the object, but a reference finds it unknown. */
function withComputed(values: Mapping, { members }: BlockSchema, address: string): Mapping {
  return changeEntries(values, (value, name): HclValue => {
    const member = members.get(name);
    const unknown = (): HclValue =>
      unknownWord(
        { address: `${address}.${name}`, reason: "is known only after apply" },
        member && "type" in member ? member.type : undefined,
      );
    if (member?.computed && isEmpty(value) && ("schema" in member || value.kind === "null")) return unknown();
    if (member && "schema" in member && isSequence(value)) {
      const items = value.items.map((item, i) =>
        isMapping(item) ? withComputed(item, member.schema, `${address}.${name}[${i}]`) : item,
      );
      return tupleValue(items, value.at);
    }
    return value;
  });
}
